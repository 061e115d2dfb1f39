/* summary.h: short tables of a grid that has one set of conditions, as papers show them. */
#pragma once

#include "results/base/columns.h"
#include "results/grid/grid.h"

typedef struct {
    const char *name;
    const char *caption;
    Columns *(*make)(const Grid *grid, const char *baseline);
} Summary;

/* Ends with a NULL name. */
extern const Summary summaries[];

/* Cases by variants. Its last row is the geometric mean, if there are means. */
Columns *summary_of_times(const Grid *grid, const char *baseline);
bool summary_has_means(const Grid *grid, const char *baseline);

/* Gives the variants of any of these tables the `names` that they have there. Accepts NULL. */
void summary_rename_variants(Columns *columns, GHashTable *names);
