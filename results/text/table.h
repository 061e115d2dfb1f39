/* table.h: a run's cells as tables. The caller frees what each function returns. */
#pragma once

#include "results/base/columns.h"
#include "results/grid/grid.h"

/* The variant that overheads are over. */
#define NATIVE_VARIANT "opencl"

/* Whether a cell's time over the native kernels' means anything: it uses the device too. */
bool table_has_overhead(const Result *cell);
bool table_has_overhead_anywhere(const Grid *grid, const char *variant);

/* The geometric means over `baseline`, `serial` and `threads`, for a grid of one set of conditions.
 */
Columns *table_of_means(const Grid *grid, const char *baseline);

/* Times and ratios for each cell, the geometric means, and why any cell is not plainly `ok`. */
char *table_of_timings(const Grid *grid, const char *baseline);

/* What was compared in each cell and how far off it was, and the same reasons. */
char *table_of_checks(const Grid *grid);

/* Returns why a cell is not plainly `ok`, on as many lines as that takes, or "". */
char *table_note(const Result *cell);

/* Appends the notes of the cells that `is_wanted` picks; NULL picks all. */
void table_append_notes(GString *out, const Grid *grid, bool (*is_wanted)(Status status));

/* Returns why the checks of those Results are weak: each reason once for a workload, with a cell.
 */
GPtrArray *table_weak_checks(const GPtrArray *cells);

/* Returns NULL unless the machine was busy during some cell. */
char *table_busy_warning(const Grid *grid);
void table_append_busy_warning(GString *out, const Grid *grid);

/* Returns, say, "38 ok, 2 wrong" for those Results. */
char *table_tally(const GPtrArray *cells);
