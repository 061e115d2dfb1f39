// The pixels of a small image library. It is plain C++, and knows nothing of any translator.
#pragma once

#include <algorithm>

namespace imaging
{
class Grey
{
  public:
    typedef float Component;

    Component value;

    Grey() = default;
    explicit Grey(Component all) : value(all)
    {
    }

    Grey &operator+=(const Grey &other)
    {
        value += other.value;
        return *this;
    }

    Grey operator*(Component factor) const
    {
        return Grey(value * factor);
    }

    friend Grey least(const Grey &a, const Grey &b)
    {
        return Grey(std::min(a.value, b.value));
    }
};

class Rgba
{
  public:
    typedef float Component;

    Component r, g, b, a;

    Rgba() = default;
    explicit Rgba(Component all) : Rgba(all, all, all, all)
    {
    }
    Rgba(Component red, Component green, Component blue, Component alpha)
        : r(red), g(green), b(blue), a(alpha)
    {
    }

    Rgba &operator+=(const Rgba &other)
    {
        r += other.r;
        g += other.g;
        b += other.b;
        a += other.a;
        return *this;
    }

    Rgba operator*(Component factor) const
    {
        return { r * factor, g * factor, b * factor, a * factor };
    }

    // Applies a function of two components to each colour, and leaves the alpha as it is.
    template <class Function> Rgba zip(const Rgba &other, Function function) const
    {
        return { function(r, other.r), function(g, other.g), function(b, other.b), a };
    }

    friend Rgba least(const Rgba &first, const Rgba &second)
    {
        Rgba result = first.zip(second, [](Component x, Component y) { return std::min(x, y); });

        result.a = std::min(first.a, second.a);
        return result;
    }
};

template <class Pixel> Pixel operator+(Pixel first, const Pixel &second)
{
    return first += second;
}
} // namespace imaging
