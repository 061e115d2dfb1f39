/* stops.h: what the figures share that follow a workload along an axis. */
#pragma once

#include "plots/chart/curves.h"
#include "plots/kinds/kinds.h"

/* One cell, which may be NULL, at its place on the axis. */
typedef struct {
    double x;
    const Result *cell;
} Stop;

/* Draws times or, with a `unit` to divide, speedups. Cells without one are marked and listed. */
void stops_add(CurveChart *chart, CurvePanel *panel, guint series, const char *name, GArray *stops,
               Mode mode, const Result *unit);

/* Does that for each variant. `xs` holds a place for each of `rows`. */
void stops_add_variants(CurveChart *chart, CurvePanel *panel, const Grid *grid, const Look *look,
                        const GPtrArray *rows, const double *xs, Mode mode, const Result *unit);

/* Returns the pages or, if there is no panel, fails with what the figure would `need`. */
GPtrArray *stops_finish(CurveChart *chart, const Grid *grid, const Look *look, const char *need,
                        GError **error);
