/* table.h: results as text for a terminal. The caller frees each with g_free(). */
#pragma once

#include "results/grid.h"

/* Times and ratios for each cell, the geometric means, and why any cell is not plainly `ok`. */
char *table_of_timings(const Grid *grid);

/* What was compared in each cell and how far off it was, and the same reasons. */
char *table_of_checks(const Grid *grid);
