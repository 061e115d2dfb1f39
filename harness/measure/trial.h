/* trial.h: quick, unrecorded timings, which choose sizes and estimate a run. */
#pragma once

#include "harness/plan/plan.h"

/* Returns the time of a warm call by `build`, or by the reference if that is NULL; NAN if it fails.
 */
double trial_call_ns(const Plan *plan, const Subject *subject, const Size *size,
                     const Build *build);

/* Estimates the reference's call at `size`, by timing it at smaller ones. NAN if it cannot. */
double trial_extrapolate_ns(const Plan *plan, const Subject *subject, const Size *size);
