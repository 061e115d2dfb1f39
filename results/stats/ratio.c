/* Divides one cell's time by another's, with an interval that assumes no distribution. */
#include "results/stats/ratio.h"

#include <math.h>

/* Without this, one in twenty comparisons of equal things would show a difference. */
#define LEAST_DIFFERENCE 1.01

static double median_of(const json_t *list)
{
    g_autofree double *values = g_new(double, json_array_size(list) + 1);

    for (size_t i = 0; i < json_array_size(list); i++) {
        values[i] = json_number_value(json_array_get(list, i));
    }
    return stats_median(values, json_array_size(list));
}

GArray *ratio_samples(const Result *cell, Mode mode)
{
    const json_t *processes = mode == MODE_WARM    ? cell->samples_ns
                              : mode == MODE_FIRST ? cell->first_samples_ns
                                                   : cell->resized_samples_ns;
    GArray *times_ns = g_array_new(FALSE, FALSE, sizeof(double));

    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *process = json_array_get(processes, i);
        double time_ns = json_is_array(process) ? median_of(process) : json_number_value(process);

        if (time_ns > 0) {
            g_array_append_val(times_ns, time_ns);
        }
    }
    return times_ns;
}

Ratio ratio_of(const Result *top, const Result *bottom, Mode mode)
{
    Ratio ratio = { result_time_ns(top, mode) / result_time_ns(bottom, mode), NAN, NAN };

    if (isnan(ratio.value)) {
        return (Ratio){ NAN, NAN, NAN };
    }
    g_autoptr(GArray) above = ratio_samples(top, mode);
    g_autoptr(GArray) below = ratio_samples(bottom, mode);
    Interval interval = stats_ratio_interval((const double *)above->data, above->len,
                                             (const double *)below->data, below->len);

    /* The cells' own intervals give a wider one. */
    if (isnan(interval.low) && mode == MODE_WARM) {
        interval.low = top->ci_low_ns / bottom->ci_high_ns;
        interval.high = top->ci_high_ns / bottom->ci_low_ns;
    }
    if (interval.low > 0 && isfinite(interval.high)) {
        ratio.low = fmin(interval.low, ratio.value);
        ratio.high = fmax(interval.high, ratio.value);
    }
    return ratio;
}

int ratio_side(Ratio ratio)
{
    return (ratio.low > LEAST_DIFFERENCE) - (ratio.high < 1 / LEAST_DIFFERENCE);
}

Interval ratio_time_interval(const Result *cell, Mode mode)
{
    if (mode == MODE_WARM) {
        return (Interval){ cell->ci_low_ns, cell->ci_high_ns, cell->ci_level };
    }
    g_autoptr(GArray) times_ns = ratio_samples(cell, mode);
    return stats_median_interval((const double *)times_ns->data, times_ns->len);
}
