/*
 * The least value in an 8 by 8 window around each pixel.
 * The window reaches 3 pixels up and left and 4 down and right, and stops at the image's edge.
 */
// clang-format off
#pragma breakeven size mini height=24 width=40
#pragma breakeven size small height=100 width=150
#pragma breakeven size medium height=450 width=600
#pragma breakeven size large height=1500 width=2000
#pragma breakeven size xlarge height=3600 width=4800
// clang-format on

static int clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

void erosion(int height, int width, const float in[restrict height][width],
             float out[restrict height][width])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float least = in[y][x];

            for (int dy = -3; dy <= 4; dy++) {
                for (int dx = -3; dx <= 4; dx++) {
                    float value = in[clamp(y + dy, height)][clamp(x + dx, width)];

                    least = value < least ? value : least;
                }
            }
            out[y][x] = least;
        }
    }
}
