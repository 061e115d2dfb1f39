/*
 * Lays one RGBA image over another, in one of the nine modes of modes.h.
 * Each colour moves from the base's value towards the blended one as far as the layer's alpha
 * says. The two alphas combine as for any overlay.
 */
#include "modes.h"

// clang-format off
#pragma breakeven size mini height=12 width=20 mode=1
#pragma breakeven size small height=100 width=150 mode=0
#pragma breakeven size medium height=450 width=600 mode=0
#pragma breakeven size large height=1500 width=2000 mode=0
#pragma breakeven size xlarge height=3600 width=4800 mode=0
#pragma breakeven require mode >= 0 && mode <= 8
#pragma breakeven range base=0:1 layer=0:1
// clang-format on

void blend(int height, int width, int mode, const float base[restrict height][width][4],
           const float layer[restrict height][width][4], float out[restrict height][width][4])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float alpha = layer[y][x][3];

            for (int c = 0; c < 3; c++) {
                float under = base[y][x][c];
                float blended = blend_colour(mode, under, layer[y][x][c]);

                out[y][x][c] = under + alpha * (blended - under);
            }
            out[y][x][3] = alpha + base[y][x][3] * (1 - alpha);
        }
    }
}
