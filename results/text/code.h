/* code.h: what two variants made of one workload, for people to compare. The caller frees each
 * text. */
#pragma once

#include "results/grid/grid.h"

/* Returns, say, "2 launches, 1.00 MiB up, 4.00 KiB down". */
char *code_describe_traffic(const Result *cell);

/* Returns all the files that were generated for a cell of that results folder, under their names.
 */
char *code_generated(const char *folder, const Result *cell);

/* Sets that of the grid's two variants side by side, once for each workload. */
char *code_side_by_side(const char *folder, const Grid *grid, const char *left, const char *right);
