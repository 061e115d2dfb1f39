#include "../common/pipelines.hpp"

extern "C" void convolution(int height, int width, const float *weights, const float *in,
                            float *out)
{
    const Shape shape = { width, height };
    auto define = [&] {
        ImageParam weight = input_of(Float(32), { 5 });
        ImageParam image = input_of(Float(32), shape);
        Func around = BoundaryConditions::constant_exterior(image, 5.0F);
        Func result;
        Var x, y;

        result(x, y) = weight(0) * around(x, y - 1) + weight(1) * around(x - 1, y) +
                       weight(2) * around(x, y) + weight(3) * around(x + 1, y) +
                       weight(4) * around(x, y + 1);
        return Filter{ { weight, image }, result, [=] { share_rows(result, x, y, 32); } };
    };

    apply<float>(define, shape, 0, 0, { weights, in }, out);
}
