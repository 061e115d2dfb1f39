/*
 * Draws each cell's arithmetic rate against its intensity, under the measured roofs. The bytes are
 * those of the arrays, the least that any variant must move, so a workload's cells stand in a line.
 */
#include "plots/chart/curves.h"
#include "plots/kinds/kinds.h"
#include "results/record/roof.h"

#include <math.h>

#define GIGA 1e9
#define MAX_LISTED 12
#define LEAST_NAME_PT 6

static bool is_on_device(const Result *cell)
{
    return g_strcmp0(cell->target, "cpu") != 0;
}

/* A device's roof bounds its kernels, not the transfers around them. */
static double rate(const Result *cell)
{
    double kernel_ns = cell->phases_ns[PHASE_KERNEL];

    return cell->flops / (is_on_device(cell) && kernel_ns > 0 && !cell->partly_on_host
                              ? kernel_ns
                              : cell->median_ns);
}

static const char *why_absent(const Result *cell)
{
    return cell_mark(cell) != NULL               ? cell_mark(cell)
           : cell->flops / cell->array_bytes > 0 ? NULL
                                                 : "no flops pragma";
}

static void add_roof(CurveChart *chart, CurvePanel *panel, const char *type, double flops_per_s,
                     double bytes_per_s, Axis span)
{
    double ridge = flops_per_s / bytes_per_s;

    if (ridge > 0) {
        curve_panel_trace(panel, SERIES_GUIDE,
                          curve_chart_text(chart, "%s, %.3g", type, flops_per_s / GIGA));
        curve_panel_add(panel, (Dot){ span.low, span.low * bytes_per_s / GIGA, NAN, NAN });
        curve_panel_add(panel, (Dot){ ridge, flops_per_s / GIGA, NAN, NAN });
        curve_panel_add(panel, (Dot){ span.high, flops_per_s / GIGA, NAN, NAN });
    }
}

static void add_roofs(CurveChart *chart, CurvePanel *panel, Roof roof)
{
    Axis span = panel->x;

    axis_include(&span, roof.float_flops_per_s / roof.bytes_per_s * 8);
    axis_include(&span,
                 fmin(roof.double_flops_per_s, roof.float_flops_per_s) / roof.bytes_per_s / 4);
    add_roof(chart, panel, "float", roof.float_flops_per_s, roof.bytes_per_s, span);
    add_roof(chart, panel, "double", roof.double_flops_per_s, roof.bytes_per_s, span);
    axis_include(&panel->y, roof.float_flops_per_s / GIGA * 1.4); /* room for its name */
    curve_panel_note(panel, "memory bandwidth: %.3g GB/s", roof.bytes_per_s / GIGA);
}

static bool is_drawn(const Result *cell, bool on_device)
{
    return why_absent(cell) == NULL && is_on_device(cell) == on_device;
}

static void add_variant(CurveChart *chart, CurvePanel *panel, const GPtrArray *rows, guint series,
                        const char *variant, const char *name, bool on_device)
{
    bool is_started = false;

    for (guint r = 0; r < rows->len; r++) {
        const Result *cell = grid_cell(rows->pdata[r], variant);

        if (!is_drawn(cell, on_device)) {
            continue;
        }
        if (!is_started) {
            curve_chart_name(chart, series, name);
            curve_panel_trace(panel, series, name);
            is_started = true;
        }
        curve_panel_add_named(panel, (Dot){ cell->flops / cell->array_bytes, rate(cell), NAN, NAN },
                              cell->workload);
    }
}

static void add_name(CurvePanel *panel, const Grid *grid, const GridRow *row, bool on_device)
{
    Event name = { .kind = EVENT_NAME, .y = NAN, .name = row->workload };

    for (guint v = 0; v < grid->variants->len; v++) {
        const Result *cell = grid_cell(row, grid->variants->pdata[v]);

        if (is_drawn(cell, on_device)) {
            name.x = cell->flops / cell->array_bytes;
            name.y = fmin(name.y, rate(cell));
        }
    }
    if (!isnan(name.y)) {
        curve_panel_event(panel, name);
    }
}

