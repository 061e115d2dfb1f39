#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/product.cl", "2mm.cl");

void two_mm(int ni, int nj, int nk, int nl, double alpha, double beta, double tmp[ni][nj],
            const double A[ni][nk], const double B[nk][nj], const double C[nj][nl],
            double D[ni][nl])
{
    BeCall *call = be_begin(&program);
    BeArg between = SCRATCH_LIKE(call, tmp, ni);

    BE_LAUNCH(call, "first", product_range(call, ni, nj), BE_VALUE(ni), BE_VALUE(nj), BE_VALUE(nk),
              BE_VALUE(alpha), IN(call, A, ni), IN(call, B, nk), between);
    BE_LAUNCH(call, "second", product_range(call, ni, nl), BE_VALUE(ni), BE_VALUE(nl), BE_VALUE(nj),
              BE_VALUE(beta), between, IN(call, C, nj), INOUT(call, D, ni));
    be_end(call);
}
