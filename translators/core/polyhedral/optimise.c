/* Takes a function through the optimiser's phases, and steps down when isl gives up. */
#include "translators/core/polyhedral/optimise.h"

#include "translators/core/ir/fold.h"
#include "translators/core/polyhedral/nest/temporaries.h"
#include "translators/core/polyhedral/nest/tidy.h"
#include "translators/core/polyhedral/overlapped.h"
#include "translators/core/polyhedral/schedule/tree.h"

#include <unistd.h>

#define DEFAULT_CACHE_BYTES (512 << 10)

Goal goal_for_host(int threads)
{
    long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    Goal goal = { .hardware = { .shape = SHAPE_CPU,
                                .threads = threads,
                                .vector_bytes = 16,
                                .n_vectors = 32,
                                .cache_bytes = cache_bytes > 0
                                                   ? CLAMP(cache_bytes, 256 << 10, 2 << 20)
                                                   : DEFAULT_CACHE_BYTES },
                  .tile_scale = 1,
                  .max_operations = DEFAULT_ISL_OPERATIONS };

#ifdef __x86_64__
    goal.hardware.vector_bytes = __builtin_cpu_supports("avx512f") ? 64
                                 : __builtin_cpu_supports("avx")   ? 32
                                                                   : 16;
    goal.hardware.n_vectors = goal.hardware.vector_bytes == 64 ? 32 : 16;
#endif
    for (Liberty liberty = 0; liberty < N_LIBERTIES; liberty++) {
        goal.may[liberty] = true;
    }
    return goal;
}

static Block *attempt(Nest *nest, Function *function, Optimised *optimised, GString *explanation)
{
    nest_renew(nest);
    const Node *root = tree_arrange(nest);
    Block *code = nest_has_failed(nest) ? NULL : tree_generate(nest, root, function);

    if (code != NULL) {
        tree_summarise(root, optimised);
    }
    if (code != NULL && explanation != NULL) {
        tree_describe(nest, root, explanation);
    }
    return code;
}

static Block *reschedule(Nest *nest, Function *function, Optimised *optimised, GString *explanation)
{
    Block *code = attempt(nest, function, optimised, explanation);

    if (code == NULL) {
        nest->note = "isl gave up on the schedule, so a simpler one is used";
        nest->goal.may[MAY_FUSE] = nest->goal.may[MAY_TILE] = nest->goal.may[MAY_SKEW] =
            nest->goal.may[MAY_PACK] = false;
        code = attempt(nest, function, optimised, explanation);
    }
    optimised->note = code != NULL ? nest->note : "isl gave up on every schedule";
    optimised->guard = nest->guard;
    return code;
}

bool optimise(Module *module, Function *function, const Goal *goal, Optimised *optimised,
              GString *explanation)
{
    Block *body = module_list(module);

    *optimised = (Optimised){ 0 };
    if (overlapped_tile(module, function, goal, optimised, explanation)) {
        return true;
    }
    tidy(module, function->body, goal);
    temporaries_expand(module, function->body, goal, body);
    g_autoptr(Nest) nest = nest_new(module, function->body, goal, &optimised->note);
    Block *code = nest != NULL ? reschedule(nest, function, optimised, explanation) : NULL;

    g_ptr_array_extend(body, code != NULL ? code : function->body, NULL, NULL);
    function->body = body;
    if (goal->is_specialised) {
        function_fold(module, function, goal->values);
    }
    return code != NULL;
}
