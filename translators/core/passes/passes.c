/* Runs a list of passes. */
#include "translators/core/passes/passes.h"

#include "translators/core/ir/text.h"
#include "translators/core/ir/validate.h"

#define MAX_CLEANINGS 32

#define PASS(name) { #name, pass_##name }
#define END { NULL, NULL }

/* A helper that takes an array can be inlined only once accesses are flat. */
#define ARRANGE_FOR_CPU                                                                            \
    PASS(inline), PASS(unroll_inner), PASS(interchange), PASS(unroll_and_jam), PASS(flatten),      \
        PASS(inline)

/* Reductions leave new parallel loops, which combine their partial results. */
#define OUTLINE_FOR_CPU PASS(outline), PASS(reductions), PASS(outline)
#define OUTLINE_FOR_GPU PASS(outline), PASS(group_reductions), PASS(outline)

// clang-format off
static const Pass for_cpu[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(spill), PASS(map_blocked_pairs),
    PASS(unswitch), PASS(vectorise_calls), PASS(split_index_set), PASS(speculate), PASS(licm), PASS(skip_idle_strips), END,
};

const Pass passes_for_own_loops_on_threads[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(map_blocked), PASS(unswitch), PASS(split_index_set), PASS(licm), END,
};

static const Pass for_gpu[] = {
    PASS(fission), PASS(deepen_bands), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(map_cyclic), END,
};

static const Pass optimised_for_cpu[] = {
    PASS(single), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(spill), PASS(map_blocked_pairs),
    PASS(split_index_set), PASS(scalar_replace), END,
};

const Pass passes_for_threads[] = {
    PASS(unroll_strips), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(map_blocked),
    PASS(split_index_set), PASS(scalar_replace), END,
};

static const Pass optimised_for_gpu[] = {
    PASS(deepen_bands), PASS(single), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(map_cyclic), PASS(scalar_replace), END,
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
        has_changed = pass_copy_propagate(module);
        has_changed |= pass_forward_substitute(module);
        has_changed |= pass_if_convert(module);
    }
}
