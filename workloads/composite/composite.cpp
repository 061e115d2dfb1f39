#include "../common/imaging/blend.hpp"
#include "../common/imaging/filters.hpp"

using namespace imaging;

extern "C" void composite(int height, int width, int mode, const float *base, const float *layer,
                          float *out)
{
    Image<Rgba> result(out, width, height, width);
    const Image<Rgba> under(base, width, height, width);
    const Image<Rgba> over(layer, width, height, width);
    Image<Rgba> blended(width, height);

    Blend<Rgba>(BlendMode(mode)).render(blended, under, over);
    Image<Rgba> blurred(width, height);

    BoxBlur<Rgba, 1>().render(blurred, blended);
    Erode<Rgba, 1, 1>().render(result, blurred);
}
