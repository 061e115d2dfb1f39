/*
 * Lays one RGBA image over another, by soft light (mode 0) or linear dodge (mode 1).
 * Each colour moves from the base's value towards the blended one as far as the layer's alpha
 * says. The two alphas combine as for any overlay.
 */
#include <math.h>

// clang-format off
#pragma breakeven size mini height=12 width=20 mode=1
#pragma breakeven size small height=100 width=150 mode=0
#pragma breakeven size medium height=450 width=600 mode=0
#pragma breakeven size large height=1500 width=2000 mode=0
#pragma breakeven size xlarge height=3600 width=4800 mode=0
#pragma breakeven require mode == 0 || mode == 1
#pragma breakeven range base=0:1 layer=0:1
// clang-format on

enum { SOFT_LIGHT, LINEAR_DODGE };

/* Written as a sum, because which half applies is a branch that no processor can predict. */
static float soft_light(float base, float layer)
{
    float strength = 2 * layer - 1;
    float lighten = (strength + fabsf(strength)) / 2;
    float darken = strength - lighten;

    return base + darken * base * (1 - base) + lighten * (sqrtf(base) - base);
}

static float linear_dodge(float base, float layer)
{
    return base + layer < 1 ? base + layer : 1;
}

void blend(int height, int width, int mode, const float base[restrict height][width][4],
           const float layer[restrict height][width][4], float out[restrict height][width][4])
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float alpha = layer[y][x][3];

            for (int c = 0; c < 3; c++) {
                float under = base[y][x][c];
                float blended = mode == SOFT_LIGHT ? soft_light(under, layer[y][x][c])
                                                   : linear_dodge(under, layer[y][x][c]);

                out[y][x][c] = under + alpha * (blended - under);
            }
            out[y][x][3] = alpha + base[y][x][3] * (1 - alpha);
        }
    }
}
