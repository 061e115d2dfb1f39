/* table_sweep.h: a sweep as tables. The caller frees what each function returns. */
#pragma once

#include "results/base/columns.h"
#include "results/grid/breakeven.h"

/* A row for each of the Breakevens: the verdicts and the fitted costs. */
Columns *table_of_breakevens(const GArray *breakevens);

/* A row for each size, for those `count` Breakevens, which share a workload and a baseline. */
Columns *table_of_sizes(const Breakeven *breakevens, guint count);

/* Counts the Breakevens from `first` on that belong in one such table. */
guint table_count_siblings(const GArray *breakevens, guint first);

/* Returns a line for each thing that the verdicts leave out: other crossings, limits, obstacles. */
GPtrArray *table_breakeven_notes(const GArray *breakevens);

/* All of those, for a terminal. */
char *table_of_sweep(const Grid *grid);
