/* Sets up the two sides of a gate, and tells whether they differ. */
#include "harness/gate/sides.h"

#include "harness/base/error.h"
#include "harness/build/fingerprint.h"

/* The manifest, {root} and, where the repository is Breakeven's own, {prefix} all move to the
 * checkout. */
static bool move_to_checkout(Variant *variant, const Checkout *checkout, GError **error)
{
    g_autofree char *path = checkout_counterpart(checkout, variant->manifest->path);

    if (path != NULL && !variant_reload(variant, path, error)) {
        return false;
    }
    Manifest *manifest = variant->manifest;
    char *prefix = checkout_counterpart(checkout, manifest->prefix);
    g_free(manifest->root);
    manifest->root = g_strdup(checkout->root);
    if (prefix != NULL) {
        g_free(manifest->prefix);
        manifest->prefix = prefix;
    }
    return true;
}

static void tell_apart(Variant *base, const GPtrArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++) {
        if (g_str_equal(((const Variant *)candidates->pdata[i])->label, base->label)) {
            g_autofree char *label = base->label;

            base->label = g_strconcat(label, " (base)", NULL);
        }
    }
}

GPtrArray *sides_parse(const char *bases, const char *candidates, const Checkout *checkout,
                       GError **error)
{
    g_autoptr(GPtrArray) variants = variants_parse(candidates, error);
    g_autoptr(GPtrArray) named = variants != NULL ? g_ptr_array_copy(variants, NULL, NULL) : NULL;

    if (variants == NULL) {
        return NULL;
    }
    g_ptr_array_set_free_func(named, NULL);
    /* A single base is read anew for each candidate, since each pair has its own processes. */
    for (guint i = 0; i < named->len; i++) {
        g_autoptr(GPtrArray) all = variants_parse(bases, error);

        if (all == NULL) {
            return NULL;
        }
        if (all->len != 1 && all->len != named->len) {
            harness_fail(error, "there are %u bases for %u candidates; give one, or one for each",
                         all->len, named->len);
            return NULL;
        }
        Variant *base = g_ptr_array_steal_index(all, all->len > 1 ? i : 0);
        g_ptr_array_insert(variants, (gint)(N_SIDES * i), base);
        tell_apart(base, named);
        if (checkout != NULL && !move_to_checkout(base, checkout, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&variants);
}

/* A captured call has the head's data, and so its source too. */
static Workload *load_counterpart(const Workload *head, const Checkout *checkout)
{
    g_auto(GStrv) files =
        g_strdupv(head->files != NULL ? head->files : (char *[]){ head->signature->path, NULL });

    for (char **file = files; *file != NULL; file++) {
        char *path = head->source->captures ? NULL : checkout_counterpart(checkout, *file);

        if (path == NULL) {
            return NULL;
        }
        g_free(*file);
        *file = path;
    }
    g_autoptr(Workload) base =
        workload_load(&(Work){ files, head->files != NULL, head->source }, NULL);

    return base != NULL && g_strcmp0(head->caller, base->caller) == 0 ? g_steal_pointer(&base)
                                                                      : NULL;
}

GPtrArray *sides_use_base_workloads(Plan *plan, const Checkout *checkout, GPtrArray *warnings)
{
    GPtrArray *workloads = g_ptr_array_new_with_free_func((GDestroyNotify)workload_free);

    for (guint i = 0; i < plan->subjects->len; i++) {
        const Subject *subject = plan->subjects->pdata[i];
        Workload *base = load_counterpart(subject->workload, checkout);

        if (base == NULL) {
            g_ptr_array_add(
                warnings,
                g_strdup_printf(
                    "the base has no '%s' with this signature, so both sides use the head's",
                    subject->workload->name));
            continue;
        }
        g_ptr_array_add(workloads, base);
        for (guint v = SIDE_BASE; v < subject->builds->len; v += N_SIDES) {
            ((Build *)subject->builds->pdata[v])->workload = base;
        }
    }
    return workloads;
}

/* Adds a side's tools to `tools`, and returns all that could make it behave otherwise than its
 * twin. */
static char *describe_side(json_t *tools, const Plan *plan, guint index)
{
    const Build *build = ((const Subject *)plan->subjects->pdata[0])->builds->pdata[index];
    g_autoptr(GPtrArray) paths = build_tools(build, &plan->site);
    g_autofree char *manifest = fingerprint_file(build->manifest->path);
    GString *facts = g_string_new(manifest);

    for (guint i = 0; i < build->manifest->options->len; i++) {
        g_string_append_printf(facts, "\n%s",
                               ((const Setting *)build->manifest->options->pdata[i])->value);
    }
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *digest = fingerprint_file(paths->pdata[i]);
        g_autoptr(json_t) tool =
            json_pack("{ss so so}", "side", index % N_SIDES == SIDE_BASE ? "base" : "candidate",
                      "path", json_from_text(paths->pdata[i]), "sha256", json_from_text(digest));
        size_t known = 0;

        g_string_append_printf(facts, "\n%s", json_text_at(tool, "sha256"));
        while (known < json_array_size(tools) && !json_equal(json_array_get(tools, known), tool)) {
            known++;
        }
        if (known == json_array_size(tools)) {
            json_array_append(tools, tool);
        }
    }
    return g_string_free(facts, FALSE);
}

json_t *sides_describe_tools(const Plan *plan, GPtrArray *warnings)
{
    json_t *tools = json_array();
    g_autoptr(json_t) later = json_array();

    for (guint v = 0; v < plan->variants->len; v += N_SIDES) {
        g_autofree char *base = describe_side(tools, plan, v + SIDE_BASE);
        g_autofree char *candidate = describe_side(later, plan, v + SIDE_CANDIDATE);

        if (warnings != NULL && g_str_equal(base, candidate)) {
            g_ptr_array_add(
                warnings, g_strdup_printf(
                              "the two sides of '%s' are identical in their manifest, their "
                              "options and the tools that it names. "
                              "If those should differ, see that it names your tool by {root}, and "
                              "that --prepare builds it. List under 'depends' what a script calls",
                              ((const Variant *)plan->variants->pdata[v + SIDE_CANDIDATE])->label));
        }
    }
    json_array_extend(tools, later);
    return tools;
}
