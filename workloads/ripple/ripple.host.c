#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "ripple.cl");

void ripple(int height, int width, float centre_y, float centre_x, float out[height][width])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "ripple", grid_range(call, height, width), BE_VALUE(height), BE_VALUE(width),
              BE_VALUE(centre_y), BE_VALUE(centre_x), OUT(call, out, height));
    be_end(call);
}
