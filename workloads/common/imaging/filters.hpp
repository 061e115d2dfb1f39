// Effects that look at the pixels around each one.
#pragma once

#include "effect.hpp"

namespace imaging
{
// Goes through an image for a filter, which says what becomes of one pixel.
template <class Filter, class Pixel> class WindowEffect : public Effect
{
  public:
    void render(Image<Pixel> &out, const Image<Pixel> &in) const
    {
        const Rect &area = out.bounds();

        for (int y = area.y1; y < area.y2 && !this->isInterrupted(); ++y) {
            Pixel *to = out.address(area.x1, y);

            for (int x = area.x1; x < area.x2; ++x) {
                *to++ = static_cast<const Filter *>(this)->at(in, x, y);
            }
        }
    }
};

// The least of each component, from `Before` pixels up and left to `After` down and right.
template <class Pixel, int Before, int After>
class Erode : public WindowEffect<Erode<Pixel, Before, After>, Pixel>
{
  public:
    Pixel at(const Image<Pixel> &in, int x, int y) const
    {
        Pixel result = in.clamped(x, y);

        for (int dy = -Before; dy <= After; ++dy) {
            for (int dx = -Before; dx <= After; ++dx) {
                result = least(result, in.clamped(x + dx, y + dy));
            }
        }
        return result;
    }
};

template <class Pixel, int Radius>
class BoxBlur : public WindowEffect<BoxBlur<Pixel, Radius>, Pixel>
{
  public:
    Pixel at(const Image<Pixel> &in, int x, int y) const
    {
        constexpr int side = 2 * Radius + 1;
        Pixel sum(0);

        for (int dy = -Radius; dy <= Radius; ++dy) {
            for (int dx = -Radius; dx <= Radius; ++dx) {
                sum += in.clamped(x + dx, y + dy);
            }
        }
        return sum * (typename Pixel::Component(1) / (side * side));
    }
};

// Weighs the pixel above, to the left, itself, to the right and below.
template <class Pixel> class Cross : public WindowEffect<Cross<Pixel>, Pixel>
{
  public:
    Cross(const typename Pixel::Component *weights, const Pixel &outside)
        : weights_(weights), outside_(outside)
    {
    }

    Pixel at(const Image<Pixel> &in, int x, int y) const
    {
        auto tap = [&](int index, int dx, int dy) {
            return in.valueOr(x + dx, y + dy, outside_) * weights_[index];
        };

        return tap(0, 0, -1) + tap(1, -1, 0) + tap(2, 0, 0) + tap(3, 1, 0) + tap(4, 0, 1);
    }

  private:
    const typename Pixel::Component *weights_;
    Pixel outside_;
};
} // namespace imaging
