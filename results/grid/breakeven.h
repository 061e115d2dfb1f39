/* breakeven.h: the lines that sum a sweep up. docs/results.md describes each field. */
#pragma once

#include "results/grid/grid.h"
#include "results/stats/curve.h"

#define TYPE_BREAKEVEN "breakeven"

/* A type of its own, because a "breakeven" line without an `n` says "never". */
#define TYPE_NO_BREAKEVEN "no_breakeven"

/*
 * Returns the lines for a curve of at least one point: one for each Mode, or one that says why
 * there is no answer. `param` names what was swept, and `limit`, unless NULL, why the sweep ended
 * early.
 */
json_t *breakeven_describe(const Curve *curve, const char *param, const char *limit);

/* The last that a folder says about one variant against one baseline, on one workload. */
typedef struct {
    const Origin *origin;
    const char *workload;
    const char *variant;
    const char *baseline;
    const char *param;
    const json_t *lines[N_MODES]; /* NULL where there is no answer */
    const char *obstacle;         /* why there is none, or NULL */
} Breakeven;

/* Returns the Breakevens of the grid's workloads, variants and conditions. */
GArray *breakevens_find(const Grid *grid);

/* Returns, say, "from n=144 (121 to 169)" or "never up to n=1024". The caller frees it. */
char *breakeven_text(const Breakeven *breakeven, Mode mode);

/* Returns all that was swept, as in "rows = columns". The caller frees it. */
char *breakeven_axis(const Breakeven *breakeven);
