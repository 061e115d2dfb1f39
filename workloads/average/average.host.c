#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "average.cl");

void average(int n, const float in[n], float out[n])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "average", share_range(call, n), BE_VALUE(n), IN(call, in, n),
              OUT(call, out, n));
    be_end(call);
}
