/* Sets a run's cells out as tables. */
#include "results/table.h"

#include "results/groups.h"

#include <math.h>

/* Adds the columns that follow the status. */
typedef void (*CellColumns)(Columns *columns, const GridRow *row, const Result *cell,
                            const GPtrArray *baselines);

static bool has_note(const Result *cell)
{
    return (cell->reason != NULL && *cell->reason != '\0') || cell->over_budget || cell->rebuilds;
}

/* A weak baseline flatters, so the two plain ones stand beside whichever was asked for. */
static GPtrArray *list_baselines(const char *baseline)
{
    GPtrArray *baselines = g_ptr_array_new();

    texts_add_once(baselines, baseline);
    texts_add_once(baselines, "serial");
    texts_add_once(baselines, "threads");
    return baselines;
}

static void append_cells(GString *out, const Grid *grid, Columns *columns, CellColumns add_rest,
                         const GPtrArray *baselines)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];
        bool is_first = true;

        for (guint v = 0; v < grid->variants->len; v++) {
            const Result *cell = grid_cell(row, grid->variants->pdata[v]);

            if (cell == NULL) {
                continue;
            }
            columns_add(columns, row->workload);
            columns_add(columns, is_first ? row->size : "");
            columns_add(columns, cell->variant);
            columns_addf(columns, "%s%s", status_name(cell->status),
                         cell->status == STATUS_OK && has_note(cell) ? "*" : "");
            add_rest(columns, row, cell, baselines);
            is_first = false;
        }
    }
    g_string_append_printf(out, "%s%s", out->len > 0 ? "\n" : "",
                           (const char *)grid->conditions->pdata[0]);
    grid_append_renderer(grid, out);
    g_string_append(out, "\n\n");
    columns_render(columns, out);
}

bool table_has_overhead(const Result *cell)
{
    return g_strcmp0(cell->target, "cpu") != 0 && !g_str_equal(cell->variant, NATIVE_VARIANT);
}

static void add_timing(Columns *columns, const GridRow *row, const Result *cell,
                       const GPtrArray *baselines)
{
    double time_ns = grid_time_ns(row, cell->variant);

    columns_add_quantity(columns, quantity_time(time_ns));
    columns_add_quantity(columns, quantity_range(quantity_time, cell->ci_low_ns, cell->ci_high_ns));
    for (guint i = 0; i < baselines->len; i++) {
        columns_add_quantity(columns,
                             quantity_ratio(grid_time_ns(row, baselines->pdata[i]) / time_ns));
    }
    columns_add_quantity(columns, quantity_change(table_has_overhead(cell)
                                                      ? time_ns / grid_time_ns(row, NATIVE_VARIANT)
                                                      : NAN));
}

static void add_mean(Columns *columns, const Grid *grid, const char *variant, const char *baseline)
{
    Mean mean = grid_mean_speedup(grid, variant, baseline);

    columns_add_quantity(columns, quantity_ratio(mean.mean));
    if (isnan(mean.without_best) || g_str_equal(variant, baseline)) {
        columns_add(columns, "");
    } else {
        columns_addf(columns, "%s (%s)", quantity_ratio(mean.without_best).text, mean.best);
    }
}

bool table_has_overhead_anywhere(const Grid *grid, const char *variant)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        const Result *cell = grid_cell(grid->rows->pdata[r], variant);

        if (cell != NULL && table_has_overhead(cell)) {
            return true;
        }
    }
    return false;
}

Columns *table_of_means(const Grid *grid, const char *baseline)
{
    g_autoptr(GPtrArray) baselines = list_baselines(baseline);
    Columns *columns = columns_new("lr", "variant|coverage");

    for (guint i = 0; i < baselines->len; i++) {
        columns_widen(columns, 'r', "vs %s", (const char *)baselines->pdata[i]);
        columns_widen(columns, 'l', "without best");
    }
    columns_widen(columns, 'r', "over " NATIVE_VARIANT);
    for (guint v = 0; v < grid->variants->len; v++) {
        const char *variant = grid->variants->pdata[v];
        double native = grid_mean_speedup(grid, NATIVE_VARIANT, variant).mean;

        columns_add(columns, variant);
        columns_addf(columns, "%u/%u", grid_coverage(grid, variant), grid->rows->len);
        for (guint i = 0; i < baselines->len; i++) {
            add_mean(columns, grid, variant, baselines->pdata[i]);
        }
        columns_add_quantity(
            columns, quantity_change(table_has_overhead_anywhere(grid, variant) ? native : NAN));
    }
    return columns;
}

