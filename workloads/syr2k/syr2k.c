/* A symmetric rank-2k update of a lower triangle, C = alpha (A B' + B A') + beta C. */
// clang-format off
#pragma breakeven size mini n=30 m=20
#pragma breakeven size small n=80 m=60
#pragma breakeven size medium n=240 m=200
#pragma breakeven size large n=1200 m=1000
#pragma breakeven size xlarge n=2600 m=2000
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven flops 2.0 * n * n * m
// clang-format on

void syr2k(int n, int m, double alpha, double beta, double C[restrict n][n],
           const double A[restrict n][m], const double B[restrict n][m])
{
#pragma scop
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            C[i][j] *= beta;
        }
        for (int k = 0; k < m; k++) {
            for (int j = 0; j <= i; j++) {
                C[i][j] += alpha * A[i][k] * B[j][k] + alpha * B[i][k] * A[j][k];
            }
        }
    }
#pragma endscop
}
