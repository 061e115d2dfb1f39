#include "../common/pipelines.hpp"

extern "C" void jacobi_2d(int tsteps, int n, double *A, double *B)
{
    const Shape shape = { n, n };
    auto define = [&] {
        ImageParam in = input_of(Float(64), shape);
        Func result;
        Var j, i;

        result(j, i) =
            Expr(0.2) * (in(j, i) + in(j - 1, i) + in(j + 1, i) + in(j, i + 1) + in(j, i - 1));
        return Filter{ { in }, result, [=] { share_rows(result, j, i, 32); } };
    };

    for (int t = 0; t < tsteps; t++) {
        apply<double>(define, shape, 0, 1, { A }, B);
        apply<double>(define, shape, 0, 1, { B }, A);
    }
}
