/* kinds.h: the kinds of figure. `plot`, its help and the report all read this one table. */
#pragma once

#include "plots/chart/look.h"
#include "results/grid/grid.h"

/* Returns the pages. It fails, saying what to measure, if the grid has nothing of that kind. */
typedef GPtrArray *(*DrawKind)(const Grid *grid, const Look *look, GError **error);

typedef struct {
    const char *name;
    const char *summary;
    DrawKind draw;
    enum {
        FOR_RUNS,   /* not drawn for a sweep alone, unless asked for */
        FOR_SWEEPS, /* of a folder that has both, it shows the sweeps */
        FOR_BOTH,
    } use;
} Kind;

/* Ends with a NULL name. */
extern const Kind kinds[];

/* The result borrows them. */
GPtrArray *kind_names(void);

/* Whether the kind is worth trying when nobody asked for it by name. */
bool kind_suits(const Kind *kind, const Grid *grid);

/* Draws it from those of the grid's cells that it is for. */
GPtrArray *kind_draw(const Kind *kind, const Grid *grid, const Look *look, GError **error);

/* The rest is for the kinds themselves. */
GPtrArray *draw_normalised(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_speedup(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_overhead(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_phases(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_first(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_bytes(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_launches(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_size(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_size_first(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_size_calls(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_share(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_scaling(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_option(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_roofline(const Grid *grid, const Look *look, GError **error);
GPtrArray *draw_status(const Grid *grid, const Look *look, GError **error);

/* Returns why a cell, which may be NULL, has no timing; or NULL if it has one. */
const char *cell_mark(const Result *cell);

/* Returns a sentence on what the whiskers of ratios are. */
const char *caption_of_ratios(const Grid *grid);

/* Appends a line for each of the grid's conditions. */
void caption_append_conditions(GString *caption, const Grid *grid);

/* Fails unless the baseline has a timing. */
bool check_baseline(const Grid *grid, const char *baseline, GError **error);
