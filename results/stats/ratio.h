/* ratio.h: one cell's time over another's. */
#pragma once

#include "results/record/record.h"
#include "results/stats/stats.h"

/* Every member is NAN if a cell has no timing, and the ends are if there is no interval. */
typedef struct {
    double value; /* of the medians */
    double low;
    double high;
} Ratio;

/* Either cell may be NULL. The interval is at 95%, and the process is the sample. */
Ratio ratio_of(const Result *top, const Result *bottom, Mode mode);

/* Returns -1 if the ratio is below 1 beyond doubt and by at least 1%, 1 if it is above, else 0. */
int ratio_side(Ratio ratio);

/* Returns a double for each process: its first call, or the median of its rounds. */
GArray *ratio_samples(const Result *cell, Mode mode);

/* Returns the interval of a cell's own median. */
Interval ratio_time_interval(const Result *cell, Mode mode);
