/* fit.h: a call's time as a fixed cost plus a cost for each of n^power elements. */
#pragma once

#include <stddef.h>

typedef struct {
    double n;
    double time_ns;
} FitPoint;

/* Neither cost is negative. Both are NAN for fewer than two points. */
typedef struct {
    double fixed_ns;
    double per_element_ns;
    double error; /* the root mean square of the relative misses */
} Fit;

/* Minimises the relative misses, so that small sizes weigh as much as large ones. */
Fit fit_costs(const FitPoint *points, size_t count, int power);
