/* autosize.h: `--size auto`, the size at which ten serial rounds take 2 to 10 seconds. */
#pragma once

#include "harness/plan/plan.h"
#include "results/record/results.h"

/*
 * Under that flag, adds such a case for each workload. Where memory or `require` allows none, it
 * takes the nearest and warns. A workload that `earlier`, unless NULL, has a cell of keeps that
 * size.
 */
bool autosize_add_cases(Plan *plan, const Results *earlier, GError **error);
