/* Runs a list of passes. */
#include "translators/core/passes.h"

#include "translators/core/text.h"
#include "translators/core/validate.h"

#define MAX_CLEANINGS 32

static const Pass for_cpu[] = {
    { "inline", pass_inline },   { "windows", pass_windows },
    { "jam", pass_jam },         { "chains", pass_chains },
    { "flatten", pass_flatten }, { "inline", pass_inline }, /* those that take arrays */
    { "outline", pass_outline }, { "reductions", pass_reductions },
    { "outline", pass_outline }, /* the loops that combine partial results */
    { "spill", pass_spill },     { "stretches", pass_stretches },
    { "modes", pass_modes },     { "lanes", pass_lanes },
    { "borders", pass_borders }, { "logic", pass_logic },
    { "hoist", pass_hoist },     { NULL, NULL },
};

static const Pass for_gpu[] = {
    { "widen", pass_widen },
    { "flatten", pass_flatten },
    { "outline", pass_outline },
    { "group-reductions", pass_group_reductions },
    { "outline", pass_outline }, /* likewise */
    { "spill", pass_spill },
    { "interleave", pass_interleave },
    { NULL, NULL },
};

const Pass *const passes_for_shape[N_SHAPES] = { [SHAPE_CPU] = for_cpu, [SHAPE_GPU] = for_gpu };

static const Pass optimised_for_cpu[] = {
    { "single", pass_single },         { "flatten", pass_flatten },
    { "inline", pass_inline },         { "outline", pass_outline },
    { "reductions", pass_reductions }, { "outline", pass_outline }, /* likewise */
    { "spill", pass_spill },           { "stretches", pass_stretches },
    { "borders", pass_borders },       { "select", pass_select },
    { "promote", pass_promote },       { NULL, NULL },
};

static const Pass optimised_for_gpu[] = {
    { "widen", pass_widen },
    { "single", pass_single },
    { "flatten", pass_flatten },
    { "outline", pass_outline },
    { "group-reductions", pass_group_reductions },
    { "outline", pass_outline }, /* likewise */
    { "spill", pass_spill },
    { "interleave", pass_interleave },
    { "promote", pass_promote },
    { NULL, NULL },
};

const Pass *const passes_after_optimising[N_SHAPES] = {
    [SHAPE_CPU] = optimised_for_cpu, [SHAPE_GPU] = optimised_for_gpu
};

const Pass passes_for_threads[] = {
    { "flatten", pass_flatten },
    { "inline", pass_inline },
    { "outline", pass_outline },
    { "reductions", pass_reductions },
    { "outline", pass_outline }, /* likewise */
    { "stretches", pass_stretches },
    { "borders", pass_borders },
    { "select", pass_select },
    { "promote", pass_promote },
    { NULL, NULL },
};

const Pass passes_for_own_loops_on_threads[] = {
    { "inline", pass_inline },
    { "windows", pass_windows },
    { "jam", pass_jam },
    { "chains", pass_chains },
    { "flatten", pass_flatten },
    { "inline", pass_inline }, /* those that take arrays */
    { "outline", pass_outline },
    { "reductions", pass_reductions },
    { "outline", pass_outline }, /* likewise */
    { "stretches", pass_stretches },
    { "modes", pass_modes },
    { "borders", pass_borders },
    { "hoist", pass_hoist },
    { NULL, NULL },
};

static bool inspect(const Module *module, const char *after, GString *trace, GError **error)
{
    if (trace != NULL) {
        g_autofree char *text = module_to_text(module);

        g_string_append_printf(trace, "---- after %s\n%s", after, text);
    }
    if (!module_validate(module, error)) {
        g_prefix_error(error, "the IR is invalid after %s: ", after);
        return false;
    }
    return true;
}

bool passes_run(Module *module, const Pass *passes, GString *trace, GError **error)
{
    bool ok = inspect(module, "the front end", trace, error);

    for (; ok && passes->name != NULL; passes++) {
        ok = !passes->run(module) || inspect(module, passes->name, trace, error);
    }
    return ok;
}

void passes_clean_up(Module *module)
{
    bool has_changed = true;

    for (int i = 0; has_changed && i < MAX_CLEANINGS; i++) {
        has_changed = pass_copies(module);
        has_changed |= pass_propagate(module);
        has_changed |= pass_branches(module);
    }
}
