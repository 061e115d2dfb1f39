/* summary.h: a gate's outcome, for a terminal, a pull request and a test report. */
#pragma once

#include "results/gate/verdict.h"

/* The gate's own line, and a list of its cells' lines. */
typedef struct {
    const json_t *gate;
    const json_t *cells;
    const char *conditions;
} GateSummary;

/* The caller frees each with g_free(). */
char *gate_text(const GateSummary *summary);
char *gate_markdown(const GateSummary *summary);
char *gate_junit(const GateSummary *summary, bool fails_undecided);
