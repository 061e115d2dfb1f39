#include "../common/pipelines.hpp"

extern "C" void erosion(int height, int width, const float *in, float *out)
{
    const Shape shape = { width, height };
    auto define = [&] {
        ImageParam image = input_of(Float(32), shape);
        Func around = BoundaryConditions::repeat_edge(image);
        Func result;
        Var x, y;
        Expr least = around(x, y);

        for (int i = 0; i < 64; i++) {
            least = min(least, around(x + i % 8 - 3, y + i / 8 - 3));
        }
        result(x, y) = least;
        return Filter{ { image }, result, [=]() mutable {
                          around.compute_at(result, share_rows(result, x, y, 32))
                              .vectorize(around.args()[0], 16);
                      } };
    };

    apply<float>(define, shape, 0, 0, { in }, out);
}
