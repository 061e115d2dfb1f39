#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "vector-sum.cl");

void vector_sum(int n, const float a[n], const float b[n], float sum[n])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "add", share_range(call, n), BE_VALUE(n), IN(call, a, n), IN(call, b, n),
              OUT(call, sum, n));
    be_end(call);
}
