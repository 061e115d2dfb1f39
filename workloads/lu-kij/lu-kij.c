/*
 * LU decomposition in place, without pivoting, in the loop order of Lebedev's paper.
 * L ends up below the diagonal, its own diagonal being 1, and U on and above it.
 */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=130
#pragma breakeven size medium n=500
#pragma breakeven size large n=1500
#pragma breakeven size xlarge n=3000
#pragma breakeven range a=-1:1
#pragma breakeven flops 2.0 * n * n * n / 3
// clang-format on

void lu_kij(int n, double a[restrict n][n])
{
    int i;
    int j;

    for (int k = 0; k < n; k++) {
#pragma omp parallel for
        for (j = k + 1; j < n; j++) {
            a[j][k] /= a[k][k];
        }
#pragma omp parallel for private(j)
        for (i = k + 1; i < n; i++) {
            for (j = k + 1; j < n; j++) {
                a[i][j] -= a[i][k] * a[k][j];
            }
        }
    }
}

/* A dominant diagonal makes pivoting needless. */
void lu_kij_init(int n, double a[n][n])
{
    for (int i = 0; i < n; i++) {
        a[i][i] += n + 1;
    }
}
