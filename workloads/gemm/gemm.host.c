#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/product.cl", "gemm.cl");

void gemm(int ni, int nj, int nk, double alpha, double beta, double C[ni][nj],
          const double A[ni][nk], const double B[nk][nj])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "update_product", product_range(call, ni, nj), BE_VALUE(ni), BE_VALUE(nj),
              BE_VALUE(nk), BE_VALUE(alpha), BE_VALUE(beta), INOUT(call, C, ni), IN(call, A, ni),
              IN(call, B, nk));
    be_end(call);
}
