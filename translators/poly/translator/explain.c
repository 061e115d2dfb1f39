/* Says what the just-in-time compiler would make of each scop, at sizes that the file suggests. */
#include "translators/poly/translator/candidates.h"

#include "devices/model/calibration.h"
#include "translators/core/emit/nest.h"
#include "translators/core/ir/text.h"
#include "translators/core/passes/pipelines.h"
#include "translators/poly/settings.h"

#include <inttypes.h>

static GHashTable *suggest_sizes(const Source *source, const Scop *scop, GString *out)
{
    GHashTable *values = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < scop->code->function->params->len; i++) {
        Var *param = scop->code->function->params->pdata[i];

        if (g_hash_table_contains(scop->sizes, param)) {
            const char *label = g_hash_table_lookup(scop->labels, param);
            const Expr *value = expr_integer(scop->code->module, param->type,
                                             source_suggested_size(source, label, USUAL_SIZE));

            g_string_append_printf(out, "%s%s = %" PRId64,
                                   g_hash_table_size(values) == 0 ? ", if " : ", ", label,
                                   value->integer);
            g_hash_table_insert(values, param, (Expr *)value);
        }
    }
    return values;
}

/* Tiles would hide the patterns, so these are of the parallel loops as target=split has them. */
static void explain_accesses(const Scop *scop, const char *place, const Goal *goal, GString *out)
{
    g_autoptr(Module) copy = module_copy(scop->code->module, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Goal own = *goal;
    Optimised optimised;

    own.values = values;
    own.labels = NULL;
    own.is_specialised = false;
    settings_keep_steps(&own);
    g_autoptr(GPtrArray) steps =
        copy != NULL && optimise(copy, module_entry(copy), &own, &optimised, NULL)
            ? nest_find_steps(copy, scop->code->params, place, NULL)
            : NULL;

    for (guint i = 0; steps != NULL && i < steps->len; i++) {
        Offload *step = steps->pdata[i];

        g_string_append_printf(out, "  Step %u, untiled, uses:\n", i + 1);
        offload_append_accesses(out, "    ", &step->code);
    }
}

static void explain_scop(const Source *source, const Scop *scop, const char *settings, GString *out)
{
    g_autofree char *place = scop_place(source, scop);
    g_autofree char *function = cursor_name(scop->construct->function);
    Goal goal = goal_for_host((int)calibration_threads());
    Optimised optimised;

    g_string_append_printf(out, "%s: in %s()", place, function);
    g_autoptr(GHashTable) values = suggest_sizes(source, scop, out);

    settings_apply(settings, &goal);
    goal.hardware.is_device = settings_have(settings, OPTION_TARGET, "opencl") ||
                              (settings_have(settings, OPTION_TARGET, "auto") &&
                               settings_have(settings, OPTION_SHAPE, "gpu"));
    goal.hardware.shape = goal.hardware.is_device && settings_have(settings, OPTION_SHAPE, "gpu")
                              ? SHAPE_GPU
                              : SHAPE_CPU;
    goal.values = values;
    goal.is_specialised = true;
    goal.labels = scop->labels;
    g_string_append_printf(
        out, goal.hardware.shape == SHAPE_GPU ? ", on a GPU:\n" : ", on %d threads:\n",
        goal.hardware.threads);
    g_autoptr(GString) accesses = g_string_new(NULL);

    explain_accesses(scop, place, &goal, accesses);
    if (settings_have(settings, OPTION_TARGET, "split")) {
        settings_keep_steps(&goal);
    }
    bool is_optimised =
        optimise(scop->code->module, (Function *)scop->code->function, &goal, &optimised, out);

    if (optimised.note != NULL) {
        g_string_append_printf(out, "  %s: %s.\n", is_optimised ? "Note" : "It runs as written",
                               optimised.note);
    }
    if (is_optimised && !optimised.gains && settings_have(settings, OPTION_TARGET, "auto")) {
        g_string_append(out, "  That gains nothing, so it runs as written.\n");
    }
    g_string_append(out, accesses->str);
    if (is_optimised && goal.hardware.shape == SHAPE_GPU && optimised.shared > 0 &&
        passes_run(scop->code->module, passes_after_optimising[SHAPE_GPU], NULL, NULL)) {
        g_string_append(out, "  Kernels:\n");
        offload_append_profile(out, "    ", scop->code, scop->code->module, values);
    }
}

char *candidates_explain(const Candidates *candidates, const char *settings)
{
    GString *out = g_string_new(
        candidates->scops->len + candidates->leftovers->len == 0 ? "There are no loops.\n" : "");
    g_autofree char *file = g_path_get_basename(candidates->source->unit->path);

    for (guint i = 0; i < candidates->scops->len; i++) {
        explain_scop(candidates->source, candidates->scops->pdata[i], settings, out);
    }
    for (guint i = 0; i < candidates->leftovers->len; i++) {
        const Leftover *leftover = candidates->leftovers->pdata[i];

        g_string_append_printf(out, "%s:%u: this loop stays as it is%s: %s\n", file,
                               cursor_span(leftover->loop).line,
                               leftover->holds_scops ? ", around others" : "", leftover->reason);
    }
    return g_string_free(out, FALSE);
}
