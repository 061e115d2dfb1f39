/*
 * A five-point filter over an image, with the value 5 all around it.
 * The weights are for the pixel above, to the left, itself, to the right and below.
 */
// clang-format off
#pragma breakeven size mini height=24 width=40
#pragma breakeven size small height=200 width=300
#pragma breakeven size medium height=900 width=1200
#pragma breakeven size large height=3000 width=4000
#pragma breakeven size xlarge height=7500 width=10000
#pragma breakeven flops 9.0 * height * width
// clang-format on

#define OUTSIDE 5.0F

void convolution(int height, int width, const float weights[restrict 5],
                 const float in[restrict height][width], float out[restrict height][width])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float above = y > 0 ? in[y - 1][x] : OUTSIDE;
            float left = x > 0 ? in[y][x - 1] : OUTSIDE;
            float right = x < width - 1 ? in[y][x + 1] : OUTSIDE;
            float below = y < height - 1 ? in[y + 1][x] : OUTSIDE;

            out[y][x] = weights[0] * above + weights[1] * left + weights[2] * in[y][x] +
                        weights[3] * right + weights[4] * below;
        }
    }
}
