/* Writes and reads the lines for cells that were not measured. */
#include "results/record/unmeasured.h"

#define TYPE_UNMEASURED "not_measured"

json_t *unmeasured_describe(const char *workload, json_t *size, const char *variant)
{
    return json_pack("{ss so so sO ss}", "type", TYPE_UNMEASURED, "workload",
                     json_from_text(workload), "variant", json_from_text(variant), "size", size,
                     "reason", "interrupted");
}

static char *key_of(const Origin *origin, const char *workload, const char *variant,
                    const json_t *size)
{
    g_autofree char *text = json_size_text(size);

    return g_strjoin("\n", origin->place, workload, variant, text, NULL);
}

GPtrArray *unmeasured_names(const Results *results)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < results->cells->len; i++) {
        const Result *cell = results->cells->pdata[i];

        g_hash_table_add(known, key_of(cell->origin, cell->workload, cell->variant, cell->size));
    }
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        const char *workload = json_text_at(finding->line, "workload");
        const char *variant = json_text_at(finding->line, "variant");
        const json_t *size = json_object_get(finding->line, "size");

        if (g_str_equal(json_text_at(finding->line, "type"), TYPE_UNMEASURED) &&
            g_hash_table_add(known, key_of(finding->origin, workload, variant, size))) {
            g_autofree char *text = json_size_text(size);

            g_ptr_array_add(names, g_strdup_printf("%s (%s), %s", workload, text, variant));
        }
    }
    return names;
}
