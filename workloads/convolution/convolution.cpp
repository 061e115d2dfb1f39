#include "../common/imaging/filters.hpp"

using namespace imaging;

extern "C" void convolution(int height, int width, const float *weights, const float *in,
                            float *out)
{
    Image<Grey> result(out, width, height, width);
    const Image<Grey> source(in, width, height, width);

    Cross<Grey>(weights, Grey(5)).render(result, source);
}
