/* Fits a fixed and a per-element cost by weighted least squares. */
#include "results/stats/fit.h"

#include <math.h>

static Fit with_error(double fixed_ns, double per_element_ns, const FitPoint *points, size_t count,
                      int power)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum +=
            pow((fixed_ns + per_element_ns * pow(points[i].n, power)) / points[i].time_ns - 1, 2);
    }
    return (Fit){ fixed_ns, per_element_ns, sqrt(sum / (double)count) };
}

/* With a = 1 / time and b = elements / time, it solves fixed * a + per_element * b = 1. */
Fit fit_costs(const FitPoint *points, size_t count, int power)
{
    struct {
        double a, b, aa, ab, bb;
    } sums = { 0 };

    if (count < 2) {
        return (Fit){ NAN, NAN, NAN };
    }
    for (size_t i = 0; i < count; i++) {
        double a = 1 / points[i].time_ns;
        double b = pow(points[i].n, power) * a;

        sums.a += a;
        sums.b += b;
        sums.aa += a * a;
        sums.ab += a * b;
        sums.bb += b * b;
    }
    double determinant = sums.aa * sums.bb - sums.ab * sums.ab;
    double fixed_ns = (sums.a * sums.bb - sums.b * sums.ab) / determinant;
    double per_element_ns = (sums.b * sums.aa - sums.a * sums.ab) / determinant;

    if (!(per_element_ns >= 0)) {
        return with_error(sums.a / sums.aa, 0, points, count, power);
    }
    if (!(fixed_ns >= 0)) {
        return with_error(0, sums.b / sums.bb, points, count, power);
    }
    return with_error(fixed_ns, per_element_ns, points, count, power);
}
