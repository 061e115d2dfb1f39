/* Draws time against size, with the crossings that a sweep found. */
#include "plots/kinds/stops.h"
#include "results/grid/breakeven.h"
#include "results/text/table.h"

#include <math.h>

static bool varies(const GPtrArray *rows, const char *name)
{
    const GridRow *first = rows->pdata[0];

    for (guint r = 1; r < rows->len; r++) {
        if (json_number_at(((const GridRow *)rows->pdata[r])->values, name) !=
            json_number_at(first->values, name)) {
            return true;
        }
    }
    return false;
}

/* What a sweep says that it swept, or else the first scalar that varies, or NULL. */
static const char *find_param(const GPtrArray *rows, const GPtrArray *breakevens)
{
    const char *name = NULL;
    json_t *value = NULL;

    if (breakevens != NULL) {
        return ((const Breakeven *)breakevens->pdata[breakevens->len - 1])->param;
    }
    json_object_foreach ((json_t *)((const GridRow *)rows->pdata[0])->values, name, value) {
        if (varies(rows, name)) {
            return name;
        }
    }
    return NULL;
}

static void add_breakeven(CurvePanel *panel, const Look *look, const Breakeven *breakeven,
                          Mode mode)
{
    const json_t *crossings = json_object_get(breakeven->lines[mode], "crossings");
    g_autofree char *verdict = breakeven_text(breakeven, mode);
    guint series = look_series(look, breakeven->variant);

    curve_panel_note(panel, "%s vs %s: %s", look_label(look, breakeven->variant),
                     look_label(look, breakeven->baseline), verdict);
    for (size_t i = 0; i < json_array_size(crossings); i++) {
        const json_t *crossing = json_array_get(crossings, i);
        Event event = { EVENT_CROSSING,
                        series,
                        json_number_at(crossing, "n"),
                        json_number_in(crossing, "n_range", 0),
                        json_number_in(crossing, "n_range", 1),
                        0,
                        NULL };

        if (event.low > 0 && event.x > 0 && event.high > 0) {
            curve_panel_event(panel, event);
        }
    }
}

static void add_size_panel(CurveChart *chart, const Grid *grid, const Look *look,
                           const GPtrArray *rows, const GPtrArray *breakevens, Mode mode)
{
    const GridRow *first = rows->pdata[0];
    const char *param = find_param(rows, breakevens);
    g_autofree double *xs = g_new(double, rows->len);

    if (param == NULL) {
        return;
    }
    for (guint r = 0; r < rows->len; r++) {
        xs[r] = json_number_at(((const GridRow *)rows->pdata[r])->values, param);
    }
    CurvePanel *panel = curve_chart_panel(chart, first->workload, param, axis_new(UNIT_COUNT, true),
                                          axis_new(UNIT_NS, true));
    if (*first->where != '\0') {
        curve_panel_note(panel, "%s", first->where);
    }
    for (guint i = 0; breakevens != NULL && i < breakevens->len; i++) {
        add_breakeven(panel, look, breakevens->pdata[i], mode);
    }
    stops_add_variants(chart, panel, grid, look, rows, xs, mode, NULL);
    if (breakevens != NULL) {
        g_autofree char *axis = breakeven_axis(breakevens->pdata[breakevens->len - 1]);

        panel->x_title = curve_chart_text(chart, "%s", axis);
    }
}

/* Gathers the rows that share a panel. */
static Groups *group_rows(CurveChart *chart, const Grid *grid)
{
    Groups *panels = groups_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        groups_add(panels, curve_chart_text(chart, "%s\n%s", row->workload, row->origin->place),
                   row);
    }
    return panels;
}

