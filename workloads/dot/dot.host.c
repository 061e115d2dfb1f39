#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "dot.cl");

double dot(int n, const double a[n], const double b[n])
{
    BeCall *call = be_begin(&program);
    BeRange range = share_range(call, n);
    size_t groups = range.global[0] / range.local[0];
    double sums[groups + 1];
    double sum = 0;

    BE_LAUNCH(call, "partial_sums", range, BE_VALUE(n), IN(call, a, n), IN(call, b, n),
              OUT(call, sums, groups));
    be_end(call);
    for (size_t i = 0; i < groups; i++) {
        sum += sums[i];
    }
    return sum;
}
