/*
 * Gauss-Seidel smoothing of a square in place, by a nine-point stencil.
 * A point sees this sweep's values above it and to its left, so no loop is parallel as written.
 */
// clang-format off
#pragma breakeven size mini tsteps=20 n=40
#pragma breakeven size small tsteps=40 n=120
#pragma breakeven size medium tsteps=100 n=400
#pragma breakeven size large tsteps=500 n=2000
#pragma breakeven size xlarge tsteps=1000 n=4000
#pragma breakeven size bench tsteps=100 n=2000
#pragma breakeven flops 9.0 * tsteps * n * n
// clang-format on

void seidel_2d(int tsteps, int n, double A[restrict n][n])
{
#pragma scop
    for (int t = 0; t < tsteps; t++) {
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] +
                           A[i][j + 1] + A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) /
                          9;
            }
        }
    }
#pragma endscop
}
