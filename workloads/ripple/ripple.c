/*
 * Rings that fade with the distance from a random centre.
 * The centre is given as fractions of the height and the width. At a distance of d pixels the value
 * is (1 + cos(d / 10) / (1 + d / 10)) / 2, so nothing is read but two scalars.
 */
#include <math.h>

// clang-format off
#pragma breakeven size mini height=24 width=40
#pragma breakeven size small height=100 width=150
#pragma breakeven size medium height=450 width=600
#pragma breakeven size large height=1500 width=2000
#pragma breakeven size xlarge height=3600 width=4800
#pragma breakeven range centre_y=0:1 centre_x=0:1
// clang-format on

void ripple(int height, int width, float centre_y, float centre_x,
            float out[restrict height][width])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float dy = (float)y - centre_y * (float)height;
            float dx = (float)x - centre_x * (float)width;
            float phase = sqrtf(dy * dy + dx * dx) / 10;

            out[y][x] = (1 + cosf(phase) / (1 + phase)) / 2;
        }
    }
}
