/*
 * A product with a symmetric matrix, C = alpha A B + beta C.
 * Only A's lower triangle is read.
 */
// clang-format off
#pragma breakeven size mini m=20 n=30
#pragma breakeven size small m=60 n=80
#pragma breakeven size medium m=200 n=240
#pragma breakeven size large m=1000 n=1200
#pragma breakeven size xlarge m=2000 n=2600
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven flops 2.0 * m * m * n
// clang-format on

void symm(int m, int n, double alpha, double beta, double C[restrict m][n],
          const double A[restrict m][m], const double B[restrict m][n])
{
#pragma scop
    for (int i = 0; i < m; i++) {
#pragma omp parallel for
        for (int j = 0; j < n; j++) {
            double sum = 0;

            for (int k = 0; k < i; k++) {
                C[k][j] += alpha * A[i][k] * B[i][j];
                sum += A[i][k] * B[k][j];
            }
            C[i][j] = beta * C[i][j] + alpha * (A[i][i] * B[i][j] + sum);
        }
    }
#pragma endscop
}
