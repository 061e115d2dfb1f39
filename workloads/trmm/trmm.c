/*
 * A product with a triangular matrix in place, B = alpha L' B.
 * L has a diagonal of 1, and A holds what is below it.
 */
// clang-format off
#pragma breakeven size mini m=20 n=30
#pragma breakeven size small m=60 n=80
#pragma breakeven size medium m=200 n=240
#pragma breakeven size large m=1000 n=1200
#pragma breakeven size xlarge m=2000 n=2600
#pragma breakeven let alpha = 1.5
#pragma breakeven flops 1.0 * m * m * n
// clang-format on

void trmm(int m, int n, double alpha, const double A[restrict m][m], double B[restrict m][n])
{
#pragma scop
    for (int i = 0; i < m; i++) {
#pragma omp parallel for
        for (int j = 0; j < n; j++) {
            for (int k = i + 1; k < m; k++) {
                B[i][j] += A[k][i] * B[k][j];
            }
            B[i][j] *= alpha;
        }
    }
#pragma endscop
}
