// An image of any kind of pixel, in rows that may be padded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace imaging
{
// From the first column and row up to, but without, the second.
struct Rect {
    int x1, y1, x2, y2;
};

template <class Pixel> class Image
{
  public:
    // Has pixels of its own, whose values are not yet set. Each row begins on a vector's boundary.
    Image(int width, int height)
        : bounds_{ 0, 0, width, height }, stride_(padded(width)),
          owned_(new Pixel[(std::size_t)stride_ * (std::size_t)height]), pixels_(owned_.get())
    {
    }

    // Shows someone else's, with `stride` pixels from one row to the next.
    Image(const typename Pixel::Component *first, int width, int height, int stride)
        : bounds_{ 0, 0, width, height }, stride_(stride),
          pixels_(reinterpret_cast<Pixel *>(const_cast<typename Pixel::Component *>(first)))
    {
    }

    const Rect &bounds() const
    {
        return bounds_;
    }

    Pixel *address(int x, int y)
    {
        return pixels_ + (std::ptrdiff_t)(y - bounds_.y1) * stride_ + (x - bounds_.x1);
    }

    const Pixel *address(int x, int y) const
    {
        return const_cast<Image *>(this)->address(x, y);
    }

    // Outside the image, this is the nearest pixel of its edge.
    const Pixel &clamped(int x, int y) const
    {
        return *address(std::clamp(x, bounds_.x1, bounds_.x2 - 1),
                        std::clamp(y, bounds_.y1, bounds_.y2 - 1));
    }

    Pixel valueOr(int x, int y, const Pixel &outside) const
    {
        if (x < bounds_.x1 || x >= bounds_.x2 || y < bounds_.y1 || y >= bounds_.y2) {
            return outside;
        }
        return *address(x, y);
    }

    // Returns the first of a run of clamped pixels that lie `step` apart, and shortens `length` to
    // where that run ends.
    const Pixel *span(int x, int y, int &step, int &length) const
    {
        y = std::clamp(y, bounds_.y1, bounds_.y2 - 1);
        step = 0;
        if (x < bounds_.x1) {
            length = std::min(length, bounds_.x1 - x);
            return address(bounds_.x1, y);
        }
        if (x >= bounds_.x2) {
            return address(bounds_.x2 - 1, y);
        }
        step = 1;
        length = std::min(length, bounds_.x2 - x);
        return address(x, y);
    }

  private:
    static int padded(int width)
    {
        constexpr int vectorBytes = 16;

        while (width * sizeof(Pixel) % vectorBytes != 0) {
            width++;
        }
        return width;
    }

    Rect bounds_;
    int stride_;
    std::unique_ptr<Pixel[]> owned_;
    Pixel *pixels_;
};
} // namespace imaging
