// CImg's loop macros, and its own loops.
#include "../fixtures/cases.hpp"

#define cimg_display 0
#include <CImg.h>

using namespace cimg_library;

static void print(const char *name, const CImg<float> &image)
{
    show(name, std::vector<float>(image.begin(), image.end()));
}

void planes(const CImg<unsigned char> &in, CImg<float> &out)
{
    cimg_forXYC(out, x, y, c) out(x, y, 0, c) = in.atXY(x - 1, y + c, 0, c); // offloaded
    print("planes", out);
    cimg_forXY(out, x, y) out(x, y, 0, 1) += out(x, y, 0, 0) - out(x, y, 0, 2); // offloaded
}

void windows(const CImg<unsigned char> &in, CImg<float> &out)
{
    CImg_3x3(I, float);
    CImg_5x5(J, int);

    cimg_for3x3(in, x, y, 0, 0, I, float) out(x, y) += Ipp - 2 * Inc + 3 * Icn; // offloaded
    print("three", out);
    cimg_forC(in, c) cimg_for5x5(in, x, y, 0, c, J, int) out(x, y, 0, c) +=
        Jbb + 2 * Jaa - Jpn; // offloaded
}

void warp(const CImg<unsigned char> &in, CImg<float> &out)
{
    cimg_forXY(out, x, y) out(x, y) =
        in.linear_atXY(1.25F * x - 3, 0.5F * (x + y), 0, 2); // offloaded
}

void own(CImg<float> &image)
{
    image.abs(); // offloaded
}

int main()
{
    auto bytes = noise<unsigned char>(31 * 23 * 3, 256);
    CImg<unsigned char> in(bytes.data(), 31, 23, 1, 3);
    CImg<float> out(31, 23, 1, 3);

    planes(in, out);
    windows(in, out);
    print("five", out);
    warp(in, out);
    own(out);
    print("warp", out);
}
