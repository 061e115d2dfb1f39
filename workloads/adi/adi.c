/*
 * Diffusion on a square, by the alternating-direction implicit method.
 * Each step solves a tridiagonal system down every column and then along every row, by the Thomas
 * method, with line i's coefficients in row i of p and q.
 */
// clang-format off
#pragma breakeven size mini tsteps=20 n=20
#pragma breakeven size small tsteps=40 n=60
#pragma breakeven size medium tsteps=100 n=200
#pragma breakeven size large tsteps=500 n=1000
#pragma breakeven size xlarge tsteps=1000 n=2000
#pragma breakeven size bench tsteps=100 n=1000
#pragma breakeven require tsteps >= 1
#pragma breakeven scratch v p q
#pragma breakeven flops 30.0 * tsteps * n * n
// clang-format on

void adi(int tsteps, int n, double u[restrict n][n], double v[restrict n][n],
         double p[restrict n][n], double q[restrict n][n])
{
    double lambda = (double)n * n / tsteps;
    double nu = lambda / 2;

#pragma scop
    for (int t = 0; t < tsteps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            v[0][i] = 1;
            v[n - 1][i] = 1;
            p[i][0] = 0;
            q[i][0] = 1;
            for (int j = 1; j < n - 1; j++) {
                double right = nu * u[j][i - 1] + (1 - 2 * nu) * u[j][i] + nu * u[j][i + 1];
                double pivot = 1 + 2 * lambda - lambda * p[i][j - 1];

                p[i][j] = lambda / pivot;
                q[i][j] = (right + lambda * q[i][j - 1]) / pivot;
            }
            for (int j = n - 2; j >= 1; j--) {
                v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
            }
        }
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            u[i][0] = 1;
            u[i][n - 1] = 1;
            p[i][0] = 0;
            q[i][0] = 1;
            for (int j = 1; j < n - 1; j++) {
                double right =
                    lambda * v[i - 1][j] + (1 - 2 * lambda) * v[i][j] + lambda * v[i + 1][j];
                double pivot = 1 + 2 * nu - nu * p[i][j - 1];

                p[i][j] = nu / pivot;
                q[i][j] = (right + nu * q[i][j - 1]) / pivot;
            }
            for (int j = n - 2; j >= 1; j--) {
                u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
            }
        }
    }
#pragma endscop
}
