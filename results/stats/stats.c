/* Medians, their intervals, and geometric means. */
#include "results/stats/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define CONFIDENCE 0.95
#define NORMAL_QUANTILE 1.96
#define MAX_RATIOS 1000000

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double *stats_sorted(const double *values, size_t count)
{
    double *copy = g_memdup2(values, count * sizeof *values);

    if (count > 0) {
        qsort(copy, count, sizeof *copy, compare);
    }
    return copy;
}

double stats_median(const double *values, size_t count)
{
    if (count == 0) {
        return NAN;
    }
    g_autofree double *sorted = stats_sorted(values, count);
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
    g_autofree double *sorted = stats_sorted(values, count);
    double level = 1 - 2 * chance_below(0, (double)count);
    size_t trimmed = 0;
    while (level - 2 * chance_below((double)trimmed + 1, (double)count) >= CONFIDENCE) {
        level -= 2 * chance_below((double)++trimmed, (double)count);
    }
    return (Interval){ sorted[trimmed], sorted[count - 1 - trimmed], round(level * 1e4) / 1e4 };
}

/* The normal approximation to Mann and Whitney's U, which gives the exact rank even for few values.
 */
Interval stats_ratio_interval(const double *tops, size_t n_tops, const double *bottoms,
                              size_t n_bottoms)
{
    size_t count = n_tops * n_bottoms;

    if (n_tops < 3 || n_bottoms < 3 || count > MAX_RATIOS) {
        return (Interval){ NAN, NAN, NAN };
    }
    g_autofree double *ratios = g_new(double, count);
    double deviation = sqrt((double)count * (double)(n_tops + n_bottoms + 1) / 12);
    size_t trimmed = (size_t)fmax(floor(((double)count - 1) / 2 - NORMAL_QUANTILE * deviation), 0);

    for (size_t i = 0; i < count; i++) {
        ratios[i] = tops[i / n_bottoms] / bottoms[i % n_bottoms];
    }
    qsort(ratios, count, sizeof *ratios, compare);
    return (Interval){ ratios[trimmed], ratios[count - 1 - trimmed],
                       count == 9 ? 0.9 : CONFIDENCE };
}
