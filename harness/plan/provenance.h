/* provenance.h: the line that opens a run's results, and says where they came from. */
#pragma once

#include "harness/plan/plan.h"

json_t *provenance_describe(const Plan *plan);
