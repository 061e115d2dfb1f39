/* Runs a list of passes. */
#include "translators/core/passes/passes.h"

#include "translators/core/ir/text.h"
#include "translators/core/ir/validate.h"

#define MAX_CLEANINGS 32

#define PASS(name) { #name, pass_##name }
#define END { NULL, NULL }

/* A helper that takes an array can be inlined only once accesses are flat. */
#define ARRANGE_FOR_CPU                                                                            \
    PASS(inline), PASS(windows), PASS(jam), PASS(chains), PASS(flatten), PASS(inline)

/* Reductions leave new parallel loops, which combine their partial results. */
#define OUTLINE_FOR_CPU PASS(outline), PASS(reductions), PASS(outline)
#define OUTLINE_FOR_GPU PASS(outline), { "group-reductions", pass_group_reductions }, PASS(outline)

#define PAIRED_STRETCHES { "paired-stretches", pass_paired_stretches }

// clang-format off
static const Pass for_cpu[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(spill), PAIRED_STRETCHES,
    PASS(modes), PASS(lanes), PASS(borders), PASS(logic), PASS(hoist), PASS(scout), END,
};

const Pass passes_for_own_loops_on_threads[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(stretches), PASS(modes), PASS(borders), PASS(hoist), END,
};

static const Pass for_gpu[] = {
    PASS(fission), PASS(widen), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(interleave), END,
};

static const Pass optimised_for_cpu[] = {
    PASS(single), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(spill), PAIRED_STRETCHES,
    PASS(borders), PASS(promote), END,
};

const Pass passes_for_threads[] = {
    PASS(strips), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(stretches),
    PASS(borders), PASS(promote), END,
};

static const Pass optimised_for_gpu[] = {
    PASS(widen), PASS(single), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(interleave), PASS(promote), END,
};
// clang-format on

const Pass *const passes_for_shape[N_SHAPES] = { [SHAPE_CPU] = for_cpu, [SHAPE_GPU] = for_gpu };

const Pass *const passes_after_optimising[N_SHAPES] = {
    [SHAPE_CPU] = optimised_for_cpu, [SHAPE_GPU] = optimised_for_gpu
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
