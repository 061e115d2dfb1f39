/* Arranges cells by case and variant, and averages over them. */
#include "results/grid/grid.h"

#include "results/stats/stats.h"

#include <math.h>

static void row_free(void *data)
{
    GridRow *row = data;

    g_hash_table_unref(row->cells);
    g_free(row->qualifier);
    g_free(row->where);
    g_free(row->size);
    g_free(row);
}

static GridRow *row_for(GPtrArray *rows, GHashTable *rows_by_key, const Result *cell)
{
    g_autofree char *size = result_size_text(cell);
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%p", cell->workload, size, (const void *)cell->origin->place);
    GridRow *row = g_hash_table_lookup(rows_by_key, key);

    if (row == NULL) {
        row = g_new0(GridRow, 1);
        row->workload = cell->workload;
        row->size = g_steal_pointer(&size);
        row->values = cell->size;
        row->origin = cell->origin;
        row->cells = g_hash_table_new(g_str_hash, g_str_equal);
        g_ptr_array_add(rows, row);
        g_hash_table_insert(rows_by_key, g_steal_pointer(&key), row);
    }
    return row;
}

static bool is_swept(const Origin *origin)
{
    return g_str_equal(json_text_at(origin->run, "purpose"), "sweep");
}

static bool is_selected(const Result *cell, Selection selection)
{
    return (selection.part == PART_ALL ||
            is_swept(cell->origin) == (selection.part == PART_SWEEPS)) &&
           (selection.conditions == NULL || cell->origin->conditions == selection.conditions) &&
           (selection.workloads == NULL || texts_contain(selection.workloads, cell->workload));
}

/* Returns NULL unless it ran on a device that is not OpenCL's. */
static const char *name_other_device(const Result *cell)
{
    return cell->device == NULL                      ? NULL
           : g_strcmp0(cell->target, "glsl") == 0    ? "GLSL renderer"
           : g_strcmp0(cell->target, "openmp") == 0  ? "OpenMP device"
           : g_strcmp0(cell->target, "openacc") == 0 ? "OpenACC device"
                                                     : NULL;
}

static void add_other_device(Grid *grid, const Result *cell)
{
    g_autofree char *line = g_strconcat(name_other_device(cell), ": ", cell->device, NULL);

    texts_add_once(grid->other_devices, g_intern_string(line));
}

static void add_rows(Grid *grid, Selection selection)
{
    g_autoptr(GHashTable) rows_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < grid->results->cells->len; i++) {
        Result *cell = grid->results->cells->pdata[i];

        if (is_selected(cell, selection)) {
            GridRow *row = row_for(grid->rows, rows_by_key, cell);

            grid->n_replaced += !g_hash_table_insert(row->cells, cell->variant, cell);
            texts_add_once(grid->conditions, cell->origin->conditions);
            if (name_other_device(cell) != NULL) {
                add_other_device(grid, cell);
            }
        }
    }
}

/* Those that have a cell in the grid, in the order that the runs list them. */
static GPtrArray *all_variants(const Grid *grid)
{
    const Results *results = grid->results;
    g_autoptr(Groups) present = groups_new();
    g_autoptr(Groups) labels = groups_new();

    for (guint i = 0; i < results->cells->len; i++) {
        const Result *cell = results->cells->pdata[i];

        if (is_selected(cell, grid->selection)) {
            groups_add(present, cell->variant, cell->variant);
        }
    }
    for (size_t r = 0; r < json_array_size(results->runs); r++) {
        const json_t *named = json_object_get(json_array_get(results->runs, r), "variants");

        for (size_t v = 0; v < json_array_size(named); v++) {
            const char *label = json_string_value(json_array_get(named, v));

            if (label != NULL && groups_find(present, label) != NULL) {
                groups_add(labels, label, label);
            }
        }
    }
    g_autoptr(GPtrArray) rest = groups_firsts(present);
    for (guint v = 0; v < rest->len; v++) {
        groups_add(labels, rest->pdata[v], rest->pdata[v]);
    }
    return groups_firsts(labels);
}

static int compare_sizes(const void *a, const void *b)
{
    const json_t *others = (*(GridRow *const *)b)->values;
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach ((json_t *)(*(GridRow *const *)a)->values, name, value) {
        if (json_number_value(value) != json_number_at(others, name)) {
            return json_number_value(value) < json_number_at(others, name) ? -1 : 1;
        }
    }
    return 0;
}

