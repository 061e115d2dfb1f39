/* The LU decomposition in place, row by row and without pivoting. */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven size bench n=1200
#pragma breakeven range A=-1:1
#pragma breakeven flops 2.0 * n * n * n / 3
// clang-format on

void lu(int n, double A[restrict n][n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++) {
                A[i][j] -= A[i][k] * A[k][j];
            }
            A[i][j] /= A[j][j];
        }
#pragma omp parallel for
        for (int j = i; j < n; j++) {
            for (int k = 0; k < i; k++) {
                A[i][j] -= A[i][k] * A[k][j];
            }
        }
    }
#pragma endscop
}

/* A dominant diagonal makes pivoting needless. */
void lu_init(int n, double A[n][n])
{
    for (int i = 0; i < n; i++) {
        A[i][i] += n + 1;
    }
}
