/* Physics: Gray and Scott's two chemicals, with each step copied back. */

// clang-format off
#pragma breakeven size mini steps=3 n=9
#pragma breakeven size small steps=10 n=60
#pragma breakeven size medium steps=22 n=250
#pragma breakeven size large steps=50 n=1024
#pragma breakeven size xlarge steps=50 n=2048
#pragma breakeven size bench steps=50 n=1024
#pragma breakeven range u=0.4:0.6 v=0.2:0.3
#pragma breakeven scratch next_u next_v
// clang-format on

void reaction_diffusion(int steps, int n, float u[restrict n][n], float v[restrict n][n],
                        float next_u[restrict n][n], float next_v[restrict n][n])
{
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                float reaction = u[i][j] * v[i][j] * v[i][j];

                next_u[i][j] =
                    u[i][j] +
                    0.16F * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]) -
                    reaction + 0.035F * (1 - u[i][j]);
                next_v[i][j] =
                    v[i][j] +
                    0.08F * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1] - 4 * v[i][j]) +
                    reaction - 0.095F * v[i][j];
            }
        }

#pragma omp parallel for
        for (int i = 1; i < n - 1; i++) {
            for (int j = 1; j < n - 1; j++) {
                u[i][j] = next_u[i][j];
                v[i][j] = next_v[i][j];
            }
        }
    }
}
