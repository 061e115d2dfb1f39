/* Compares two folders, or two variants of one: ratios, and what appeared or vanished. */
#include "results/grid/comparison.h"

#include "results/base/columns.h"
#include "results/base/groups.h"
#include "results/stats/ratio.h"
#include "results/stats/stats.h"

#include <math.h>

typedef struct {
    Columns *ratios;
    Columns *changes; /* the cells that have no ratio */
    GArray *values;   /* of double */
    guint n_faster;
    guint n_slower;
} Comparison;

static Comparison comparison_start(void)
{
    return (Comparison){
        .ratios = columns_new("lllrrrrl", "workload|size|variant|A|B|B / A|interval|B is"),
        .changes = columns_new("llllll", "workload|size|variant|A|B|change"),
        .values = g_array_new(FALSE, FALSE, sizeof(double)),
    };
}

static void add_names(Columns *columns, const GridRow *row, const char *variant, bool names_place)
{
    columns_add(columns, row->workload);
    columns_addf(columns, "%s%s%s", row->size, names_place ? ", " : "",
                 names_place ? row->origin->conditions : "");
    columns_add(columns, variant);
}

static const char *name_change(const Result *a, const Result *b)
{
    if (a == NULL || b == NULL) {
        return a == NULL ? "appeared" : "vanished";
    }
    if (a->status == b->status) {
        return a->status == STATUS_OK ? "not timed" : "none";
    }
    return b->status == STATUS_OK   ? "now works"
           : a->status == STATUS_OK ? "no longer works"
                                    : "status";
}

static void add_pair(Comparison *comparison, const GridRow *row, const char *variant,
                     bool names_place, const Result *a, const Result *b)
{
    Ratio ratio = ratio_of(b, a, MODE_WARM);
    int side = ratio_side(ratio);

    if (a == NULL || b == NULL || isnan(ratio.value)) {
        add_names(comparison->changes, row, variant, names_place);
        columns_add(comparison->changes, a != NULL ? status_name(a->status) : "-");
        columns_add(comparison->changes, b != NULL ? status_name(b->status) : "-");
        columns_add(comparison->changes, name_change(a, b));
        return;
    }
    add_names(comparison->ratios, row, variant, names_place);
    columns_add_quantity(comparison->ratios, quantity_time(a->median_ns));
    columns_add_quantity(comparison->ratios, quantity_time(b->median_ns));
    columns_add_quantity(comparison->ratios, quantity_ratio(ratio.value));
    columns_add_quantity(comparison->ratios, quantity_range(quantity_ratio, ratio.low, ratio.high));
    columns_add(comparison->ratios, side < 0           ? "faster"
                                    : side > 0         ? "slower"
                                    : isnan(ratio.low) ? "unknown"
                                                       : "level");
    g_array_append_val(comparison->values, ratio.value);
    comparison->n_faster += side < 0;
    comparison->n_slower += side > 0;
}

static char *comparison_finish(Comparison *comparison, GString *out)
{
    g_autoptr(Columns) ratios = comparison->ratios;
    g_autoptr(Columns) changes = comparison->changes;
    g_autoptr(GArray) values = comparison->values;

    if (values->len > 0) {
        g_string_append_c(out, '\n');
        columns_render(ratios, out);
        g_string_append_printf(
            out, "\nB takes %s the time of A (geometric mean of %u): faster in %u, slower in %u\n",
            quantity_ratio(stats_geometric_mean((const double *)values->data, values->len)).text,
            values->len, comparison->n_faster, comparison->n_slower);
    }
    if (columns_rows(changes) > 1) {
        g_string_append(out, "\nwithout a ratio:\n");
        columns_render(changes, out);
    }
    return g_string_free(out, FALSE);
}

static void append_conditions(GString *out, const char *side, const Grid *grid)
{
    for (guint i = 0; i < grid->conditions->len; i++) {
        g_string_append_printf(out, "%s%s\n", side, (const char *)grid->conditions->pdata[i]);
    }
}

char *comparison_of_variants(const Grid *grid, const char *before, const char *after)
{
    Comparison comparison = comparison_start();
    GString *out = g_string_new(NULL);

    g_string_printf(out, "A: %s\nB: %s\n", before, after);
    append_conditions(out, "", grid);
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        if (grid_cell(row, before) != NULL || grid_cell(row, after) != NULL) {
            add_pair(&comparison, row, "", grid->conditions->len > 1, grid_cell(row, before),
                     grid_cell(row, after));
        }
    }
    return comparison_finish(&comparison, out);
}