static GPtrArray *draw_sizes(const Grid *grid, const Look *look, Mode mode, GError **error)
{
    g_autoptr(CurveChart) chart =
        curve_chart_new(mode == MODE_WARM ? "time of a warm call" : "time of the first call");
    g_autoptr(GArray) breakevens = breakevens_find(grid);
    g_autoptr(Groups) verdicts = groups_new();
    g_autoptr(Groups) panels = group_rows(chart, grid);

    for (guint i = 0; i < breakevens->len; i++) {
        const Breakeven *breakeven = &g_array_index(breakevens, Breakeven, i);

        groups_add(verdicts,
                   curve_chart_text(chart, "%s\n%s", breakeven->workload, breakeven->origin->place),
                   breakeven);
    }
    bool has_timings = grid_has_timings(grid);
    for (guint i = 0; has_timings && i < panels->lists->len; i++) {
        const GPtrArray *rows = panels->lists->pdata[i];
        const GridRow *row = rows->pdata[0];

        add_size_panel(chart, grid, look, rows,
                       groups_find(verdicts, curve_chart_text(chart, "%s\n%s", row->workload,
                                                              row->origin->place)),
                       mode);
    }
    g_string_printf(chart->caption, "Whiskers are intervals of the median.%s %s",
                    breakevens->len > 0 ? " A dashed line is a crossing, and its band the range."
                                        : "",
                    mode == MODE_FIRST ? grid_describe_caches(grid) : "");
    return stops_finish(chart, grid, look, "a workload timed at several sizes, as by 'sweep'",
                        error);
}

GPtrArray *draw_size(const Grid *grid, const Look *look, GError **error)
{
    return draw_sizes(grid, look, MODE_WARM, error);
}

GPtrArray *draw_size_first(const Grid *grid, const Look *look, GError **error)
{
    return draw_sizes(grid, look, MODE_FIRST, error);
}

/* A variant that has no device has one curve. */
static void add_calls(CurveChart *chart, CurvePanel *panel, const Grid *grid, const Look *look,
                      const GPtrArray *rows)
{
    static const char *const names[] = { "later calls", "first call",
                                         "first after a change of size" };

    for (guint v = 0; v < grid->variants->len; v++) {
        const char *variant = grid->variants->pdata[v];
        const char *label = look_label(look, variant);
        g_autoptr(GArray) stops = g_array_new(FALSE, FALSE, sizeof(Stop));
        Mode last = MODE_WARM;

        for (guint r = 0; r < rows->len; r++) {
            const GridRow *row = rows->pdata[r];
            Stop stop = { json_number_at(row->values, panel->x_title), grid_cell(row, variant) };

            g_array_append_val(stops, stop);
            if (stop.cell != NULL && stop.cell->counters[COUNTER_LAUNCHES] > 0) {
                last = MAX(last, isnan(stop.cell->resized_ns) ? MODE_FIRST : MODE_RESIZED);
            }
        }
        for (Mode mode = 0; mode <= last; mode++) {
            const char *key = mode == MODE_WARM
                                  ? variant
                                  : curve_chart_text(chart, "%s\n%s", variant, names[mode]);

            stops_add(chart, panel, look_series(look, key),
                      last > MODE_WARM ? curve_chart_text(chart, "%s: %s", label, names[mode])
                                       : label,
                      stops, mode, NULL);
        }
    }
}

GPtrArray *draw_size_calls(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(CurveChart) chart = curve_chart_new("time of a call");
    g_autoptr(Groups) panels = group_rows(chart, grid);
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    bool has_resized = false;

    for (guint i = 0; i < cells->len; i++) {
        has_resized |= !isnan(result_time_ns(cells->pdata[i], MODE_RESIZED));
    }
    for (guint i = 0; has_resized && i < panels->lists->len; i++) {
        const GPtrArray *rows = panels->lists->pdata[i];
        const char *param = find_param(rows, NULL);

        if (param != NULL) {
            add_calls(chart,
                      curve_chart_panel(chart, ((const GridRow *)rows->pdata[0])->workload, param,
                                        axis_new(UNIT_COUNT, true), axis_new(UNIT_NS, true)),
                      grid, look, rows);
        }
    }
    g_string_printf(chart->caption, "Whiskers are intervals of the median. %s",
                    grid_describe_caches(grid));
    return stops_finish(chart, grid, look, "a workload timed at several sizes, with --resized",
                        error);
}
