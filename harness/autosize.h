/* autosize.h: `--size auto`, the size at which ten serial rounds take 2 to 10 seconds. */
#pragma once

#include "harness/plan.h"

/*
 * Under that flag, adds such a case for each workload. Where memory or `require` allows none, it
 * takes the nearest and warns.
 */
bool autosize_add_cases(Plan *plan, GError **error);
