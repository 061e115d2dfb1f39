// Lays one image over another. Either may be smaller than the result, and is then clamped.
#pragma once

#include "effect.hpp"

#include <cmath>

namespace imaging
{
enum class BlendMode {
    softLight,
    linearDodge,
    multiply,
    screen,
    overlay,
    darken,
    lighten,
    difference,
    exclusion
};

template <class Pixel> class Blend : public Effect
{
  public:
    explicit Blend(BlendMode mode) : mode_(mode)
    {
    }

    void render(Image<Pixel> &out, const Image<Pixel> &base, const Image<Pixel> &layer) const
    {
        const Rect &area = out.bounds();

        for (int y = area.y1; y < area.y2; ++y) {
            if (this->isInterrupted()) {
                break;
            }
            Pixel *to = out.address(area.x1, y);

            for (int x = area.x1; x < area.x2;) {
                int length = area.x2 - x;
                int underStep, overStep;
                const Pixel *under = base.span(x, y, underStep, length);
                const Pixel *over = layer.span(x, y, overStep, length);

                x += length;
                while (length-- > 0) {
                    *to++ = cover(*under, merge(*under, *over, mode_), over->a);
                    under += underStep;
                    over += overStep;
                }
            }
        }
    }

  private:
    typedef typename Pixel::Component Component;

    static Component softLight(Component base, Component layer)
    {
        Component strength = 2 * layer - 1;
        Component lighten = (strength + std::fabs(strength)) / 2;

        return base + (strength - lighten) * base * (1 - base) + lighten * (std::sqrt(base) - base);
    }

    static Component overlay(Component base, Component layer)
    {
        return base < Component(0.5) ? 2 * base * layer : 1 - 2 * (1 - base) * (1 - layer);
    }

    static Pixel merge(const Pixel &base, const Pixel &layer, BlendMode mode)
    {
        switch (mode) {
        case BlendMode::softLight:
            return base.zip(layer, softLight);
        case BlendMode::linearDodge:
            return base.zip(layer, [](auto a, auto b) { return std::min(a + b, Component(1)); });
        case BlendMode::multiply:
            return base.zip(layer, [](auto a, auto b) { return a * b; });
        case BlendMode::screen:
            return base.zip(layer, [](auto a, auto b) { return a + b - a * b; });
        case BlendMode::overlay:
            return base.zip(layer, overlay);
        case BlendMode::darken:
            return base.zip(layer, [](auto a, auto b) { return std::min(a, b); });
        case BlendMode::lighten:
            return base.zip(layer, [](auto a, auto b) { return std::max(a, b); });
        case BlendMode::difference:
            return base.zip(layer, [](auto a, auto b) { return std::fabs(a - b); });
        default:
            return base.zip(layer, [](auto a, auto b) { return a + b - 2 * a * b; });
        }
    }

    // Moves each colour from the base's towards the merged one, as far as `alpha` says.
    static Pixel cover(const Pixel &base, const Pixel &merged, Component alpha)
    {
        Pixel result = base.zip(
            merged, [alpha](Component from, Component to) { return from + alpha * (to - from); });

        result.a = alpha + base.a * (1 - alpha);
        return result;
    }

    BlendMode mode_;
};
} // namespace imaging
