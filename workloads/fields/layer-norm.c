/* Machine learning: each row is brought to mean 0 and variance 1, and then scaled. */
#include <math.h>

// clang-format off
#pragma breakeven size mini rows=6 n=20
#pragma breakeven size small rows=64 n=128
#pragma breakeven size medium rows=720 n=310
#pragma breakeven size large rows=8192 n=768
#pragma breakeven size xlarge rows=16384 n=768
#pragma breakeven size bench rows=8192 n=768
// clang-format on

void layer_norm(int rows, int n, const float x[restrict rows][n], const float gain[restrict n],
                const float bias[restrict n], float y[restrict rows][n])
{
#pragma omp parallel for
    for (int r = 0; r < rows; r++) {
        float mean = 0;
        float variance = 0;

        for (int i = 0; i < n; i++) {
            mean += x[r][i];
        }
        mean /= (float)n;
        for (int i = 0; i < n; i++) {
            variance += (x[r][i] - mean) * (x[r][i] - mean);
        }
        float scale = 1 / sqrtf(variance / (float)n + 1e-5F);

        for (int i = 0; i < n; i++) {
            y[r][i] = (x[r][i] - mean) * scale * gain[i] + bias[i];
        }
    }
}
