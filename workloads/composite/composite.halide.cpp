#include "../blend/modes.hpp"

static Filter define(int height, int width, int mode)
{
    ImageParam base = input_of(Float(32), { 4, width, height });
    ImageParam layer = input_of(Float(32), { 4, width, height });
    Var c, x, y;
    Func blended = lay_over(mode, base, layer, c, x, y);
    Func blurred, result;
    auto near = [&](Func image, int dx, int dy) {
        return Expr(
            image(c, clamp(likely(x + dx), 0, width - 1), clamp(likely(y + dy), 0, height - 1)));
    };
    Expr sum = 0.0F;

    for (int i = 0; i < 9; i++) {
        sum += near(blended, i % 3 - 1, i / 3 - 1);
    }
    blurred(c, x, y) = sum * (1.0F / 9);
    Expr least = near(blurred, 0, 0);

    for (int i = 0; i < 9; i++) {
        least = min(least, near(blurred, i % 3 - 1, i / 3 - 1));
    }
    result(c, x, y) = least;

    // Each strip makes the rows that it needs of both earlier images, which are kept as planes.
    return { { base, layer }, result, [=]() mutable {
                Var strip = share_rows(result.bound(c, 0, 4).unroll(c), x, y, 16);

                for (Func image : { blended, blurred }) {
                    image.compute_at(result, strip)
                        .reorder_storage(x, c, y)
                        .bound(c, 0, 4)
                        .unroll(c)
                        .vectorize(x, 16, guarded);
                }
            } };
}

extern "C" void composite(int height, int width, int mode, const float *base, const float *layer,
                          float *out)
{
    apply<float>([&] { return define(height, width, mode); }, { 4, width, height }, mode, 0,
                 { base, layer }, out);
}
