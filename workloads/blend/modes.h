/* The blend modes. Each takes one colour of the base and of the layer, from 0 to 1. */
#pragma once

#include <math.h>

enum {
    SOFT_LIGHT,
    LINEAR_DODGE,
    MULTIPLY,
    SCREEN,
    OVERLAY,
    DARKEN,
    LIGHTEN,
    DIFFERENCE,
    EXCLUSION
};

/* Written as a sum, because which half applies is a branch that no processor can predict. */
static float soft_light(float base, float layer)
{
    float strength = 2 * layer - 1;
    float lighten = (strength + fabsf(strength)) / 2;
    float darken = strength - lighten;

    return base + darken * base * (1 - base) + lighten * (sqrtf(base) - base);
}

static float other_mode(int mode, float base, float layer)
{
    switch (mode) {
    case LINEAR_DODGE:
        return base + layer < 1 ? base + layer : 1;
    case MULTIPLY:
        return base * layer;
    case SCREEN:
        return base + layer - base * layer;
    case OVERLAY:
        return base < 0.5F ? 2 * base * layer : 1 - 2 * (1 - base) * (1 - layer);
    case DARKEN:
        return layer < base ? layer : base;
    case LIGHTEN:
        return layer > base ? layer : base;
    case DIFFERENCE:
        return fabsf(base - layer);
    default:
        return base + layer - 2 * base * layer;
    }
}

static float blend_colour(int mode, float base, float layer)
{
    return mode == SOFT_LIGHT ? soft_light(base, layer) : other_mode(mode, base, layer);
}
