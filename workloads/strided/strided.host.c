#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "strided.cl");

void strided(int n, const float in[8L * n], float out[n])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "pick", share_range(call, n), BE_VALUE(n), IN(call, in, 8L * n),
              OUT(call, out, n));
    be_end(call);
}
