/* A matrix and then its transpose applied to a vector, y = A' A x. */
// clang-format off
#pragma breakeven size mini m=38 n=42
#pragma breakeven size small m=116 n=124
#pragma breakeven size medium m=390 n=410
#pragma breakeven size large m=1900 n=2100
#pragma breakeven size xlarge m=1800 n=2200
#pragma breakeven scratch tmp
#pragma breakeven flops 4.0 * m * n
// clang-format on

void atax(int m, int n, const double A[restrict m][n], const double x[restrict n],
          double y[restrict n], double tmp[restrict m])
{
#pragma scop
    for (int j = 0; j < n; j++) {
        y[j] = 0;
    }
#pragma omp parallel for reduction(+ : y[ : n])
    for (int i = 0; i < m; i++) {
        tmp[i] = 0;
        for (int j = 0; j < n; j++) {
            tmp[i] += A[i][j] * x[j];
        }
        for (int j = 0; j < n; j++) {
            y[j] += A[i][j] * tmp[i];
        }
    }
#pragma endscop
}
