// The blend of modes.h, in Halide.
#pragma once

#include "../common/pipelines.hpp"

inline Expr blend_colour(int mode, Expr base, Expr layer)
{
    Expr strength = 2 * layer - 1;
    Expr lighten = (strength + abs(strength)) / 2;
    const Expr modes[] = {
        base + (strength - lighten) * base * (1 - base) + lighten * (sqrt(base) - base),
        min(base + layer, 1),
        base * layer,
        base + layer - base * layer,
        select(base < 0.5F, 2 * base * layer, 1 - 2 * (1 - base) * (1 - layer)),
        min(layer, base),
        max(layer, base),
        abs(base - layer),
        base + layer - 2 * base * layer,
    };

    return modes[mode];
}

inline Func lay_over(int mode, Func base, Func layer, Var c, Var x, Var y)
{
    Expr alpha = layer(3, x, y);
    Expr under = base(c, x, y);
    Func out;

    out(c, x, y) = select(c == 3, alpha + under * (1 - alpha),
                          under + alpha * (blend_colour(mode, under, layer(c, x, y)) - under));
    return out;
}
