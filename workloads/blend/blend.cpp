#include "../common/imaging/blend.hpp"

using namespace imaging;

extern "C" void blend(int height, int width, int mode, const float *base, const float *layer,
                      float *out)
{
    Image<Rgba> result(out, width, height, width);
    const Image<Rgba> under(base, width, height, width);
    const Image<Rgba> over(layer, width, height, width);

    Blend<Rgba>(BlendMode(mode)).render(result, under, over);
}
