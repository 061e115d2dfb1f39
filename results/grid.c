/* Arranges cells by case and variant, and averages over them. */
#include "results/grid.h"

#include "results/stats.h"

#include <math.h>

static void row_free(void *data)
{
    GridRow *row = data;

    g_hash_table_unref(row->cells);
    g_free(row->size);
    g_free(row);
}

static void add_once(GPtrArray *texts, const char *text)
{
    if (text != NULL && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL)) {
        g_ptr_array_add(texts, (char *)text);
    }
}

static GridRow *row_for(Grid *grid, GHashTable *rows_by_key, const Result *cell)
{
    g_autofree char *size = result_size_text(cell);
    g_autofree char *key = g_strjoin("\n", cell->workload, size, NULL);
    GridRow *row = g_hash_table_lookup(rows_by_key, key);

    if (row == NULL) {
        row = g_new0(GridRow, 1);
        row->workload = cell->workload;
        row->size = g_steal_pointer(&size);
        row->cells = g_hash_table_new(g_str_hash, g_str_equal);
        g_ptr_array_add(grid->rows, row);
        g_hash_table_insert(rows_by_key, g_steal_pointer(&key), row);
    }
    return row;
}

static char *describe_run(const json_t *run)
{
    const json_t *device = json_object_get(run, "device");
    g_autofree char *name =
        json_is_object(device)
            ? g_strdup_printf("%s (%s)", json_text_at(device, "name"), json_text_at(device, "kind"))
            : g_strdup("none");

    return g_strdup_printf("device: %s, memory: %s, threads: %g", name, json_text_at(run, "memory"),
                           json_number_value(json_object_get(run, "threads")));
}

/* A folder may hold several runs, so this names each distinct set of conditions. */
static void read_runs(Grid *grid, const json_t *runs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *conditions = g_string_new(NULL);

    for (size_t r = 0; r < json_array_size(runs); r++) {
        const json_t *variants = json_object_get(json_array_get(runs, r), "variants");
        g_autofree char *description = describe_run(json_array_get(runs, r));

        for (size_t v = 0; v < json_array_size(variants); v++) {
            add_once(grid->variants, json_string_value(json_array_get(variants, v)));
        }
        if (g_hash_table_add(seen, g_strdup(description))) {
            g_string_append_printf(conditions, "%s%s", r > 0 ? "; " : "", description);
        }
    }
    grid->conditions = g_string_free(conditions, FALSE);
}

Grid *grid_new(const Results *results)
{
    g_autoptr(GHashTable) rows_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Grid *grid = g_new0(Grid, 1);

    grid->rows = g_ptr_array_new_with_free_func(row_free);
    grid->variants = g_ptr_array_new();
    read_runs(grid, results->runs);
    for (guint i = 0; i < results->cells->len; i++) {
        Result *cell = results->cells->pdata[i];

        add_once(grid->variants, cell->variant);
        grid->n_replaced +=
            !g_hash_table_insert(row_for(grid, rows_by_key, cell)->cells, cell->variant, cell);
    }
    return grid;
}

void grid_free(Grid *grid)
{
    if (grid == NULL) {
        return;
    }
    g_ptr_array_unref(grid->rows);
    g_ptr_array_unref(grid->variants);
    g_free(grid->conditions);
    g_free(grid);
}

const Result *grid_cell(const GridRow *row, const char *variant)
{
    return g_hash_table_lookup(row->cells, variant);
}

double grid_time_ns(const GridRow *row, const char *variant)
{
    const Result *cell = grid_cell(row, variant);

    return cell != NULL && cell->status == STATUS_OK && cell->median_ns > 0 ? cell->median_ns : NAN;
}

unsigned grid_coverage(const Grid *grid, const char *variant)
{
    unsigned count = 0;

    for (guint i = 0; i < grid->rows->len; i++) {
        count += isnan(grid_time_ns(grid->rows->pdata[i], variant)) ? 0 : 1;
    }
    return count;
}

static GPtrArray *common_rows(const Grid *grid)
{
    GPtrArray *rows = g_ptr_array_new();

    g_ptr_array_extend(rows, grid->rows, NULL, NULL);
    for (guint v = 0; v < grid->variants->len; v++) {
        const char *variant = grid->variants->pdata[v];
        GPtrArray *kept = g_ptr_array_new();
        bool has_timings = grid_coverage(grid, variant) > 0;

        for (guint i = 0; i < rows->len; i++) {
            if (!has_timings || !isnan(grid_time_ns(rows->pdata[i], variant))) {
                g_ptr_array_add(kept, rows->pdata[i]);
            }
        }
        g_ptr_array_unref(rows);
        rows = kept;
    }
    return rows;
}

Mean grid_mean_speedup(const Grid *grid, const char *variant, const char *baseline)
{
    g_autoptr(GPtrArray) rows = common_rows(grid);
    g_autofree double *speedups = g_new(double, rows->len + 1);
    Mean mean = { .mean = NAN, .without_best = NAN, .best = "", .n_rows = rows->len };
    guint best = 0;

    if (rows->len == 0) {
        return mean;
    }
    for (guint i = 0; i < rows->len; i++) {
        speedups[i] =
            grid_time_ns(rows->pdata[i], baseline) / grid_time_ns(rows->pdata[i], variant);
        best = speedups[i] > speedups[best] ? i : best;
    }
    mean.mean = stats_geometric_mean(speedups, rows->len);
    mean.best = ((const GridRow *)rows->pdata[best])->workload;
    speedups[best] = speedups[rows->len - 1];
    mean.without_best = stats_geometric_mean(speedups, rows->len - 1);
    return mean;
}
