/* campaign.h: measures all cells of a plan. */
#pragma once

#include "harness/plan.h"
#include "results/store.h"

/*
 * Appends the run's line, and each cell as soon as it ends, to both `store` and `results`. An
 * interrupt ends it early, but only a failure to write is an error.
 */
bool campaign_run(const Plan *plan, const char *command, Store *store, Results *results,
                  GError **error);