char *table_note(const Result *cell)
{
    GString *note = g_string_new(cell->reason);

    if (cell->over_budget) {
        g_string_append_printf(note, "\ncut to fit --budget: processes %g, warm-ups %g, rounds %g",
                               cell->processes, cell->warmup, cell->rounds);
    }
    if (cell->rebuilds) {
        g_string_append(note, "\nit builds an OpenCL program in warm calls, and that is timed");
    }
    return g_strchug(g_string_free(note, FALSE));
}

void table_append_notes(GString *out, const Grid *grid, bool (*is_wanted)(Status status))
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        if (has_note(cell) && (is_wanted == NULL || is_wanted(cell->status))) {
            g_autofree char *size = result_size_text(cell);
            g_autofree char *text = table_note(cell);
            g_autoptr(GString) note = g_string_new(text);

            g_string_replace(note, "\n", "\n  ", 0);
            g_string_append_printf(out, "\n%s (%s), %s: %s\n  %s\n", cell->workload, size,
                                   cell->variant, status_name(cell->status), note->str);
        }
    }
}

static void append_timings(GString *out, const Grid *grid, const char *baseline)
{
    g_autoptr(GPtrArray) baselines = list_baselines(baseline);
    g_autoptr(Columns) columns =
        columns_new("llllrr", "workload|size|variant|status|median|interval");
    g_autoptr(Columns) means = table_of_means(grid, baseline);

    for (guint i = 0; i < baselines->len; i++) {
        columns_widen(columns, 'r', "vs %s", (const char *)baselines->pdata[i]);
    }
    columns_widen(columns, 'r', "over " NATIVE_VARIANT);
    append_cells(out, grid, columns, add_timing, baselines);
    if (grid_has_timings(grid)) {
        g_string_append_printf(out, "\ngeometric mean over the common set, %u of %u cases:\n",
                               grid->n_common, grid->rows->len);
        columns_render(means, out);
    }
    table_append_notes(out, grid, NULL);
}

char *table_of_timings(const Grid *grid, const char *baseline)
{
    g_autoptr(GPtrArray) parts = grid_split(grid);
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < parts->len; i++) {
        append_timings(out, parts->pdata[i], baseline);
    }
    return g_string_free(out, FALSE);
}

static void add_check(Columns *columns, const GridRow *row G_GNUC_UNUSED, const Result *cell,
                      const GPtrArray *baselines G_GNUC_UNUSED)
{
    char error[G_ASCII_DTOSTR_BUF_SIZE];

    columns_add_quantity(columns, quantity_exact(cell->compared));
    columns_add(columns, isnan(cell->max_error)
                             ? ""
                             : g_ascii_formatd(error, sizeof error, "%.2g", cell->max_error));
    columns_add_quantity(columns, quantity_exact(cell->counters[COUNTER_LAUNCHES]));
}

char *table_of_checks(const Grid *grid)
{
    g_autoptr(GPtrArray) parts = grid_split(grid);
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Columns) columns =
            columns_new("llllrrr", "workload|size|variant|status|compared|max error|launches");

        append_cells(out, parts->pdata[i], columns, add_check, NULL);
        table_append_notes(out, parts->pdata[i], NULL);
    }
    return g_string_free(out, FALSE);
}

char *table_tally(const GPtrArray *cells)
{
    GString *tally = g_string_new(NULL);
    guint counts[N_STATUSES] = { 0 };

    for (guint i = 0; i < cells->len; i++) {
        counts[((const Result *)cells->pdata[i])->status]++;
    }
    for (Status status = STATUS_OK; status < N_STATUSES; status++) {
        if (counts[status] > 0) {
            g_string_append_printf(tally, "%s%u %s", tally->len > 0 ? ", " : "", counts[status],
                                   status_name(status));
        }
    }
    return g_string_free(tally, FALSE);
}