/* A sweep measures its sizes out of order. */
static void sort_sweeps(const GPtrArray *rows)
{
    GridRow **all = (GridRow **)rows->pdata;

    for (guint first = 0, end = 0; first < rows->len; first = end) {
        while (end < rows->len && all[end]->origin == all[first]->origin &&
               g_str_equal(all[end]->workload, all[first]->workload)) {
            end++;
        }
        if (is_swept(all[first]->origin)) {
            qsort((void *)(all + first), end - first, sizeof(GridRow *), compare_sizes);
        }
    }
}

static int compare_by_selection(const void *a, const void *b, void *workloads)
{
    guint places[2] = { 0, 0 };

    g_ptr_array_find_with_equal_func(workloads, (*(GridRow *const *)a)->workload, g_str_equal,
                                     &places[0]);
    g_ptr_array_find_with_equal_func(workloads, (*(GridRow *const *)b)->workload, g_str_equal,
                                     &places[1]);
    return (int)places[0] - (int)places[1];
}

Groups *grid_by_workload(const Grid *grid)
{
    Groups *groups = groups_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        groups_add(groups, row->workload, row);
    }
    return groups;
}

static void mark_common(Grid *grid)
{
    g_autoptr(GPtrArray) timed = g_ptr_array_new();

    for (guint v = 0; v < grid->variants->len; v++) {
        if (grid_coverage(grid, grid->variants->pdata[v]) > 0) {
            g_ptr_array_add(timed, grid->variants->pdata[v]);
        }
    }
    for (guint r = 0; r < grid->rows->len; r++) {
        GridRow *row = grid->rows->pdata[r];

        row->is_common = true;
        for (guint v = 0; row->is_common && v < timed->len; v++) {
            row->is_common = !isnan(grid_time_ns(row, timed->pdata[v]));
        }
        grid->n_common += row->is_common;
    }
}

Grid *grid_select(const Results *results, Selection selection)
{
    Grid *grid = g_new0(Grid, 1);

    grid->results = results;
    grid->selection = selection;
    grid->rows = g_ptr_array_new_with_free_func(row_free);
    grid->conditions = g_ptr_array_new();
    grid->other_devices = g_ptr_array_new();
    grid->variants = selection.variants != NULL ? g_ptr_array_ref((GPtrArray *)selection.variants)
                                                : all_variants(grid);
    add_rows(grid, selection);
    sort_sweeps(grid->rows);
    if (selection.workloads != NULL) {
        g_ptr_array_sort_with_data(grid->rows, compare_by_selection, (void *)selection.workloads);
    }
    g_autoptr(Groups) workloads = grid_by_workload(grid);
    for (guint i = 0; i < workloads->lists->len; i++) {
        qualify_rows(workloads->lists->pdata[i]);
    }
    mark_common(grid);
    return grid;
}

Grid *grid_new(const Results *results)
{
    return grid_select(results, (Selection){ .part = PART_ALL });
}

void grid_free(Grid *grid)
{
    if (grid == NULL) {
        return;
    }
    g_ptr_array_unref(grid->rows);
    g_ptr_array_unref(grid->variants);
    g_ptr_array_unref(grid->conditions);
    g_ptr_array_unref(grid->other_devices);
    g_free(grid);
}

void grid_append_other_devices(const Grid *grid, GString *out)
{
    for (guint i = 0; i < grid->other_devices->len; i++) {
        g_string_append_printf(out, "\n%s", (const char *)grid->other_devices->pdata[i]);
    }
}

char *grid_describe_conditions(const Grid *grid, const char *conditions)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    const Origin *origin = NULL;
    bool moves_data = false;

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];
        bool has_run = cell->origin->conditions == conditions &&
                       cell->status != STATUS_UNSUPPORTED && cell->status != STATUS_UNAVAILABLE;

        if (has_run &&
            (g_strcmp0(cell->target, "opencl") == 0 || cell->counters[COUNTER_LAUNCHES] > 0) &&
            name_other_device(cell) == NULL) {
            return g_strdup(conditions);
        }
        origin = cell->origin->conditions == conditions ? cell->origin : origin;
        moves_data |= has_run && (g_strcmp0(cell->target, "glsl") == 0 ||
                                  *json_text_at(cell->origin->run, "emulated_link") != '\0');
    }
    if (origin == NULL) {
        return g_strdup(conditions);
    }
    const char *cpu = json_text_at(json_object_get(origin->run, "machine"), "cpu");
    return g_strdup_printf("host: %s, %s%s%s", *cpu != '\0' ? cpu : "unknown",
                           moves_data ? origin->facets[FACET_MEMORY] : "", moves_data ? ", " : "",
                           origin->facets[FACET_THREADS]);
}

