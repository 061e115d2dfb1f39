/* sweep.h: measures workloads over a range of sizes, and finds where variants beat the baseline. */
#pragma once

#include "harness/measure/campaign.h"

typedef struct {
    gint64 from;
    gint64 to;
    char *param; /* NULL for every free parameter at once */
} SweepRange;

/* Fails if a workload has nothing to sweep, or no valid size in the range. */
bool sweep_check(const Plan *plan, const SweepRange *range, GError **error);

/* Returns the most sizes that one workload will be measured at. */
guint sweep_most_sizes(const Plan *plan, const SweepRange *range);

/* Records the cells, and then the break-evens unless it was interrupted. */
bool sweep_run(Campaign *campaign, const Subject *subject, const SweepRange *range, GError **error);
