#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "../common/product.cl", "covariance.cl");

void covariance(int m, int n, double float_n, double data[n][m], double cov[m][m], double mean[m])
{
    BeCall *call = be_begin(&program);
    BeArg centred = SCRATCH_LIKE(call, data, n);
    BeArg result = OUT(call, cov, m);

    (void)mean;
    BE_LAUNCH(call, "centre", share_range(call, m), BE_VALUE(m), BE_VALUE(n), BE_VALUE(float_n),
              IN(call, data, n), centred);
    BE_LAUNCH(call, "multiply", product_range(call, m, m), BE_VALUE(m), BE_VALUE(n),
              BE_VALUE(float_n), centred, result);
    BE_LAUNCH(call, "mirror", grid_range(call, m, m), BE_VALUE(m), result);
    be_end(call);
}
