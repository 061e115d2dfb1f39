/* autosize.h: `--size auto`, the size at which ten serial rounds take 2 to 10 seconds. */
#pragma once

#include "harness/plan.h"

/*
 * Returns that size. Where memory or `require` allows none, it returns the nearest and sets
 * `warning`. The caller frees both with g_free().
 */
Size *autosize_find(const Plan *plan, const Subject *subject, char **warning, GError **error);
