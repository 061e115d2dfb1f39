/* The solution of a lower triangular system, L x = b. */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven range L=-1:1
#pragma breakeven flops 1.0 * n * n
// clang-format on

void trisolv(int n, const double L[restrict n][n], double x[restrict n], const double b[restrict n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        x[i] = b[i];
        for (int j = 0; j < i; j++) {
            x[i] -= L[i][j] * x[j];
        }
        x[i] /= L[i][i];
    }
#pragma endscop
}

/* Without a dominant diagonal, the condition number would be exponential in n. */
void trisolv_init(int n, double L[n][n], double x[n], double b[n])
{
    (void)x, (void)b;
    for (int i = 0; i < n; i++) {
        L[i][i] += n + 1;
    }
}
