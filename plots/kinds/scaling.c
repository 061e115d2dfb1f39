/* Draws speedup against the number of threads. */
#include "plots/kinds/stops.h"

#include <math.h>
#include <string.h>

static void add_scaling_panel(CurveChart *chart, const Grid *grid, const Look *look,
                              const GPtrArray *rows)
{
    g_autofree double *xs = g_new(double, rows->len);
    Axis x = axis_new(UNIT_COUNT, true);
    guint fewest = 0;

    for (guint r = 0; r < rows->len; r++) {
        xs[r] = json_number_at(((const GridRow *)rows->pdata[r])->origin->run, "threads");
        fewest = xs[r] < xs[fewest] ? r : fewest;
        axis_include(&x, xs[r]);
    }
    const GridRow *row = rows->pdata[fewest];
    const Result *unit = grid_cell(row, look->baseline);
    x.has_binary_tics = true;
    CurvePanel *panel =
        curve_chart_panel(chart, row->workload, "threads", x, axis_new(UNIT_NONE, true));

    curve_panel_note(panel, "%s", row->size);
    for (Facet facet = 0; facet < FACET_THREADS; facet++) {
        if (strstr(row->where, row->origin->facets[facet]) != NULL) {
            curve_panel_note(panel, "%s", row->origin->facets[facet]);
        }
    }
    if (cell_mark(unit) != NULL) {
        curve_panel_note(panel, "%s: %s", look_label(look, look->baseline), cell_mark(unit));
        return;
    }
    curve_panel_trace(panel, SERIES_GUIDE, "linear");
    curve_panel_add(panel, (Dot){ x.low, 1, NAN, NAN });
    curve_panel_add(panel, (Dot){ x.high, x.high / x.low, NAN, NAN });
    stops_add_variants(chart, panel, grid, look, rows, xs, MODE_WARM, unit);
}

GPtrArray *draw_scaling(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(CurveChart) chart = curve_chart_new("speedup (\xc3\x97)");
    g_autoptr(Groups) panels = groups_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];
        const char *const *facets = row->origin->facets;
        g_autofree char *key = g_strjoin("\n", row->workload, row->size, facets[FACET_MACHINE],
                                         facets[FACET_DEVICE], facets[FACET_MEMORY], NULL);

        groups_add(panels, key, row);
    }
    for (guint i = 0; i < panels->lists->len; i++) {
        if (((const GPtrArray *)panels->lists->pdata[i])->len > 1) {
            add_scaling_panel(chart, grid, look, panels->lists->pdata[i]);
        }
    }
    if (chart->panels->len > 0 && !check_baseline(grid, look->baseline, error)) {
        return NULL;
    }
    g_string_printf(chart->caption, "Speedup is over %s on the fewest threads. %s",
                    look_label(look, look->baseline), caption_of_ratios(grid));
    return stops_finish(chart, grid, look, "several thread counts, as from 'run --threads 1,2,4'",
                        error);
}
