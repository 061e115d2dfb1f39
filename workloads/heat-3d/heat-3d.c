/*
 * Heat spreading through a cube, by a seven-point stencil.
 * Each step sweeps from A to B and back. Both keep their own boundary.
 */
// clang-format off
#pragma breakeven size mini tsteps=20 n=10
#pragma breakeven size small tsteps=40 n=20
#pragma breakeven size medium tsteps=100 n=40
#pragma breakeven size large tsteps=500 n=120
#pragma breakeven size xlarge tsteps=1000 n=200
#pragma breakeven size bench tsteps=100 n=120
#pragma breakeven scratch B
#pragma breakeven flops 26.0 * tsteps * n * n * n
// clang-format on

void heat_3d(int tsteps, int n, double A[restrict n][n][n], double B[restrict n][n][n])
{
#pragma scop
    for (int t = 0; t < tsteps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                for (int k = 1; k < n - 1; k++) {
                    double along_i = A[i + 1][j][k] - 2 * A[i][j][k] + A[i - 1][j][k];
                    double along_j = A[i][j + 1][k] - 2 * A[i][j][k] + A[i][j - 1][k];
                    double along_k = A[i][j][k + 1] - 2 * A[i][j][k] + A[i][j][k - 1];

                    B[i][j][k] = A[i][j][k] + 0.125 * (along_i + along_j + along_k);
                }
            }
        }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                for (int k = 1; k < n - 1; k++) {
                    double along_i = B[i + 1][j][k] - 2 * B[i][j][k] + B[i - 1][j][k];
                    double along_j = B[i][j + 1][k] - 2 * B[i][j][k] + B[i][j - 1][k];
                    double along_k = B[i][j][k + 1] - 2 * B[i][j][k] + B[i][j][k - 1];

                    A[i][j][k] = B[i][j][k] + 0.125 * (along_i + along_j + along_k);
                }
            }
        }
    }
#pragma endscop
}
