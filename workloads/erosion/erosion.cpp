#include "../common/imaging/filters.hpp"

using namespace imaging;

extern "C" void erosion(int height, int width, const float *in, float *out)
{
    Image<Grey> result(out, width, height, width);
    const Image<Grey> source(in, width, height, width);

    Erode<Grey, 3, 4>().render(result, source);
}
