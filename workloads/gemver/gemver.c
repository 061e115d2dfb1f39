/* A rank-two update of a matrix, then products with its transpose and with itself. */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven scratch A x
#pragma breakeven flops 8.0 * n * n
// clang-format on

void gemver(int n, double alpha, double beta, double A[restrict n][n], const double u1[restrict n],
            const double v1[restrict n], const double u2[restrict n], const double v2[restrict n],
            double w[restrict n], double x[restrict n], const double y[restrict n],
            const double z[restrict n])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            A[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            x[i] += beta * A[j][i] * y[j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        x[i] += z[i];
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            w[i] += alpha * A[i][j] * x[j];
        }
    }
#pragma endscop
}
