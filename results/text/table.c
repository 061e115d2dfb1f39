/* Sets a run's cells out as tables. */
#include "results/text/table.h"

#include "results/base/groups.h"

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
            columns_addf(columns, "%s%s", result_status_text(cell),
                         cell->status == STATUS_OK && !cell->weak && has_note(cell) ? "*" : "");
            add_rest(columns, row, cell, baselines);
            is_first = false;
        }
    }
    g_string_append_printf(out, "%s%s", out->len > 0 ? "\n" : "",
                           (const char *)grid->conditions->pdata[0]);
    grid_append_other_devices(grid, out);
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

/* A further baseline may lack some of the `count` cases. */
static void add_mean(Columns *columns, const Grid *grid, const char *variant, const char *baseline,
                     unsigned count)
{
    Mean mean = grid_mean_speedup(grid, variant, baseline);

    if (mean.count > 0 && mean.count != count) {
        columns_addf(columns, "%s (of %u)", quantity_ratio(mean.mean).text, mean.count);
    } else {
        columns_add_quantity(columns, quantity_ratio(mean.mean));
    }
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
    Columns *columns = columns_new("lrr", "variant|coverage|mean of");
    unsigned count = grid_count_averaged(grid, baseline);

    for (guint i = 0; i < baselines->len; i++) {
        columns_widen(columns, 'r', "vs %s", (const char *)baselines->pdata[i]);
        columns_widen(columns, 'l', "without best");
    }
    columns_widen(columns, 'r', "over " NATIVE_VARIANT);
    for (guint v = 0; v < grid->variants->len; v++) {
        const char *variant = grid->variants->pdata[v];
        double native = grid_mean_speedup(grid, NATIVE_VARIANT, variant).mean;
        unsigned coverage = grid_coverage(grid, variant);

        columns_add(columns, variant);
        columns_addf(columns, "%u/%u", coverage, grid->rows->len);
        columns_add_quantity(
            columns, quantity_exact(coverage > 0 && count < grid->rows->len ? (double)count : NAN));
        for (guint i = 0; i < baselines->len; i++) {
            add_mean(columns, grid, variant, baselines->pdata[i], count);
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
            g_string_append_printf(out, "\n%s%s%s%s, %s: %s\n  %s\n", cell->workload,
                                   *size != '\0' ? " (" : "", size, *size != '\0' ? ")" : "",
                                   cell->variant, result_status_text(cell), note->str);
        }
    }
}

GPtrArray *table_weak_checks(const GPtrArray *cells)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        for (size_t k = 0; cell->weak && k < json_array_size(cell->warnings); k++) {
            const char *warning = json_string_value(json_array_get(cell->warnings, k));

            if (warning != NULL && g_str_has_prefix(warning, MARK_WEAK) &&
                g_hash_table_add(said, g_strconcat(cell->workload, warning, NULL))) {
                g_autofree char *name = result_name(cell);

                g_ptr_array_add(notes, g_strdup_printf("%s: %s", name, warning));
            }
        }
    }
    return notes;
}

char *table_busy_warning(const Grid *grid)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    const Result *worst = NULL;
    guint count = 0;

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        count += cell->busy;
        worst =
            cell->busy && (worst == NULL || cell->other_load > worst->other_load) ? cell : worst;
    }
    if (worst == NULL) {
        return NULL;
    }
    g_autofree char *name = result_name(worst);
    return g_strdup_printf("the machine was busy with other work during %u of %u cells, so their "
                           "times are in doubt; that work took %.1f cores during %s",
                           count, cells->len, worst->other_load, name);
}

void table_append_busy_warning(GString *out, const Grid *grid)
{
    g_autofree char *warning = table_busy_warning(grid);

    if (warning != NULL) {
        g_string_append_printf(out, "\nwarning: %s\n", warning);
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
                               grid_count_averaged(grid, baseline), grid->rows->len);
        columns_render(means, out);
    }
    table_append_notes(out, grid, NULL);
    table_append_busy_warning(out, grid);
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
    guint n_weak = 0;

    for (guint i = 0; i < cells->len; i++) {
        counts[((const Result *)cells->pdata[i])->status]++;
        n_weak += ((const Result *)cells->pdata[i])->weak;
    }
    for (Status status = STATUS_OK; status < N_STATUSES; status++) {
        if (counts[status] > 0) {
            g_string_append_printf(tally, "%s%u %s", tally->len > 0 ? ", " : "", counts[status],
                                   status_name(status));
        }
        if (status == STATUS_OK && n_weak > 0) {
            g_string_append_printf(tally, " (%u by a weak check)", n_weak);
        }
    }
    return g_string_free(tally, FALSE);
}
