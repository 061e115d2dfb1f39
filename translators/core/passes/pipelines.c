/* The tables of passes that translators share. */
#include "translators/core/passes/pipelines.h"

/* A helper that takes an array can be inlined only once accesses are flat. */
#define ARRANGE_FOR_CPU                                                                            \
    PASS(inline), PASS(unroll_inner), PASS(interchange), PASS(unroll_and_jam), PASS(flatten),      \
        PASS(inline)

/* Reductions leave new parallel loops, which combine their partial results. */
#define OUTLINE_FOR_CPU PASS(outline), PASS(reductions), PASS(outline)
#define OUTLINE_FOR_GPU PASS(outline), PASS(group_reductions), PASS(outline)

// clang-format off
const Pass passes_for_cleaning[] = {
    PASS(copy_propagate), PASS(forward_substitute), PASS(if_convert), END_OF_PASSES,
};

static const Pass for_cpu[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(spill), PASS(map_blocked_pairs),
    PASS(unswitch), PASS(vectorise_calls), PASS(split_index_set), PASS(speculate), PASS(licm), PASS(skip_idle_strips),
    PASS(predictive_commoning), PASS(widen_subscripts), END_OF_PASSES,
};

const Pass passes_for_own_loops_on_threads[] = {
    ARRANGE_FOR_CPU, OUTLINE_FOR_CPU, PASS(map_blocked), PASS(unswitch), PASS(split_index_set), PASS(licm), END_OF_PASSES,
};

static const Pass for_gpu[] = {
    PASS(fission), PASS(deepen_bands), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(map_cyclic), PASS(predictive_commoning), END_OF_PASSES,
};

static const Pass optimised_for_cpu[] = {
    PASS(unroll_inner), PASS(single), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(spill), PASS(map_blocked_pairs),
    PASS(vectorise_calls),
    PASS(split_index_set), PASS(scalar_replace), PASS(licm), PASS(predictive_commoning), PASS(widen_subscripts), END_OF_PASSES,
};

const Pass passes_for_threads[] = {
    PASS(unroll_strips), PASS(flatten), PASS(inline), OUTLINE_FOR_CPU, PASS(map_blocked),
    PASS(split_index_set), PASS(scalar_replace), END_OF_PASSES,
};

static const Pass optimised_for_gpu[] = {
    PASS(deepen_bands), PASS(single), PASS(flatten), PASS(coalesce), OUTLINE_FOR_GPU, PASS(spill),
    PASS(map_cyclic), PASS(scalar_replace), PASS(predictive_commoning), END_OF_PASSES,
};
// clang-format on

const Pass *const passes_for_shape[N_SHAPES] = { [SHAPE_CPU] = for_cpu, [SHAPE_GPU] = for_gpu };

const Pass *const passes_after_optimising[N_SHAPES] = {
    [SHAPE_CPU] = optimised_for_cpu, [SHAPE_GPU] = optimised_for_gpu
};
