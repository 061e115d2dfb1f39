/* Medians, their intervals, and geometric means. */
#include "results/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define CONFIDENCE 0.95

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double *sorted_copy(const double *values, size_t count)
{
    double *copy = g_memdup2(values, count * sizeof *values);

    qsort(copy, count, sizeof *copy, compare);
    return copy;
}

double stats_median(const double *values, size_t count)
{
    if (count == 0) {
        return NAN;
    }
    g_autofree double *sorted = sorted_copy(values, count);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_geometric_mean(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += log(values[i]);
    }
    return count > 0 ? exp(sum / (double)count) : NAN;
}

/* The chance that exactly `k` of `n` values lie below the median. */
static double chance_below(double k, double n)
{
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * G_LN2);
}

Interval stats_median_interval(const double *values, size_t count)
{
    if (count < 3) {
        return (Interval){ NAN, NAN, NAN };
    }
    g_autofree double *sorted = sorted_copy(values, count);
    double level = 1 - 2 * chance_below(0, (double)count);
    size_t trimmed = 0;
    while (level - 2 * chance_below((double)trimmed + 1, (double)count) >= CONFIDENCE) {
        level -= 2 * chance_below((double)++trimmed, (double)count);
    }
    return (Interval){ sorted[trimmed], sorted[count - 1 - trimmed], round(level * 1e4) / 1e4 };
}