GPtrArray *grid_split(const Grid *grid)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)grid_free);
    Selection selection = grid->selection;

    selection.variants = grid->variants;

    for (guint i = 0; i < grid->conditions->len; i++) {
        selection.conditions = grid->conditions->pdata[i];
        g_ptr_array_add(parts, grid_select(grid->results, selection));
    }
    return parts;
}

bool grid_has_part(const Grid *grid, Part part)
{
    Selection selection = grid->selection;

    selection.part = part;
    for (guint i = 0; i < grid->results->cells->len; i++) {
        if (is_selected(grid->results->cells->pdata[i], selection)) {
            return true;
        }
    }
    return false;
}

Grid *grid_prefer(const Grid *grid, Part part)
{
    Selection selection = grid->selection;

    selection.part = grid_has_part(grid, part) ? part : PART_ALL;
    return grid_select(grid->results, selection);
}

const char *grid_describe_caches(const Grid *grid)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    guint n_cold = 0;

    for (guint i = 0; i < cells->len; i++) {
        n_cold += ((const Result *)cells->pdata[i])->cold;
    }
    return n_cold == 0            ? "First calls may load their programs from a cache."
           : n_cold == cells->len ? "First calls find the program caches empty."
                                  : "Some first calls find the program caches empty.";
}

GPtrArray *grid_workloads(const Grid *grid)
{
    g_autoptr(Groups) names = groups_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        groups_add(names, row->workload, row->workload);
    }
    return groups_firsts(names);
}

GPtrArray *grid_cells(const Grid *grid)
{
    GPtrArray *cells = g_ptr_array_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        for (guint v = 0; v < grid->variants->len; v++) {
            const Result *cell = grid_cell(grid->rows->pdata[r], grid->variants->pdata[v]);

            if (cell != NULL) {
                g_ptr_array_add(cells, (Result *)cell);
            }
        }
    }
    return cells;
}

const Result *grid_cell(const GridRow *row, const char *variant)
{
    return g_hash_table_lookup(row->cells, variant);
}

double grid_time_ns(const GridRow *row, const char *variant)
{
    return result_time_ns(grid_cell(row, variant), MODE_WARM);
}

unsigned grid_coverage(const Grid *grid, const char *variant)
{
    unsigned count = 0;

    for (guint i = 0; i < grid->rows->len; i++) {
        count += isnan(grid_time_ns(grid->rows->pdata[i], variant)) ? 0 : 1;
    }
    return count;
}

bool grid_has_timings(const Grid *grid)
{
    for (guint v = 0; v < grid->variants->len; v++) {
        if (grid_coverage(grid, grid->variants->pdata[v]) > 0) {
            return true;
        }
    }
    return false;
}

Mean grid_mean_speedup(const Grid *grid, const char *variant, const char *baseline)
{
    g_autofree double *speedups = g_new(double, grid->rows->len + 1);
    Mean mean = { .mean = NAN, .without_best = NAN, .best = "" };
    guint count = 0;
    guint best = 0;

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        speedups[count] = grid_time_ns(row, baseline) / grid_time_ns(row, variant);
        if (!row->is_common || isnan(speedups[count])) {
            continue;
        }
        if (count == 0 || speedups[count] > speedups[best]) {
            best = count;
            mean.best = row->workload;
        }
        count++;
    }
    mean.count = count;
    if (count > 0) {
        mean.mean = stats_geometric_mean(speedups, count);
        speedups[best] = speedups[count - 1];
        mean.without_best = stats_geometric_mean(speedups, count - 1);
    }
    return mean;
}

unsigned grid_count_averaged(const Grid *grid, const char *baseline)
{
    return grid_coverage(grid, baseline) > 0 ? grid_mean_speedup(grid, baseline, baseline).count
                                             : grid->n_common;
}
