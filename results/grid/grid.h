/* grid.h: cells arranged by case and variant, as tables and figures show them. */
#pragma once

#include "results/base/groups.h"
#include "results/record/results.h"

/* One workload at one size, in one place. Ratios are formed only within a row. */
typedef struct {
    const char *workload;
    char *size;
    const json_t *values; /* the size, by name */
    const Origin *origin;
    char *qualifier;   /* what tells it from the workload's other rows; "" if there are none */
    char *where;       /* the same, without the size */
    GHashTable *cells; /* const Result by variant, selected or not */
    bool is_common;    /* every selected variant that has any timing has one here */
} GridRow;

/* A sweep's many sizes would swamp a mean, so they are kept apart from other runs. */
typedef enum { PART_ALL, PART_RUNS, PART_SWEEPS } Part;

/* Which cells to show, and in what order. A member that is NULL or 0 stands for all. */
typedef struct {
    const GPtrArray *workloads;
    const GPtrArray *variants;
    const char *conditions; /* an Origin's */
    Part part;
} Selection;

/* It borrows from the Results and the Selection that it was made from. */
typedef struct {
    const Results *results;
    Selection selection;
    GPtrArray *rows;       /* of GridRow, in the order measured */
    GPtrArray *variants;   /* their labels, in the order given to the run */
    GPtrArray *conditions; /* the distinct ones among the rows' origins */
    GPtrArray
        *other_devices; /* a line for each that is not OpenCL's, and so not in the conditions */
    unsigned n_common;
    unsigned n_replaced; /* cells hidden by a later measurement of the same cell */
} Grid;

typedef struct {
    double mean;         /* geometric; NAN if no row counts */
    double without_best; /* NAN for fewer than two rows */
    unsigned count;      /* of the rows that it covers */
    const char *best;    /* the workload with the greatest speedup */
} Mean;

/* The caller frees each result with grid_free(). */
Grid *grid_new(const Results *results);
Grid *grid_select(const Results *results, Selection selection);

void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Appends its `other_devices`, each after a line break. */
void grid_append_other_devices(const Grid *grid, GString *out);

/* Returns one of its `conditions`, without a device that no selected cell used. The caller frees
 * it. */
char *grid_describe_conditions(const Grid *grid, const char *conditions);

/* Returns a Grid for each of the conditions. Means are taken within those. */
GPtrArray *grid_split(const Grid *grid);

bool grid_has_part(const Grid *grid, Part part);

/* Returns a new grid of that part alone or, if there is none of it, of everything. */
Grid *grid_prefer(const Grid *grid, Part part);

/* Returns a sentence on the state in which first calls found the program caches. */
const char *grid_describe_caches(const Grid *grid);

/* Gathers the rows under their workloads' names. */
Groups *grid_by_workload(const Grid *grid);

/* Returns the names of the workloads, in order. */
GPtrArray *grid_workloads(const Grid *grid);

/* Returns the selected cells, row by row. */
GPtrArray *grid_cells(const Grid *grid);

/* Returns NULL if the cell was not measured. */
const Result *grid_cell(const GridRow *row, const char *variant);

/* Returns NAN if the cell has no timing. */
double grid_time_ns(const GridRow *row, const char *variant);

/* Counts the rows in which `variant` has a timing. */
unsigned grid_coverage(const Grid *grid, const char *variant);

bool grid_has_timings(const Grid *grid);

/* Averages over the common rows, so that no variant can gain by refusing its worst workloads. */
Mean grid_mean_speedup(const Grid *grid, const char *variant, const char *baseline);

/* Counts the rows that means over `baseline` cover. It need not be among the selected variants. */
unsigned grid_count_averaged(const Grid *grid, const char *baseline);

/* qualify.c: the shortest text that tells a row from its like. */

/* Sets the `qualifier` and `where` of GridRows that are all of one workload. */
void qualify_rows(const GPtrArray *rows);

/* Returns, for each of the grid's conditions, what tells it from the others. */
GPtrArray *qualify_conditions(const Grid *grid);
