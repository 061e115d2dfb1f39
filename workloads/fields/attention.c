/* Machine learning: scaled dot-product attention, for each of some heads. */
#include <math.h>

// clang-format off
#pragma breakeven size mini heads=2 n=7 d=4
#pragma breakeven size small heads=2 n=40 d=16
#pragma breakeven size medium heads=4 n=140 d=32
#pragma breakeven size large heads=8 n=512 d=64
#pragma breakeven size xlarge heads=8 n=1024 d=64
#pragma breakeven size bench heads=8 n=512 d=64
#pragma breakeven scratch p
#pragma breakeven range q=-1:1 k=-1:1
// clang-format on

void attention(int heads, int n, int d, const float q[restrict heads][n][d],
               const float k[restrict heads][n][d], const float v[restrict heads][n][d],
               float p[restrict heads][n][n], float out[restrict heads][n][d])
{
#pragma omp parallel for
    for (int h = 0; h < heads; h++) {
        for (int i = 0; i < n; i++) {
            float top = -1e30F;
            float total = 0;

            for (int j = 0; j < n; j++) {
                float dot = 0;

                for (int c = 0; c < d; c++) {
                    dot += q[h][i][c] * k[h][j][c];
                }
                p[h][i][j] = dot / sqrtf((float)d);
                top = p[h][i][j] > top ? p[h][i][j] : top;
            }
            for (int j = 0; j < n; j++) {
                p[h][i][j] = expf(p[h][i][j] - top);
                total += p[h][i][j];
            }
            for (int c = 0; c < d; c++) {
                float sum = 0;

                for (int j = 0; j < n; j++) {
                    sum += p[h][i][j] * v[h][j][c];
                }
                out[h][i][c] = sum / total;
            }
        }
    }
}