/* Where a folder holds several conditions, only rows of the same ones can be each other's match. */
static char *row_key(const GridRow *row, bool has_conditions)
{
    return g_strjoin("\n", row->workload, row->size, has_conditions ? row->origin->conditions : "",
                     NULL);
}

static Groups *index_rows(const Grid *grid, bool has_conditions)
{
    Groups *index = groups_new();

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];
        g_autofree char *key = row_key(row, has_conditions);

        groups_add(index, key, row);
        groups_add(index, row->workload, row);
    }
    return index;
}

static const GridRow *find_match(const Groups *index, const GridRow *row, bool has_conditions)
{
    g_autofree char *key = row_key(row, has_conditions);
    const GPtrArray *rows = groups_find(index, key);

    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        const GridRow *other = rows->pdata[i];

        if (other->origin->place == row->origin->place || i + 1 == rows->len) {
            return other;
        }
    }
    return NULL;
}

static void warn_once(GPtrArray *warnings, char *warning)
{
    if (texts_contain(warnings, warning)) {
        g_free(warning);
    } else {
        g_ptr_array_add(warnings, warning);
    }
}

static void warn_of_origins(GPtrArray *warnings, const Origin *a, const Origin *b)
{
    for (Facet facet = 0; facet < N_FACETS; facet++) {
        if (a->facets[facet] != b->facets[facet]) {
            warn_once(warnings, g_strdup_printf("the %s differ: A has '%s', and B has '%s'",
                                                facet == FACET_MACHINE ? "machines" : "conditions",
                                                a->facets[facet], b->facets[facet]));
        }
    }
    if (!g_str_equal(json_text_at(a->run, "cflags"), json_text_at(b->run, "cflags"))) {
        warn_once(warnings,
                  g_strdup_printf("the flags differ: A has '%s', and B has '%s'",
                                  json_text_at(a->run, "cflags"), json_text_at(b->run, "cflags")));
    }
}

static void warn_of_sizes(GPtrArray *warnings, const GridRow *row, const char *side,
                          const Groups *others)
{
    const GPtrArray *namesakes = groups_find(others, row->workload);

    for (guint i = 0; namesakes != NULL && i < namesakes->len; i++) {
        if (g_str_equal(((const GridRow *)namesakes->pdata[i])->size, row->size)) {
            return;
        }
    }
    if (namesakes != NULL) {
        g_ptr_array_add(
            warnings,
            g_strdup_printf("the sizes differ: only %s has '%s' at %s, so that has no ratio", side,
                            row->workload, row->size));
    }
}

/* Either row may be NULL. */
static void add_rows(Comparison *comparison, const GPtrArray *variants, bool names_place,
                     const GridRow *before, const GridRow *after)
{
    for (guint v = 0; v < variants->len; v++) {
        const Result *a = before != NULL ? grid_cell(before, variants->pdata[v]) : NULL;
        const Result *b = after != NULL ? grid_cell(after, variants->pdata[v]) : NULL;

        if (a != NULL || b != NULL) {
            add_pair(comparison, a != NULL ? before : after, variants->pdata[v], names_place, a, b);
        }
    }
}

char *comparison_of_folders(const Grid *before, const Grid *after, GPtrArray *warnings)
{
    bool has_conditions = before->conditions->len > 1 || after->conditions->len > 1;
    g_autoptr(Groups) before_index = index_rows(before, has_conditions);
    g_autoptr(Groups) after_index = index_rows(after, has_conditions);
    g_autoptr(GPtrArray) variants = g_ptr_array_copy(before->variants, NULL, NULL);
    Comparison comparison = comparison_start();
    GString *out = g_string_new(NULL);

    g_ptr_array_set_free_func(variants, NULL);
    for (guint v = 0; v < after->variants->len; v++) {
        texts_add_once(variants, after->variants->pdata[v]);
    }
    append_conditions(out, "A: ", before);
    append_conditions(out, "B: ", after);
    for (guint r = 0; r < before->rows->len; r++) {
        const GridRow *row = before->rows->pdata[r];
        const GridRow *match = find_match(after_index, row, has_conditions);

        add_rows(&comparison, variants, has_conditions, row, match);
        warn_of_sizes(warnings, row, "A", after_index);
        warn_of_origins(warnings, row->origin, match != NULL ? match->origin : row->origin);
    }
    for (guint r = 0; r < after->rows->len; r++) {
        const GridRow *row = after->rows->pdata[r];

        if (find_match(before_index, row, has_conditions) == NULL) {
            add_rows(&comparison, variants, has_conditions, NULL, row);
            warn_of_sizes(warnings, row, "B", before_index);
        }
    }
    return comparison_finish(&comparison, out);
}
