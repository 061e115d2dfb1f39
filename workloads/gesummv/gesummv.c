/* The sum of two matrix-vector products, y = alpha A x + beta B x. */
// clang-format off
#pragma breakeven size mini n=30
#pragma breakeven size small n=90
#pragma breakeven size medium n=250
#pragma breakeven size large n=1300
#pragma breakeven size xlarge n=2800
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven scratch tmp
#pragma breakeven flops 4.0 * n * n
// clang-format on

void gesummv(int n, double alpha, double beta, const double A[restrict n][n],
             const double B[restrict n][n], double tmp[restrict n], const double x[restrict n],
             double y[restrict n])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        /* OpenMP loses `restrict`, so sums kept in the arrays would go through memory. */
        double with_a = 0;
        double with_b = 0;

        for (int j = 0; j < n; j++) {
            with_a += A[i][j] * x[j];
            with_b += B[i][j] * x[j];
        }
        tmp[i] = with_a;
        y[i] = alpha * with_a + beta * with_b;
    }
#pragma endscop
}
