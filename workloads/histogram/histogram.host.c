#include "../common/host.h"

#include <string.h>

BE_PROGRAM(program, 0, "../common/share.cl", "histogram.cl");

void histogram(int n, const unsigned char data[n], int bins[256])
{
    BeCall *call = be_begin(&program);

    memset(bins, 0, 256 * sizeof bins[0]);
    BE_LAUNCH(call, "count", share_range(call, n), BE_VALUE(n), IN(call, data, n),
              INOUT(call, bins, 256));
    be_end(call);
}
