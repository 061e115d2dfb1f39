#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/product.cl", "../matmul/matmul.cl", "3mm.cl");

static BeArg multiply(BeCall *call, int rows, int columns, int depth, BeArg a, BeArg b, BeArg c)
{
    BE_LAUNCH(call, "multiply", product_range(call, rows, columns), BE_VALUE(rows),
              BE_VALUE(columns), BE_VALUE(depth), a, b, c);
    return c;
}

void three_mm(int ni, int nj, int nk, int nl, int nm, double E[ni][nj], const double A[ni][nk],
              const double B[nk][nj], double F[nj][nl], const double C[nj][nm],
              const double D[nm][nl], double G[ni][nl])
{
    BeCall *call = be_begin(&program);
    BeArg left =
        multiply(call, ni, nj, nk, IN(call, A, ni), IN(call, B, nk), SCRATCH_LIKE(call, E, ni));
    BeArg right =
        multiply(call, nj, nl, nm, IN(call, C, nj), IN(call, D, nm), SCRATCH_LIKE(call, F, nj));

    multiply(call, ni, nl, nj, left, right, OUT(call, G, ni));
    be_end(call);
}
