#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/product.cl", "syrk.cl");

void syrk(int n, int m, double alpha, double beta, double C[n][n], const double A[n][m])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "update_triangle", product_range(call, n, n), BE_VALUE(n), BE_VALUE(m),
              BE_VALUE(alpha), BE_VALUE(beta), INOUT(call, C, n), IN(call, A, n));
    be_end(call);
}
