/* stats.h: the statistics behind every figure. They assume nothing of a distribution's shape. */
#pragma once

#include <stddef.h>

/* All members are NAN where there is no interval. */
typedef struct {
    double low;
    double high;
    double level; /* the chance that it holds the true median */
} Interval;

/* Each returns NAN for no values. */
double stats_median(const double *values, size_t count);
double stats_geometric_mean(const double *values, size_t count);

/*
 * Returns the narrowest pair of order statistics that holds the median of independent `values`
 * with 95% confidence. For three to five values it is their range, at a lower level.
 */
Interval stats_median_interval(const double *values, size_t count);

/*
 * Returns a 95% interval for the factor by which `tops` exceed the independent `bottoms`: Hodges
 * and Lehmann's, from the order of all their ratios. It needs three of each, with which it holds
 * only 90%, and at most a million ratios.
 */
Interval stats_ratio_interval(const double *tops, size_t n_tops, const double *bottoms,
                              size_t n_bottoms);

/* Returns a sorted copy, which the caller frees with g_free(). */
double *stats_sorted(const double *values, size_t count);
