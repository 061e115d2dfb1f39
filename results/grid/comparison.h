/* comparison.h: two sets of cells side by side, as text. The caller frees it with g_free(). */
#pragma once

#include "results/grid/grid.h"

/* Matches cells by workload, variant and size. `warnings` gets, and owns, the reasons to doubt it.
 */
char *comparison_of_folders(const Grid *before, const Grid *after, GPtrArray *warnings);

/* Matches the cells of each row. */
char *comparison_of_variants(const Grid *grid, const char *before, const char *after);
