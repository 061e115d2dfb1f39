/* provenance.h: the line that opens a run's results, and says where they came from. */
#pragma once

#include "harness/plan/plan.h"

json_t *provenance_describe(const Plan *plan);

/* Returns the part of that which needs no plan. */
json_t *provenance_begin(const char *purpose, const Invocation *invocation,
                         const Platform *platform, const char *memory);
