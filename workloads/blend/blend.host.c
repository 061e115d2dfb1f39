#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "blend.cl");

void blend(int height, int width, int mode, const float base[height][width][4],
           const float layer[height][width][4], float out[height][width][4])
{
    BeCall *call = be_begin(&program);
    int pixels = height * width;

    BE_LAUNCH(call, "blend", share_range(call, pixels), BE_VALUE(pixels), BE_VALUE(mode),
              IN(call, base, height), IN(call, layer, height), OUT(call, out, height));
    be_end(call);
}
