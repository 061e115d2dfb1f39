/* grid.h: cells arranged by case and variant, as tables and figures show them. */
#pragma once

#include "results/store.h"

/* One workload at one size. */
typedef struct {
    const char *workload;
    char *size;
    GHashTable *cells; /* const Result by variant */
} GridRow;

/* It borrows from the Results that it was made from. */
typedef struct {
    GPtrArray *rows;     /* of GridRow, in the order measured */
    GPtrArray *variants; /* their labels, in the order given to the run */
    char *conditions;    /* the device, its kind, the memory mode and the threads */
    unsigned n_replaced; /* cells hidden by a later measurement of the same cell */
} Grid;

typedef struct {
    double mean;         /* geometric; NAN if no row counts */
    double without_best; /* NAN for fewer than two rows */
    const char *best;    /* the workload with the greatest speedup */
    unsigned n_rows;
} Mean;

/* The caller frees the result with grid_free(). */
Grid *grid_new(const Results *results);

void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Returns NULL if the cell was not measured. */
const Result *grid_cell(const GridRow *row, const char *variant);

/* Returns NAN if the cell has no timing. */
double grid_time_ns(const GridRow *row, const char *variant);

/* Counts the rows in which `variant` has a timing. */
unsigned grid_coverage(const Grid *grid, const char *variant);

/*
 * Averages the speedup over the common set: the rows timed by every variant that has any timing.
 * No variant can then gain by refusing its worst workloads.
 */
Mean grid_mean_speedup(const Grid *grid, const char *variant, const char *baseline);
