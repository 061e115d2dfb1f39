/* Turns cells along an axis into the traces of a panel. */
#include "plots/kinds/stops.h"

#include "results/stats/ratio.h"

#include <math.h>

static int compare_stops(const void *a, const void *b)
{
    return (((const Stop *)a)->x > ((const Stop *)b)->x) -
           (((const Stop *)a)->x < ((const Stop *)b)->x);
}

static Dot time_dot(double x, const Result *cell, Mode mode)
{
    Dot dot = { x, result_time_ns(cell, mode), NAN, NAN };

    if (!isnan(dot.y)) {
        Interval interval = ratio_time_interval(cell, mode);

        dot.low = interval.low;
        dot.high = interval.high;
    }
    return dot;
}

void stops_add(CurveChart *chart, CurvePanel *panel, guint series, const char *name, GArray *stops,
               Mode mode, const Result *unit)
{
    g_autoptr(Groups) missing = groups_new();

    g_array_sort(stops, compare_stops);
    curve_chart_name(chart, series, name);
    curve_panel_trace(panel, series, name);
    for (guint i = 0; i < stops->len; i++) {
        const Stop *stop = &g_array_index(stops, Stop, i);
        Ratio speedup = ratio_of(unit, stop->cell, mode);

        curve_panel_add(panel, unit != NULL
                                   ? (Dot){ stop->x, speedup.value, speedup.low, speedup.high }
                                   : time_dot(stop->x, stop->cell, mode));
        if (stop->cell != NULL && cell_mark(stop->cell) != NULL) {
            groups_add(missing, cell_mark(stop->cell), stop);
        }
        if (stop->cell != NULL && status_is_failure(stop->cell->status)) {
            curve_panel_event(panel, (Event){ .kind = EVENT_FAILURE, .x = stop->x });
        }
    }
    for (guint i = 0; i < missing->lists->len; i++) {
        const GPtrArray *alike = missing->lists->pdata[i];
        const Stop *first = alike->pdata[0];

        curve_panel_note(
            panel, "%s: %s at %s=%g%s", name, cell_mark(first->cell), panel->x_title, first->x,
            alike->len > 1 ? curve_chart_text(chart, " and %u more", alike->len - 1) : "");
    }
}

void stops_add_variants(CurveChart *chart, CurvePanel *panel, const Grid *grid, const Look *look,
                        const GPtrArray *rows, const double *xs, Mode mode, const Result *unit)
{
    for (guint v = 0; v < grid->variants->len; v++) {
        g_autoptr(GArray) stops = g_array_new(FALSE, FALSE, sizeof(Stop));

        for (guint r = 0; r < rows->len; r++) {
            Stop stop = { xs[r], grid_cell(rows->pdata[r], grid->variants->pdata[v]) };

            if (stop.cell != NULL) {
                g_array_append_val(stops, stop);
            }
        }
        if (stops->len > 0) {
            stops_add(chart, panel, look_series(look, grid->variants->pdata[v]),
                      look_label(look, grid->variants->pdata[v]), stops, mode, unit);
        }
    }
}

GPtrArray *stops_finish(CurveChart *chart, const Grid *grid, const Look *look, const char *need,
                        GError **error)
{
    if (chart->panels->len == 0) {
        plots_fail(error, "it needs %s", need);
        return NULL;
    }
    caption_append_conditions(chart->caption, grid);
    return curve_chart_draw(chart, look->width_pt);
}