static void add_panel(CurveChart *chart, const Grid *grid, const Look *look, const GPtrArray *rows,
                      const json_t *roof, bool on_device)
{
    const GridRow *first = rows->pdata[0];
    CurvePanel *panel = curve_chart_panel(
        chart, on_device ? "kernels on the device" : "calls on the host",
        "FLOP per byte of the arrays", axis_new(UNIT_COUNT, true), axis_new(UNIT_COUNT, true));

    for (guint v = 0; v < grid->variants->len; v++) {
        add_variant(chart, panel, rows, look_series(look, grid->variants->pdata[v]),
                    grid->variants->pdata[v], look_label(look, grid->variants->pdata[v]),
                    on_device);
    }
    for (guint r = 0; r < rows->len; r++) {
        add_name(panel, grid, rows->pdata[r], on_device);
    }
    if (panel->events->len * LEAST_NAME_PT > look->width_pt) {
        g_array_set_size(panel->events, 0);
        curve_panel_note(panel, "too many cases to name here; the data file names them");
    }
    if (panel->traces->len == 0) {
        g_ptr_array_remove_index(chart->panels, chart->panels->len - 1);
        return;
    }
    if (*first->where != '\0') {
        curve_panel_note(panel, "%s", first->where);
    }
    add_roofs(chart, panel, roof_read(roof, on_device));
}

/* Failures are named, and the rest counted. */
static void list_absent(GString *caption, const Grid *grid, const Look *look)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    g_autoptr(Groups) reasons = groups_new();

    for (guint i = 0; i < cells->len; i++) {
        if (why_absent(cells->pdata[i]) != NULL) {
            groups_add(reasons, why_absent(cells->pdata[i]), cells->pdata[i]);
        }
    }
    for (guint r = 0; r < reasons->lists->len; r++) {
        const GPtrArray *alike = reasons->lists->pdata[r];
        const Result *first = alike->pdata[0];

        g_string_append_printf(caption, "%s%s, %u %s", r == 0 ? " Not drawn: " : "; ",
                               why_absent(first), alike->len, alike->len > 1 ? "cells" : "cell");
        for (guint i = 0; status_is_failure(first->status) && i < MIN(alike->len, MAX_LISTED);
             i++) {
            const Result *cell = alike->pdata[i];

            g_string_append_printf(caption, "%s%s under %s", i == 0 ? ": " : ", ", cell->workload,
                                   look_label(look, cell->variant));
        }
    }
    g_string_append(caption, reasons->lists->len > 0 ? "." : "");
}

GPtrArray *draw_roofline(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(CurveChart) chart = curve_chart_new("GFLOP/s");
    g_autoptr(Groups) places = groups_new();

    chart->has_lines = false;
    for (guint r = 0; r < grid->rows->len; r++) {
        groups_add(places, ((const GridRow *)grid->rows->pdata[r])->origin->place,
                   grid->rows->pdata[r]);
    }
    for (guint i = 0; i < places->lists->len; i++) {
        const GPtrArray *rows = places->lists->pdata[i];
        const Origin *origin = ((const GridRow *)rows->pdata[0])->origin;
        const json_t *roof = roof_find(grid->results, origin);

        if (roof == NULL) {
            plots_fail(error, "it needs the limits of the %s; 'run --roofline' measures them there",
                       origin->facets[FACET_MACHINE]);
            return NULL;
        }
        add_panel(chart, grid, look, rows, roof, false);
        add_panel(chart, grid, look, rows, roof, true);
    }
    if (chart->panels->len == 0) {
        plots_fail(error, "it needs a timed workload with '#pragma breakeven flops'");
        return NULL;
    }
    g_string_assign(chart->caption, "Arrays that fit in a cache can rise above the slope.");
    list_absent(chart->caption, grid, look);
    caption_append_conditions(chart->caption, grid);
    return curve_chart_draw(chart, look->width_pt);
}
