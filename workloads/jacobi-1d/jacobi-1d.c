/*
 * Jacobi smoothing of a line, by a three-point stencil.
 * Each step sweeps from A to B and back. Both keep their own boundary.
 */
// clang-format off
#pragma breakeven size mini tsteps=20 n=30
#pragma breakeven size small tsteps=40 n=120
#pragma breakeven size medium tsteps=100 n=400
#pragma breakeven size large tsteps=500 n=2000
#pragma breakeven size xlarge tsteps=1000 n=4000
#pragma breakeven scratch B
#pragma breakeven flops 6.0 * tsteps * n
// clang-format on

void jacobi_1d(int tsteps, int n, double A[restrict n], double B[restrict n])
{
#pragma scop
    for (int t = 0; t < tsteps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
        }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
        }
    }
#pragma endscop
}
