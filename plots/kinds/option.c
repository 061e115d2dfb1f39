/* Draws time against the value of an option, which it reads from the variants' labels. */
#include "plots/kinds/stops.h"

#include <math.h>
#include <string.h>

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

        if (is_key && isfinite(number) && *end == '\0' && end[-1] != '=') {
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
        stops_add(chart, panel, look_series(look, rest->str),
                  curve_chart_text(chart, "%s", look_label(look, rest->str)), stops, MODE_WARM,
                  NULL);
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
    return stops_finish(chart, grid, look,
                        "several numbers for an option, as from '--variant mine:tile=[16,32,64]'",
                        error);
}
