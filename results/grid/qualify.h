/* qualify.h: the shortest text that tells a row from its like. */
#pragma once

#include "results/grid/grid.h"

/* Sets the `qualifier` and `where` of GridRows that are all of one workload. */
void qualify_rows(const GPtrArray *rows);

/* Returns, for each of the grid's conditions, what tells it from the others. */
GPtrArray *qualify_conditions(const Grid *grid);
