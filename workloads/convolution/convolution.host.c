#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "convolution.cl");

void convolution(int height, int width, const float weights[5], const float in[height][width],
                 float out[height][width])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "convolve", grid_range(call, height, width), BE_VALUE(height), BE_VALUE(width),
              IN(call, weights, 5), IN(call, in, height), OUT(call, out, height));
    be_end(call);
}
