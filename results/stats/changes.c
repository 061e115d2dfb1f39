/*
 * Finds change points by binary segmentation. A running median of three first removes lone
 * outliers and keeps steps, so a new level counts from its second value on.
 */
#include "results/stats/changes.h"

#include "results/stats/stats.h"

#include <math.h>

#define LEAST_CHANGE 1.05
#define LEAST_NOISE 0.01
#define LEAST_SEGMENT 2

/* In standard errors. It is high, since every split is tried, in many series. */
#define LEAST_SCORE 5

typedef struct {
    double *logs; /* smoothed */
    double noise;
    GArray *splits; /* of guint, ascending */
} Series;

/* Differences of neighbours see a step only once, so their median ignores it. */
static double estimate_noise(const double *logs, guint count)
{
    g_autofree double *steps = g_new(double, count);

    for (guint i = 1; i < count; i++) {
        steps[i - 1] = fabs(logs[i] - logs[i - 1]);
    }
    return fmax(stats_median(steps, count - 1) / 0.954, LEAST_NOISE);
}

static double shift(const Series *series, guint first, guint split, guint end)
{
    return stats_median(series->logs + split, end - split) -
           stats_median(series->logs + first, split - first);
}

static void segment(Series *series, guint first, guint end)
{
    double total = 0;
    double before = 0;
    double best_score = LEAST_SCORE;
    guint best = 0;

    for (guint i = first; i < end; i++) {
        total += series->logs[i];
    }
    for (guint split = first + 1; split + LEAST_SEGMENT <= end; split++) {
        double left = split - first;
        double right = end - split;

        before += series->logs[split - 1];
        double score = fabs((total - before) / right - before / left) /
                       (series->noise * sqrt(1 / left + 1 / right));
        if (left >= LEAST_SEGMENT && score > best_score) {
            best_score = score;
            best = split;
        }
    }
    if (best > 0 && fabs(shift(series, first, best, end)) > log(LEAST_CHANGE)) {
        segment(series, first, best);
        g_array_append_val(series->splits, best);
        segment(series, best, end);
    }
}

GArray *changes_find(const double *values, guint count)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_autoptr(GArray) splits = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree double *raw = g_new(double, count + 1);
    g_autofree double *logs = g_new(double, count + 1);
    g_autofree guint *places = g_new(guint, count + 1);
    guint n_known = 0;

    for (guint i = 0; i < count; i++) {
        places[n_known] = i;
        raw[n_known] = log(values[i]);
        n_known += values[i] > 0;
    }
    if (n_known < 2 * LEAST_SEGMENT) {
        return changes;
    }
    for (guint i = 0; i < n_known; i++) {
        logs[i] = stats_median(raw + CLAMP(i, 1, n_known - 2) - 1, 3);
    }
    Series series = { logs, estimate_noise(raw, n_known), splits };
    segment(&series, 0, n_known);
    for (guint k = 0; k < splits->len; k++) {
        const guint *at = &g_array_index(splits, guint, k);
        Change change = { places[*at], exp(shift(&series, k > 0 ? at[-1] : 0, *at,
                                                 k + 1 < splits->len ? at[1] : n_known)) };

        g_array_append_val(changes, change);
    }
    return changes;
}
