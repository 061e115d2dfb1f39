/* breakeven merge. Each run's line stays before its cells, and so each cell keeps its machine. */
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/commands/commands.h"
#include "results/base/groups.h"
#include "results/record/listing.h"
#include "results/record/shards.h"
#include "results/record/store.h"
#include "results/text/table.h"
#include "signature/base/text.h"

#include <stdio.h>

static bool check_folders(char *const *folders, const char *out, GError **error)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);

    if (out == NULL) {
        return harness_fail(error, "name the folder to merge into, with --out DIR");
    }
    for (; *folders != NULL; folders++) {
        g_autofree char *path = paths_absolute(*folders);

        if (texts_contain(seen, path)) {
            return harness_fail(error, "'%s' is duplicated: it is named twice", *folders);
        }
        g_ptr_array_add(seen, g_steal_pointer(&path));
    }
    return true;
}

/* Adds a folder's Results to `parts`, and its lines, whole, to `lines`. */
static bool read_part(const char *folder, GPtrArray *parts, json_t *lines, GError **error)
{
    g_autoptr(json_t) own = json_array();
    Results *results = results_read(folder, own, error);
    json_t *machine = NULL;

    if (results == NULL) {
        return false;
    }
    g_ptr_array_add(parts, results);
    if (results->warning != NULL) {
        print_warning("%s", results->warning);
    }
    /* Cells that no run precedes must not pass for those of the last folder's machine. */
    if (!g_str_equal(json_text_at(json_array_get(own, 0), "type"), "run") &&
        json_array_size(own) > 0) {
        json_array_append_new(lines,
                              json_pack("{ss si s{so}}", "type", "run", "format", RESULTS_FORMAT,
                                        "machine", "host", json_from_text(folder)));
    }
    for (size_t i = 0; i < json_array_size(own); i++) {
        json_t *line = json_array_get(own, i);

        if (g_str_equal(json_text_at(line, "type"), "run")) {
            machine = json_object_get(line, "machine");
        } else if (machine != NULL && json_object_get(line, "machine") == NULL) {
            json_object_set(line, "machine", machine);
        }
    }
    return json_array_extend(lines, own) == 0;
}

static bool copy_code(const Results *results, const char *folder, const char *out, GError **error)
{
    for (guint i = 0; i < results->cells->len; i++) {
        const char *name = NULL;
        json_t *digest = NULL;

        json_object_foreach (((const Result *)results->cells->pdata[i])->code, name, digest) {
            g_autofree char *text = listing_load(folder, json_string_value(digest));
            g_autofree char *stored = text != NULL ? listing_store(out, text, error) : NULL;

            if (text != NULL && stored == NULL) {
                return false;
            }
        }
    }
    return true;
}

static bool check_complete(const GPtrArray *parts, char *const *folders, bool is_partial,
                           GError **error)
{
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);

    if (!shards_check(parts, folders, gaps, error)) {
        return false;
    }
    if (gaps->len > 0 && !is_partial) {
        g_autofree char *list = text_join(gaps, "\n");

        return harness_fail(error, "%s\nnote: --partial merges what there is", list);
    }
    print_warnings(gaps);
    return true;
}

static bool summarise(const char *out, GError **error)
{
    g_autoptr(Results) results = results_load(out, error);
    g_autoptr(GPtrArray) machines = g_ptr_array_new();

    if (results == NULL) {
        return false;
    }
    g_autoptr(Grid) grid = grid_new(results);
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    g_autofree char *tally = table_tally(cells);
    for (guint r = 0; r < grid->rows->len; r++) {
        texts_add_once(machines,
                       ((const GridRow *)grid->rows->pdata[r])->origin->facets[FACET_MACHINE]);
    }
    if (grid->n_replaced > 0) {
        print_warning("%u cells stand more than once; readers show the last", grid->n_replaced);
    }
    return printf("%s, from %u machine%s, in %s\n", tally, machines->len,
                  machines->len > 1 ? "s" : "", out) >= 0;
}

static bool merge(char *const *folders, const char *out, bool is_partial, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(json_t) lines = json_array();
    bool ok = check_folders(folders, out, error);

    for (guint i = 0; ok && folders[i] != NULL; i++) {
        ok = read_part(folders[i], parts, lines, error);
    }
    g_autoptr(Store) store =
        ok && check_complete(parts, folders, is_partial, error) ? store_open(out, error) : NULL;
    if (store == NULL) {
        return false;
    }
    if (!store_is_empty(store)) {
        return harness_fail(error, "'%s' holds results already; merge into a new folder", out);
    }
    for (guint i = 0; ok && i < parts->len; i++) {
        ok = copy_code(parts->pdata[i], folders[i], out, error);
    }
    return ok && store_append_all(store, lines, error) && summarise(out, error);
}

ExitStatus cmd_merge(Invocation *invocation, GError **error)
{
    g_autofree char *out = NULL;
    gboolean is_partial = FALSE;
    const GOptionEntry entries[] = {
        { "out", 0, 0, G_OPTION_ARG_FILENAME, (void *)&out, "The new folder", "DIR" },
        { "partial", 0, 0, G_OPTION_ARG_NONE, &is_partial,
          "Merge even if shards are missing or unfinished", NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    return invocation_parse(invocation, 1, G_MAXUINT, error) &&
                   merge(invocation->words, out, is_partial, error)
               ? EXIT_FINE
               : EXIT_USAGE;
}
