/* Finds the shortest text that tells a row from its like. */
#include "results/grid/grid.h"

/* Returns a bit for each Facet in which the rows differ. */
static unsigned varying_facets(const GPtrArray *rows)
{
    const GridRow *first = rows->pdata[0];
    unsigned facets = 0;

    for (guint r = 1; r < rows->len; r++) {
        for (Facet facet = 0; facet < N_FACETS; facet++) {
            facets |= (unsigned)(((const GridRow *)rows->pdata[r])->origin->facets[facet] !=
                                 first->origin->facets[facet])
                      << facet;
        }
    }
    return facets;
}

static char *join_facets(const Origin *origin, unsigned facets)
{
    GString *text = g_string_new(NULL);

    for (Facet facet = 0; facet < N_FACETS; facet++) {
        if (facets & (1U << facet)) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", origin->facets[facet]);
        }
    }
    return g_string_free(text, FALSE);
}

/* Returns the row's values of those scalars. */
static char *describe_values(const GridRow *row, const GPtrArray *names)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        g_string_append_printf(text, "%s%s=%.15g", i > 0 ? ", " : "", (const char *)names->pdata[i],
                               json_number_at(row->values, names->pdata[i]));
    }
    return g_string_free(text, FALSE);
}

static guint count_distinct(const GPtrArray *rows, const GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint r = 0; r < rows->len; r++) {
        g_hash_table_add(seen, describe_values(rows->pdata[r], names));
    }
    return g_hash_table_size(seen);
}

/* Returns the scalars that it takes to tell the rows' sizes apart. */
static GPtrArray *telling_names(const GPtrArray *rows)
{
    GPtrArray *names = g_ptr_array_new();
    const char *name = NULL;
    json_t *value = NULL;
    guint n_distinct = 1;

    json_object_foreach ((json_t *)((const GridRow *)rows->pdata[0])->values, name, value) {
        g_ptr_array_add(names, (char *)name);
        guint count = count_distinct(rows, names);
        if (count == n_distinct) {
            g_ptr_array_remove_index(names, names->len - 1);
        }
        n_distinct = count;
    }
    return names;
}

void qualify_rows(const GPtrArray *rows)
{
    g_autoptr(GPtrArray) names = telling_names(rows);
    unsigned facets = varying_facets(rows);

    for (guint r = 0; r < rows->len; r++) {
        GridRow *row = rows->pdata[r];
        g_autofree char *values = describe_values(row, names);

        row->where = join_facets(row->origin, facets);
        row->qualifier =
            g_strconcat(values, names->len > 0 && facets != 0 ? ", " : "", row->where, NULL);
    }
}

GPtrArray *qualify_conditions(const Grid *grid)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    unsigned facets = grid->rows->len > 0 ? varying_facets(grid->rows) & ~(1U << FACET_MACHINE) : 0;

    for (guint i = 0; i < grid->conditions->len; i++) {
        GridRow **row = (GridRow **)grid->rows->pdata;

        while ((*row)->origin->conditions != grid->conditions->pdata[i]) {
            row++;
        }
        g_ptr_array_add(texts, join_facets((*row)->origin, facets));
    }
    return texts;
}
