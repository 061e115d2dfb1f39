/* The Cholesky factor of a symmetric matrix, in place of its lower triangle. */
#include <math.h>

// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven size bench n=1200
#pragma breakeven range A=-1:1
#pragma breakeven flops 1.0 * n * n * n / 3
// clang-format on

void cholesky(int n, double A[restrict n][n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++) {
                A[i][j] -= A[i][k] * A[j][k];
            }
            A[i][j] /= A[j][j];
        }
        for (int k = 0; k < i; k++) {
            A[i][i] -= A[i][k] * A[i][k];
        }
        A[i][i] = sqrt(A[i][i]);
    }
#pragma endscop
}

/* A dominant diagonal makes it positive definite. The upper triangle stays junk, as it is unused.
 */
void cholesky_init(int n, double A[n][n])
{
    for (int i = 0; i < n; i++) {
        A[i][i] += n + 1;
    }
}
