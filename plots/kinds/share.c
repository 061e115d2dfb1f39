/* Draws, step by step, the part of each split loop that devices ran. */
#include "plots/kinds/stops.h"

#include <math.h>

static void add_trace(CurvePanel *panel, guint series, const char *name, const json_t *loop)
{
    const json_t *shares = json_object_get(loop, "offloaded");

    curve_panel_trace(panel, series, name);
    for (size_t i = 0; i < json_array_size(shares); i++) {
        curve_panel_add(panel,
                        (Dot){ 1 + (double)i * json_number_at(loop, "every"),
                               100 * json_number_value(json_array_get(shares, i)), NAN, NAN });
    }
}

static CurvePanel *add_panel(CurveChart *chart, const GridRow *row, const char *loop)
{
    Axis y = axis_new(UNIT_PERCENT, false);

    axis_include(&y, 0);
    axis_include(&y, 100);
    CurvePanel *panel =
        curve_chart_panel(chart, row->workload, "step", axis_new(UNIT_COUNT, false), y);

    curve_panel_note(panel, "%s", loop);
    curve_panel_note(panel, "%s%s%s", row->size, *row->where != '\0' ? ", " : "", row->where);
    return panel;
}

static void add_row(CurveChart *chart, const Grid *grid, const Look *look, const GridRow *row)
{
    g_autoptr(GHashTable) panels = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint v = 0; v < grid->variants->len; v++) {
        const Result *cell = grid_cell(row, grid->variants->pdata[v]);

        for (size_t i = 0; cell != NULL && i < json_array_size(cell->shares); i++) {
            const json_t *loop = json_array_get(cell->shares, i);
            const char *place = json_text_at(loop, "loop");

            if (!g_hash_table_contains(panels, place)) {
                g_hash_table_insert(panels, (char *)place, add_panel(chart, row, place));
            }
            curve_chart_name(chart, look_series(look, cell->variant),
                             look_label(look, cell->variant));
            add_trace(g_hash_table_lookup(panels, place), look_series(look, cell->variant),
                      look_label(look, cell->variant), loop);
        }
    }
}

static void append_failures(GString *caption, const Grid *grid, const Look *look)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    const Result *first = NULL;
    guint count = 0;

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        if (status_is_failure(cell->status) && count++ == 0) {
            first = cell;
        }
    }
    if (first != NULL) {
        g_string_append_printf(caption, "\nFailed cells have no curve: %s is %s on %s",
                               look_label(look, first->variant), status_name(first->status),
                               first->workload);
        g_string_append_printf(caption, count > 1 ? ", and %u more." : ".", count - 1);
    }
}

GPtrArray *draw_share(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(CurveChart) chart = curve_chart_new("offloaded");

    for (guint r = 0; r < grid->rows->len; r++) {
        add_row(chart, grid, look, grid->rows->pdata[r]);
    }
    g_string_assign(chart->caption,
                    "The share of each step's iterations that devices ran, in the last call.");
    append_failures(chart->caption, grid, look);
    return stops_finish(chart, grid, look, "a variant with target=split", error);
}
