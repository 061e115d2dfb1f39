/* The figures that follow a workload along an axis: its size, the threads, or a variant's option.
 */
#include "plots/curves.h"
#include "plots/kinds.h"
#include "results/breakeven.h"

#include <math.h>
#include <string.h>

/* One cell at its place on the axis. */
typedef struct {
    double x;
    const Result *cell;
} Stop;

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

/* Draws times or, with a `unit` to divide, speedups. Cells without one are marked and listed. */
static void add_stops(CurveChart *chart, CurvePanel *panel, guint series, const char *name,
                      GArray *stops, Mode mode, const Result *unit)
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

/* `xs` holds a place for each of `rows`. */
static void add_variants(CurveChart *chart, CurvePanel *panel, const Grid *grid, const Look *look,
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
            add_stops(chart, panel, v, look_label(look, grid->variants->pdata[v]), stops, mode,
                      unit);
        }
    }
}

static GPtrArray *finish(CurveChart *chart, const Grid *grid, const Look *look, const char *need,
                         GError **error)
{
    if (chart->panels->len == 0) {
        plots_fail(error, "it needs %s", need);
        return NULL;
    }
    caption_append_conditions(chart->caption, grid);
    return curve_chart_draw(chart, look->width_pt);
}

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

static void add_breakeven(CurvePanel *panel, const Grid *grid, const Look *look,
                          const Breakeven *breakeven, Mode mode)
{
    const json_t *crossings = json_object_get(breakeven->lines[mode], "crossings");
    g_autofree char *verdict = breakeven_text(breakeven, mode);
    guint series = 0;

    g_ptr_array_find_with_equal_func(grid->variants, breakeven->variant, g_str_equal, &series);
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
        add_breakeven(panel, grid, look, breakevens->pdata[i], mode);
    }
    add_variants(chart, panel, grid, look, rows, xs, mode, NULL);
    if (breakevens != NULL) {
        g_autofree char *axis = breakeven_axis(breakevens->pdata[breakevens->len - 1]);

        panel->x_title = curve_chart_text(chart, "%s", axis);
    }
}

static GPtrArray *draw_sizes(const Grid *grid, const Look *look, Mode mode, GError **error)
{
    g_autoptr(CurveChart) chart =
        curve_chart_new(mode == MODE_WARM ? "time of a warm call" : "time of the first call");
    g_autoptr(GArray) breakevens = breakevens_find(grid);
    g_autoptr(Groups) verdicts = groups_new();
    g_autoptr(Groups) panels = groups_new();

    for (guint i = 0; i < breakevens->len; i++) {
        const Breakeven *breakeven = &g_array_index(breakevens, Breakeven, i);

        groups_add(verdicts,
                   curve_chart_text(chart, "%s\n%s", breakeven->workload, breakeven->origin->place),
                   breakeven);
    }
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        groups_add(panels, curve_chart_text(chart, "%s\n%s", row->workload, row->origin->place),
                   row);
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
    return finish(chart, grid, look, "a workload timed at several sizes, as by 'sweep'", error);
}

GPtrArray *draw_size(const Grid *grid, const Look *look, GError **error)
{
    return draw_sizes(grid, look, MODE_WARM, error);
}

GPtrArray *draw_size_first(const Grid *grid, const Look *look, GError **error)
{
    return draw_sizes(grid, look, MODE_FIRST, error);
}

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
    add_variants(chart, panel, grid, look, rows, xs, MODE_WARM, unit);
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
    return finish(chart, grid, look, "several thread counts, as from 'run --threads 1,2,4'", error);
}

/* Returns the number that `variant` sets `key` to, or NAN; `rest` gets the label without that. */
static double take_option(const char *variant, const char *key, GString *rest)
{
    g_auto(GStrv) parts = g_strsplit(variant, ":", -1);
    double value = NAN;

    g_string_truncate(rest, 0);
    for (char **part = parts; *part != NULL; part++) {
        char *end = NULL;
        bool is_key = part != parts && g_str_has_prefix(*part, key) && (*part)[strlen(key)] == '=';
        double number = is_key ? g_ascii_strtod(*part + strlen(key) + 1, &end) : NAN;

        if (isfinite(number) && *end == '\0' && end[-1] != '=') {
            value = number;
        } else {
            g_string_append_printf(rest, "%s%s", part != parts ? ":" : "", *part);
        }
    }
    return value;
}

/* Gathers the variants that differ only in `key`. Returns NULL unless some do. */
static Groups *find_families(const Grid *grid, const char *key)
{
    g_autoptr(Groups) families = groups_new();
    g_autoptr(GString) rest = g_string_new(NULL);
    guint n_members = 0;

    for (guint v = 0; v < grid->variants->len; v++) {
        if (!isnan(take_option(grid->variants->pdata[v], key, rest))) {
            groups_add(families, rest->str, grid->variants->pdata[v]);
            n_members++;
        }
    }
    return n_members > families->lists->len ? g_steal_pointer(&families) : NULL;
}

static void add_option_panel(CurveChart *chart, const Look *look, const GridRow *row,
                             const char *key, const Groups *families)
{
    CurvePanel *panel = curve_chart_panel(chart, row->workload, key, axis_new(UNIT_COUNT, true),
                                          axis_new(UNIT_NS, true));
    g_autoptr(GString) rest = g_string_new(NULL);

    curve_panel_note(panel, "%s", *row->qualifier != '\0' ? row->qualifier : row->size);
    for (guint f = 0; f < families->lists->len; f++) {
        const GPtrArray *members = families->lists->pdata[f];
        g_autoptr(GArray) stops = g_array_new(FALSE, FALSE, sizeof(Stop));

        for (guint i = 0; i < members->len; i++) {
            Stop stop = { take_option(members->pdata[i], key, rest),
                          grid_cell(row, members->pdata[i]) };

            panel->x.is_log &= stop.x > 0;
            g_array_append_val(stops, stop);
        }
        add_stops(chart, panel, f, curve_chart_text(chart, "%s", look_label(look, rest->str)),
                  stops, MODE_WARM, NULL);
    }
    panel->x.has_binary_tics = panel->x.is_log;
    if (!panel->x.is_log) {
        axis_include(&panel->x, 0);
    }
    for (int end = 0; end < 2 && !isnan(grid_time_ns(row, look->baseline)); end++) {
        if (end == 0) {
            curve_panel_trace(panel, SERIES_GUIDE, look_label(look, look->baseline));
        }
        curve_panel_add(panel, (Dot){ end == 0 ? panel->x.low : panel->x.high,
                                      grid_time_ns(row, look->baseline), NAN, NAN });
    }
}

/* The axis is the first option that has several numbers. */
GPtrArray *draw_option(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(CurveChart) chart = curve_chart_new("time of a warm call");

    for (guint v = 0; v < grid->variants->len && chart->panels->len == 0 && grid_has_timings(grid);
         v++) {
        const char *setting = strchr(grid->variants->pdata[v], ':');

        for (; setting != NULL && chart->panels->len == 0; setting = strchr(setting + 1, ':')) {
            const char *key =
                curve_chart_text(chart, "%.*s", (int)strcspn(setting + 1, "=:"), setting + 1);
            g_autoptr(Groups) families = find_families(grid, key);

            for (guint r = 0; families != NULL && r < grid->rows->len; r++) {
                add_option_panel(chart, look, grid->rows->pdata[r], key, families);
            }
        }
    }
    g_string_assign(chart->caption, "Whiskers are intervals of the median.");
    return finish(chart, grid, look,
                  "several numbers for an option, as from '--variant mine:tile=[16,32,64]'", error);
}
