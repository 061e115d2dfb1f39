#include "../common/host.h"

#define BLOCK 32 /* as in lu-kij.cl */

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "../common/product.cl", "lu-kij.cl");

void lu_kij(int n, double a[n][n])
{
    BeCall *call = be_begin(&program);
    BeArg matrix = INOUT(call, a, n);

    for (int k = 0; k < n; k += BLOCK) {
        int rest = n - k - BLOCK;

        BE_LAUNCH(call, "factor_block", be_range(1, 1), BE_VALUE(n), BE_VALUE(k), matrix);
        if (rest > 0) {
            BE_LAUNCH(call, "solve_panels", share_range(call, rest), BE_VALUE(n), BE_VALUE(k),
                      matrix);
            BE_LAUNCH(call, "update_rest", product_range(call, rest, rest), BE_VALUE(n),
                      BE_VALUE(k), matrix);
        }
    }
    be_end(call);
}
