#include "../common/pipelines.hpp"

extern "C" void heat_3d(int tsteps, int n, double *A, double *B)
{
    const Shape shape = { n, n, n };
    auto define = [&] {
        ImageParam in = input_of(Float(64), shape);
        Func result;
        Var k, j, i;
        Expr along_i = in(k, j, i + 1) - 2 * in(k, j, i) + in(k, j, i - 1);
        Expr along_j = in(k, j + 1, i) - 2 * in(k, j, i) + in(k, j - 1, i);
        Expr along_k = in(k + 1, j, i) - 2 * in(k, j, i) + in(k - 1, j, i);

        result(k, j, i) = in(k, j, i) + 0.125F * (along_i + along_j + along_k);
        return Filter{ { in }, result, [=] { share_rows(result, k, i, 8); } };
    };

    for (int t = 0; t < tsteps; t++) {
        apply<double>(define, shape, 0, 1, { A }, B);
        apply<double>(define, shape, 0, 1, { B }, A);
    }
}
