/* resume.h: `--resume`, which completes a run that was cut short. */
#pragma once

#include "harness/plan/plan.h"
#include "results/record/results.h"

/* Fails if the plan would not measure what `earlier` did: on another machine, or from other
 * sources. */
bool resume_check(Plan *plan, const Results *earlier, GError **error);
