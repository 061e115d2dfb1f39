/*
 * Three effects in a row, on RGBA images: a blend, a 3 by 3 box blur, and a 3 by 3 erosion of each
 * component. Both windows stop at the image's edge. Only the last result is wanted.
 */
#include "../blend/modes.h"

#include <stdlib.h>

// clang-format off
#pragma breakeven size mini height=12 width=20 mode=4
#pragma breakeven size small height=100 width=150 mode=0
#pragma breakeven size medium height=450 width=600 mode=0
#pragma breakeven size large height=1500 width=2000 mode=0
#pragma breakeven size xlarge height=3600 width=4800 mode=0
#pragma breakeven require mode >= 0 && mode <= 8
#pragma breakeven range base=0:1 layer=0:1
// clang-format on

static int clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static void lay_over(int height, int width, int mode, const float base[restrict height][width][4],
                     const float layer[restrict height][width][4],
                     float out[restrict height][width][4])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float alpha = layer[y][x][3];

            for (int c = 0; c < 3; c++) {
                float under = base[y][x][c];

                out[y][x][c] = under + alpha * (blend_colour(mode, under, layer[y][x][c]) - under);
            }
            out[y][x][3] = alpha + base[y][x][3] * (1 - alpha);
        }
    }
}

static void blur(int height, int width, float in[restrict height][width][4],
                 float out[restrict height][width][4])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            for (int c = 0; c < 4; c++) {
                float sum = 0;

                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        sum += in[clamp(y + dy, height)][clamp(x + dx, width)][c];
                    }
                }
                out[y][x][c] = sum * (1.0F / 9);
            }
        }
    }
}

static void erode(int height, int width, float in[restrict height][width][4],
                  float out[restrict height][width][4])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            for (int c = 0; c < 4; c++) {
                float least = in[y][x][c];

                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        float value = in[clamp(y + dy, height)][clamp(x + dx, width)][c];

                        least = value < least ? value : least;
                    }
                }
                out[y][x][c] = least;
            }
        }
    }
}

void composite(int height, int width, int mode, const float base[restrict height][width][4],
               const float layer[restrict height][width][4], float out[restrict height][width][4])
{
    float(*blended)[width][4] = malloc((size_t)height * sizeof *blended);
    float(*blurred)[width][4] = malloc((size_t)height * sizeof *blurred);

    if (blended == NULL || blurred == NULL) {
        abort();
    }
    lay_over(height, width, mode, base, layer, blended);
    blur(height, width, blended, blurred);
    erode(height, width, blurred, out);
    free(blended);
    free(blurred);
}
