/* dry_run.h: `--dry-run`, which lists a plan's cells and estimates how long they would take. */
#pragma once

#include "harness/plan/plan.h"

/* It builds no variant and records nothing. The caller frees the text with g_free(). */
char *dry_run_describe(const Plan *plan);
