/* Machine learning: a convolution layer with 3 by 3 filters and a rectifier. */

// clang-format off
#pragma breakeven size mini in=3 out=4 n=7
#pragma breakeven size small in=8 out=8 n=20
#pragma breakeven size medium in=23 out=23 n=47
#pragma breakeven size large in=64 out=64 n=112
#pragma breakeven size xlarge in=64 out=64 n=224
#pragma breakeven size bench in=64 out=64 n=112
// clang-format on

void conv_layer(int in, int out, int n, const float x[restrict in][n + 2][n + 2],
                const float w[restrict out][in][3][3], const float bias[restrict out],
                float y[restrict out][n][n])
{
#pragma omp parallel for
    for (int o = 0; o < out; o++) {
        for (int r = 0; r < n; r++) {
            for (int c = 0; c < n; c++) {
                float sum = bias[o];

                for (int i = 0; i < in; i++) {
                    for (int dr = 0; dr < 3; dr++) {
                        for (int dc = 0; dc < 3; dc++) {
                            sum += w[o][i][dr][dc] * x[i][r + dr][c + dc];
                        }
                    }
                }
                y[o][r][c] = sum > 0 ? sum : 0;
            }
        }
    }
}
