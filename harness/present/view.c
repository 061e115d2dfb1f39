/* Opens a results folder, and picks from it what the flags ask for. */
#include "harness/present/view.h"

#include "harness/base/error.h"
#include "harness/catalog/catalog.h"
#include "harness/catalog/variant.h"
#include "harness/catalog/work.h"
#include "harness/options/options.h"
#include "plots/kinds/kinds.h"

#include <string.h>

void view_options_register(ViewOptions *options, ViewFlags which, Invocation *invocation)
{
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const struct {
        ViewFlags flag;
        GOptionEntry entries[2];
    } groups[] = {
        { VIEW_BASELINE,
          { { "baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->baseline,
              "Compare with this variant (the run's, else serial)", "VARIANT" } } },
        { VIEW_SELECTION,
          { { "variant", 0, 0, list, (void *)&options->variant_texts,
              "Show only these variants, in this order", "LIST" } } },
        { VIEW_SELECTION,
          { { "workload", 0, 0, list, (void *)&options->workload_texts,
              "Show only these workloads and suites, in this order", "LIST" } } },
        { VIEW_LABELS,
          { { "label", 0, 0, list, (void *)&options->label_texts,
              "Call a variant by this text in figures and tables", "VARIANT=TEXT" } } },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if (which & groups[i].flag) {
            invocation_add_flags(invocation, groups[i].entries);
        }
    }
}

void view_options_clear(ViewOptions *options)
{
    g_strfreev(options->label_texts);
    g_strfreev(options->workload_texts);
    g_strfreev(options->variant_texts);
    g_free(options->baseline);
}

/* A word that is a name as it stands is not split, since names may hold commas. */
static GPtrArray *read_names(char *const *texts, const GPtrArray *known,
                             GPtrArray *(*split)(const char *text))
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (; *texts != NULL; texts++) {
        g_autoptr(GPtrArray) parts = texts_contain(known, *texts) ? NULL : split(*texts);

        for (guint i = 0; i < (parts != NULL ? parts->len : 1); i++) {
            const char *name = parts != NULL ? parts->pdata[i] : *texts;

            if (!texts_contain(names, name)) {
                g_ptr_array_add(names, g_strdup(name));
            }
        }
    }
    return names;
}

static GPtrArray *split_workloads(const char *text)
{
    return options_split((char *[]){ (char *)text, NULL });
}

/* A suite stands for those of its members that are there. */
static void expand_suites(GPtrArray *names, const GPtrArray *known)
{
    for (guint i = names->len; i-- > 0;) {
        g_autofree char *path = texts_contain(known, names->pdata[i])
                                    ? NULL
                                    : catalog_find(CATALOG_SUITE, names->pdata[i]);
        g_autoptr(GPtrArray) members =
            path != NULL ? work_expand((char *[]){ path, NULL }, NULL, NULL) : NULL;
        guint n_added = 0;

        for (guint k = 0; members != NULL && k < members->len; k++) {
            g_autofree char *name = work_name(members->pdata[k]);

            if (texts_contain(known, name)) {
                g_ptr_array_insert(names, (gint)(i + ++n_added), g_steal_pointer(&name));
            }
        }
        if (n_added > 0) {
            g_ptr_array_remove_index(names, i);
        }
    }
}

static bool check_known(const char *what, const GPtrArray *names, const GPtrArray *known,
                        GError **error)
{
    for (guint i = 0; names != NULL && i < names->len; i++) {
        if (!texts_contain(known, names->pdata[i])) {
            return harness_fail_unknown(error, what, names->pdata[i], known);
        }
    }
    return names == NULL || names->len > 0 || harness_fail(error, "--%s names no %s", what, what);
}

/* A label may hold '=' itself, so the longest one that fits is meant. */
static bool add_label(GHashTable *labels, const char *text, const GPtrArray *known, GError **error)
{
    for (const char *sign = text + strlen(text); sign > text; sign--) {
        g_autofree char *variant = g_strndup(text, (size_t)(sign - text));

        if (*sign == '=' && texts_contain(known, variant)) {
            g_hash_table_insert(labels, g_steal_pointer(&variant), g_utf8_make_valid(sign + 1, -1));
            return true;
        }
    }
    if (strchr(text, '=') == NULL) {
        return harness_fail(
            error, "cannot read the label '%s'; write one as in --label 'omp=Our tool'", text);
    }
    g_autofree char *name = g_strndup(text, (size_t)(strrchr(text, '=') - text));
    return harness_fail_unknown(error, "variant", name, known);
}

static bool choose(View *view, const ViewOptions *options, Opening opening, GError **error)
{
    g_autoptr(Grid) all = grid_new(view->results);
    g_autoptr(GPtrArray) workloads = grid_workloads(all);
    bool is_lenient = opening != OPEN_ALONE;

    /* So a variant has one colour, whichever of the others a figure shows. */
    for (guint v = 0; v < all->variants->len; v++) {
        look_series(&view->look, all->variants->pdata[v]);
    }
    if (all->n_replaced > 0 && opening != OPEN_IN_SERIES) {
        print_warning("%u cells were measured again; the last are shown", all->n_replaced);
    }
    if (options->variant_texts != NULL) {
        view->variants = read_names(options->variant_texts, all->variants, variants_expand_labels);
    }
    if (options->workload_texts != NULL) {
        view->workloads = read_names(options->workload_texts, workloads, split_workloads);
        expand_suites(view->workloads, workloads);
    }
    for (char **text = options->label_texts; text != NULL && *text != NULL; text++) {
        if (!add_label(view->look.labels, *text, all->variants, is_lenient ? NULL : error) &&
            !is_lenient) {
            return false;
        }
    }
    return is_lenient ||
           (check_known("variant", view->variants, all->variants, error) &&
            check_known("workload", view->workloads, workloads, error) &&
            (options->baseline == NULL || check_baseline(all, options->baseline, error)));
}

View *view_open(const char *folder, const ViewOptions *options, Opening opening, GError **error)
{
    g_autoptr(View) view = g_new0(View, 1);

    view->look.labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    view->look.series = g_ptr_array_new();
    view->look.width_pt = TWO_COLUMNS_PT;
    view->results = results_load(folder, error);
    if (view->results == NULL) {
        return NULL;
    }
    if (view->results->warning != NULL) {
        print_warning("%s", view->results->warning);
    }
    if (!choose(view, options, opening, error)) {
        g_prefix_error(error, "%s: ", folder);
        return NULL;
    }
    view->look.baseline =
        options->baseline != NULL ? options->baseline : results_baseline(view->results);
    view->grid = grid_select(
        view->results, (Selection){ .workloads = view->workloads, .variants = view->variants });
    return g_steal_pointer(&view);
}

void view_free(View *view)
{
    grid_free(view->grid);
    g_clear_pointer(&view->variants, g_ptr_array_unref);
    g_clear_pointer(&view->workloads, g_ptr_array_unref);
    g_ptr_array_unref(view->look.series);
    g_hash_table_unref(view->look.labels);
    results_free(view->results);
    g_free(view);
}
