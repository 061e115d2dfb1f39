#include "modes.hpp"

extern "C" void blend(int height, int width, int mode, const float *base, const float *layer,
                      float *out)
{
    const Shape shape = { 4, width, height };
    auto define = [&] {
        ImageParam under = input_of(Float(32), shape);
        ImageParam over = input_of(Float(32), shape);
        Var c, x, y;
        Func result = lay_over(mode, under, over, c, x, y);

        return Filter{ { under, over }, result, [=] {
                          share_rows(Func(result).bound(c, 0, 4).unroll(c), x, y, 16);
                      } };
    };

    apply<float>(define, shape, mode, 0, { base, layer }, out);
}
