/* Makes the short tables. */
#include "results/text/summary.h"

#include "results/text/table.h"

#include <math.h>

static void add_cell(Columns *columns, const GridRow *row, const char *variant,
                     const char *baseline)
{
    const Result *cell = grid_cell(row, variant);
    double time_ns = grid_time_ns(row, variant);
    double speedup = g_str_equal(variant, baseline) ? NAN : grid_time_ns(row, baseline) / time_ns;

    if (isnan(time_ns)) {
        columns_add(columns, cell != NULL ? status_name(cell->status) : "not run");
    } else if (isnan(speedup)) {
        columns_add_quantity(columns, quantity_time(time_ns));
    } else {
        columns_addf(columns, "%s (%s)", quantity_time(time_ns).text, quantity_ratio(speedup).text);
    }
}

bool summary_has_means(const Grid *grid, const char *baseline)
{
    return grid_count_averaged(grid, baseline) > 1 && grid_coverage(grid, baseline) > 0;
}

Columns *summary_of_times(const Grid *grid, const char *baseline)
{
    Columns *columns = columns_new("lll", "workload|size|where");

    for (guint v = 0; v < grid->variants->len; v++) {
        columns_widen(columns, 'r', "%s", (const char *)grid->variants->pdata[v]);
    }
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        columns_add(columns, row->workload);
        columns_add(columns, row->size);
        columns_add(columns, row->where);
        for (guint v = 0; v < grid->variants->len; v++) {
            add_cell(columns, row, grid->variants->pdata[v], baseline);
        }
    }
    if (summary_has_means(grid, baseline)) {
        columns_add(columns, "geometric mean");
        columns_addf(columns, "%u of %u cases", grid_count_averaged(grid, baseline),
                     grid->rows->len);
        columns_add(columns, "");
        for (guint v = 0; v < grid->variants->len; v++) {
            columns_add_quantity(
                columns,
                quantity_ratio(grid_mean_speedup(grid, grid->variants->pdata[v], baseline).mean));
        }
    }
    return columns;
}

/* Each cell that used a device gets a row, which `fill` completes. */
static Columns *by_cell(const Grid *grid, const char *titles,
                        void (*fill)(Columns *columns, const Result *cell))
{
    Columns *columns = columns_new("lll", "workload|size|variant");
    g_auto(GStrv) more = g_strsplit(titles, "|", -1);
    g_autoptr(GPtrArray) cells = grid_cells(grid);

    for (char **title = more; *title != NULL; title++) {
        columns_widen(columns, 'r', "%s", *title);
    }
    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];
        g_autofree char *size = result_size_text(cell);

        if (cell->status == STATUS_OK && cell->counters[COUNTER_LAUNCHES] > 0) {
            columns_add(columns, cell->workload);
            columns_add(columns, size);
            columns_add(columns, cell->variant);
            fill(columns, cell);
        }
    }
    return columns;
}

static void fill_transfers(Columns *columns, const Result *cell)
{
    columns_add_quantity(columns, quantity_exact(cell->counters[COUNTER_UPLOADS]));
    columns_add_quantity(columns, quantity_bytes(cell->counters[COUNTER_UPLOAD_BYTES]));
    columns_add_quantity(columns, quantity_exact(cell->counters[COUNTER_DOWNLOADS]));
    columns_add_quantity(columns, quantity_bytes(cell->counters[COUNTER_DOWNLOAD_BYTES]));
    columns_add_quantity(columns, quantity_time(cell->median_ns));
}

static Columns *of_transfers(const Grid *grid, const char *baseline G_GNUC_UNUSED)
{
    return by_cell(grid, "uploads|up|downloads|down|time", fill_transfers);
}

static void fill_phases(Columns *columns, const Result *cell)
{
    for (Phase phase = 0; phase < N_PHASES; phase++) {
        double share = cell->phases_ns[phase] / cell->median_ns;

        if (isnan(share)) {
            columns_add(columns, "");
        } else {
            columns_addf(columns, "%.0f%%", 100 * share);
        }
    }
}

static Columns *of_phases(const Grid *grid, const char *baseline G_GNUC_UNUSED)
{
    return by_cell(grid, "setup|upload|kernel|download|host", fill_phases);
}

static void fill_calls(Columns *columns, const Result *cell)
{
    columns_add_quantity(columns, quantity_time(cell->first_ns));
    columns_add_quantity(columns, quantity_time(cell->resized_ns));
    columns_add_quantity(columns, quantity_time(cell->median_ns));
}

static Columns *of_calls(const Grid *grid, const char *baseline G_GNUC_UNUSED)
{
    return by_cell(grid, "first|after a change of size|later", fill_calls);
}

void summary_rename_variants(Columns *columns, GHashTable *names)
{
    guint width = (guint)columns->alignments->len;

    for (guint i = 0; names != NULL && width > 0 && i < columns->entries->len; i++) {
        Entry *entry = &g_array_index(columns->entries, Entry, i);
        const char *name = g_hash_table_lookup(names, entry->text);
        bool is_variant = i < width
                              ? columns->alignments->str[i] == 'r'
                              : g_str_equal(columns_at(columns, 0, i % width)->text, "variant");

        if (is_variant && name != NULL) {
            g_free(entry->text);
            entry->text = g_strdelimit(g_strdup(name), "\r\n", ' ');
        }
    }
}

const Summary summaries[] = {
    { "times", "Time of a call, and speedup over the baseline", summary_of_times },
    { "means", "Geometric means of the speedups", table_of_means },
    { "transfers", "Transfers in a warm call", of_transfers },
    { "phases", "Where a warm call's time goes", of_phases },
    { "calls", "Time of the first call, and of later ones", of_calls },
    { NULL, NULL, NULL },
};
