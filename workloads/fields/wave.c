/* Physics: sound in a cube, by leapfrog steps between two buffers that are swapped. */

// clang-format off
#pragma breakeven size mini steps=4 n=7
#pragma breakeven size small steps=6 n=24
#pragma breakeven size medium steps=11 n=69
#pragma breakeven size large steps=20 n=200
#pragma breakeven size xlarge steps=20 n=400
#pragma breakeven size bench steps=20 n=200
#pragma breakeven shape speed[n][n][n]
#pragma breakeven shape now[n][n][n]
#pragma breakeven shape old[n][n][n]
#pragma breakeven range speed=0.05:0.25
// clang-format on

#define AT(x, y, z) (((x) * n + (y)) * n + (z))

void wave(int steps, int n, const float *restrict speed, float *now, float *old)
{
    for (int t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int x = 1; x < n - 1; x++) {
            for (int y = 1; y < n - 1; y++) {
                for (int z = 1; z < n - 1; z++) {
                    float around = now[AT(x - 1, y, z)] + now[AT(x + 1, y, z)] +
                                   now[AT(x, y - 1, z)] + now[AT(x, y + 1, z)] +
                                   now[AT(x, y, z - 1)] + now[AT(x, y, z + 1)];

                    old[AT(x, y, z)] = 2 * now[AT(x, y, z)] - old[AT(x, y, z)] +
                                       speed[AT(x, y, z)] * (around - 6 * now[AT(x, y, z)]);
                }
            }
        }
        float *swapped = now;

        now = old;
        old = swapped;
    }
}
