/* The two products of a biconjugate gradient step, s = A' r and q = A p. */
// clang-format off
#pragma breakeven size mini m=38 n=42
#pragma breakeven size small m=116 n=124
#pragma breakeven size medium m=390 n=410
#pragma breakeven size large m=1900 n=2100
#pragma breakeven size xlarge m=1800 n=2200
#pragma breakeven flops 4.0 * m * n
// clang-format on

void bicg(int m, int n, const double A[restrict n][m], double s[restrict m], double q[restrict n],
          const double p[restrict m], const double r[restrict n])
{
#pragma scop
    for (int j = 0; j < m; j++) {
        s[j] = 0;
    }
#pragma omp parallel for reduction(+ : s[ : m])
    for (int i = 0; i < n; i++) {
        q[i] = 0;
        for (int j = 0; j < m; j++) {
            s[j] += A[i][j] * r[i];
            q[i] += A[i][j] * p[j];
        }
    }
#pragma endscop
}
