/*
 * Heat spreading over a square plate with sources, by a five-point stencil.
 * In each step, an inner cell gains an eighth of its difference from each of its four neighbours,
 * and an eighth of its source. The border keeps its temperature.
 */
// clang-format off
#pragma breakeven size mini n=32 steps=3
#pragma breakeven size small n=250 steps=10
#pragma breakeven size medium n=700 steps=20
#pragma breakeven size large n=2000 steps=30
#pragma breakeven size xlarge n=4000 steps=50
#pragma breakeven scratch next
#pragma breakeven flops 8.0 * steps * (n - 2) * (n - 2)
// clang-format on

void heat(int n, int steps, float grid[restrict n][n], float next[restrict n][n],
          const float sources[restrict n][n])
{
    for (int step = 0; step < steps; step++) {
#pragma omp parallel for
        for (int y = 1; y < n - 1; y++) {
            for (int x = 1; x < n - 1; x++) {
                float around = grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1];

                next[y][x] = grid[y][x] + 0.125F * (around - 4 * grid[y][x] + sources[y][x]);
            }
        }
#pragma omp parallel for
        for (int y = 1; y < n - 1; y++) {
            for (int x = 1; x < n - 1; x++) {
                grid[y][x] = next[y][x];
            }
        }
    }
}
