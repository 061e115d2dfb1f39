#include "../common/pipelines.hpp"

// Halide has no loop over time, so the host swaps two grids that have the same border.
extern "C" void heat(int n, int steps, float *grid, float *next, const float *sources)
{
    const Shape shape = { n, n };
    auto define = [&] {
        ImageParam now = input_of(Float(32), shape);
        ImageParam added = input_of(Float(32), shape);
        Func result;
        Var x, y;
        Expr around = now(x, y - 1) + now(x, y + 1) + now(x - 1, y) + now(x + 1, y);

        result(x, y) = now(x, y) + 0.125F * (around - 4 * now(x, y) + added(x, y));
        return Filter{ { now, added }, result, [=] { share_rows(result, x, y, 32); } };
    };
    float *grids[] = { grid, next };

    std::copy_n(grid, (size_t)n * n, next);
    for (int left = steps; left > 0; left--) {
        apply<float>(define, shape, 0, 1, { grids[left % 2], sources }, grids[1 - left % 2]);
    }
}
