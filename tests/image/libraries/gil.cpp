// Boost.GIL's views, locators, iterators and algorithms.
#include "../fixtures/cases.hpp"

#include <boost/gil.hpp>

using namespace boost::gil;

static void print(const char *name, const gray8c_view_t &view)
{
    show(name, std::vector<uint8_t>(&view(0, 0)[0], &view(0, 0)[0] + view.size()));
}

void algorithm(const rgb8_image_t &in, gray8_image_t &out)
{
    transform_pixels(const_view(in), view(out), [](const rgb8_pixel_t &pixel) { // offloaded
        return gray8_pixel_t((get_color(pixel, red_t()) + 2 * pixel[1]) / 3);
    });
}

void locator(const gray8c_view_t &in, const gray8_view_t &out)
{
    auto at = in.xy_at(0, 1);

    for (int y = 1; y < in.height() - 1; y++) { // offloaded
        auto to = out.row_begin(y);

        for (int x = 0; x < in.width(); x++, ++at.x()) {
            to[x] = std::max({ at(0, -1)[0], at(0, 0)[0], at(0, 1)[0] });
        }
        at += point_t(-in.width(), 1);
    }
}

int iterator(const gray8_view_t &image)
{
    int darkest = 255;

    for (auto at = image.begin(); at != image.end(); ++at) { // offloaded
        darkest = std::min<int>(darkest, (*at)[0]);
        *at = gray8_pixel_t(255 - (*at)[0]);
    }
    return darkest;
}

int main()
{
    auto bytes = noise<uint8_t>(31 * 23 * 3, 256);
    rgb8_image_t colours(31, 23);
    gray8_image_t grey(31, 23), out(31, 23, gray8_pixel_t(40));

    std::copy(bytes.begin(), bytes.end(), &view(colours)(0, 0)[0]);
    algorithm(colours, grey);
    print("algorithm", const_view(grey));
    locator(const_view(grey), view(out));
    std::printf("darkest %d\n", iterator(view(out)));
    print("iterator", const_view(out));
}
