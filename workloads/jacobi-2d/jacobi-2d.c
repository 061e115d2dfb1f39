/*
 * Jacobi smoothing of a square, by a five-point stencil.
 * Each step sweeps from A to B and back. Both keep their own boundary.
 */
// clang-format off
#pragma breakeven size mini tsteps=20 n=30
#pragma breakeven size small tsteps=40 n=90
#pragma breakeven size medium tsteps=100 n=250
#pragma breakeven size large tsteps=500 n=1300
#pragma breakeven size xlarge tsteps=1000 n=2800
#pragma breakeven size bench tsteps=100 n=1300
#pragma breakeven scratch B
#pragma breakeven flops 10.0 * tsteps * n * n
// clang-format on

void jacobi_2d(int tsteps, int n, double A[restrict n][n], double B[restrict n][n])
{
#pragma scop
    for (int t = 0; t < tsteps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
            }
        }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                A[i][j] = 0.2 * (B[i][j] + B[i][j - 1] + B[i][j + 1] + B[i + 1][j] + B[i - 1][j]);
            }
        }
    }
#pragma endscop
}
