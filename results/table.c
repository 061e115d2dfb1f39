/* Prints results as text for a terminal. */
#include "results/table.h"

#include "results/columns.h"

#include <math.h>

/* Adds the columns that follow the status. */
typedef void (*CellColumns)(Columns *columns, const GridRow *row, const Result *cell);

static bool has_note(const Result *cell)
{
    return (cell->reason != NULL && *cell->reason != '\0') || cell->over_budget || cell->rebuilds;
}

static void append_cells(GString *out, const Grid *grid, Columns *columns, CellColumns add_rest)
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
            add_rest(columns, row, cell);
            is_first = false;
        }
    }
    g_string_append_printf(out, "%s\n\n", grid->conditions);
    columns_render(columns, out);
}

static void add_overhead(Columns *columns, double ratio)
{
    if (isnan(ratio)) {
        columns_add(columns, "");
    } else {
        columns_addf(columns, "%+.0f%%", 100 * (ratio - 1));
    }
}

/* Overhead compares ways of using the device, so it means nothing for a variant on the host. */
static bool has_overhead(const Result *cell)
{
    return g_strcmp0(cell->target, "cpu") != 0 && !g_str_equal(cell->variant, "opencl");
}

static void add_timing(Columns *columns, const GridRow *row, const Result *cell)
{
    double time_ns = grid_time_ns(row, cell->variant);

    columns_add(columns, quantity_time(time_ns).text);
    if (isnan(cell->ci_low_ns)) {
        columns_add(columns, "");
    } else {
        columns_addf(columns, "%s .. %s", quantity_time(cell->ci_low_ns).text,
                     quantity_time(cell->ci_high_ns).text);
    }
    columns_add(columns, quantity_ratio(grid_time_ns(row, "serial") / time_ns).text);
    columns_add(columns, quantity_ratio(grid_time_ns(row, "threads") / time_ns).text);
    add_overhead(columns, has_overhead(cell) ? time_ns / grid_time_ns(row, "opencl") : NAN);
}

static void add_mean(Columns *columns, const Grid *grid, const char *variant, const char *baseline)
{
    Mean mean = grid_mean_speedup(grid, variant, baseline);

    columns_add(columns, quantity_ratio(mean.mean).text);
    if (isnan(mean.without_best) || g_str_equal(variant, baseline)) {
        columns_add(columns, "");
    } else {
        columns_addf(columns, "%s (%s)", quantity_ratio(mean.without_best).text, mean.best);
    }
}

static bool has_overhead_anywhere(const Grid *grid, const char *variant)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        const Result *cell = grid_cell(grid->rows->pdata[r], variant);

        if (cell != NULL && has_overhead(cell)) {
            return true;
        }
    }
    return false;
}

static void append_means(GString *out, const Grid *grid)
{
    g_autoptr(Columns) columns = columns_new("lrrlrlr");
    unsigned n_common = grid_mean_speedup(grid, "serial", "serial").n_rows;
    unsigned n_timed = 0;

    columns_add_titles(columns, "variant|coverage|vs serial|without best|vs threads|without best|"
                                "over opencl");
    for (guint v = 0; v < grid->variants->len; v++) {
        const char *variant = grid->variants->pdata[v];
        double native = grid_mean_speedup(grid, "opencl", variant).mean;

        n_timed += grid_coverage(grid, variant);
        columns_add(columns, variant);
        columns_addf(columns, "%u/%u", grid_coverage(grid, variant), grid->rows->len);
        add_mean(columns, grid, variant, "serial");
        add_mean(columns, grid, variant, "threads");
        add_overhead(columns, has_overhead_anywhere(grid, variant) ? native : NAN);
    }
    if (n_timed > 0) {
        g_string_append_printf(out, "\ngeometric mean over the common set, %u of %u cases:\n",
                               n_common, grid->rows->len);
        columns_render(columns, out);
    }
}

static void append_note(GString *out, const GridRow *row, const Result *cell)
{
    g_autoptr(GString) reason = g_string_new(cell->reason);

    g_string_append_printf(out, "\n%s (%s), %s: %s\n", row->workload, row->size, cell->variant,
                           status_name(cell->status));
    if (reason->len > 0) {
        g_string_replace(reason, "\n", "\n  ", 0);
        g_string_append_printf(out, "  %s\n", reason->str);
    }
    if (cell->over_budget) {
        g_string_append_printf(out, "  cut to fit --budget: processes %g, warm-ups %g, rounds %g\n",
                               cell->processes, cell->warmup, cell->rounds);
    }
    if (cell->rebuilds) {
        g_string_append(out, "  it builds an OpenCL program in warm calls, and that is timed\n");
    }
}

static void append_notes(GString *out, const Grid *grid)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        for (guint v = 0; v < grid->variants->len; v++) {
            const Result *cell = grid_cell(grid->rows->pdata[r], grid->variants->pdata[v]);

            if (cell != NULL && has_note(cell)) {
                append_note(out, grid->rows->pdata[r], cell);
            }
        }
    }
}

char *table_of_timings(const Grid *grid)
{
    g_autoptr(Columns) columns = columns_new("llllrrrrr");
    GString *out = g_string_new(NULL);

    columns_add_titles(columns, "workload|size|variant|status|median|interval|vs serial|vs threads|"
                                "over opencl");
    append_cells(out, grid, columns, add_timing);
    append_means(out, grid);
    append_notes(out, grid);
    return g_string_free(out, FALSE);
}

static void add_count(Columns *columns, const char *format, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    columns_add(columns, isnan(value) ? "" : g_ascii_formatd(text, sizeof text, format, value));
}

static void add_check(Columns *columns, const GridRow *row G_GNUC_UNUSED, const Result *cell)
{
    add_count(columns, "%.0f", cell->compared);
    add_count(columns, "%.2g", cell->max_error);
    add_count(columns, "%.0f", cell->counters[COUNTER_LAUNCHES]);
}

char *table_of_checks(const Grid *grid)
{
    g_autoptr(Columns) columns = columns_new("llllrrr");
    GString *out = g_string_new(NULL);

    columns_add_titles(columns, "workload|size|variant|status|compared|max error|launches");
    append_cells(out, grid, columns, add_check);
    append_notes(out, grid);
    return g_string_free(out, FALSE);
}
