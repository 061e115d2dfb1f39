/* Takes a host function to all the kernels that its options call for. */
#include "translators/core/offload/offload.h"

#include "translators/core/access/annotation.h"
#include "translators/core/analysis/profile.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/text.h"
#include "translators/core/offload/placement.h"
#include "translators/core/passes/pipelines.h"
#include "translators/core/polyhedral/shaping.h"

/* OpenCL promises a buffer of this size. Slices for less would only lengthen the build. */
#define LEAST_DEVICE_BYTES (32 << 20)

void offload_describe(HostCode *code)
{
    if (code->accesses == NULL) {
        code->accesses = accesses_describe(code->module, code->function->params,
                                           code->function->body, code->footprints);
    }
}

static const char **labels_of(const HostCode *code)
{
    const char **labels = g_new(const char *, code->function->params->len + 1);

    for (guint i = 0; i < code->function->params->len; i++) {
        labels[i] = code->params[i].label;
    }
    return labels;
}

void offload_append_accesses(GString *out, const char *indent, HostCode *code)
{
    g_autofree const char **labels = labels_of(code);

    offload_describe(code);
    accesses_append(out, indent, code->module, code->accesses, labels);
}

void offload_append_profile(GString *out, const char *indent, const HostCode *code, Module *shaped,
                            GHashTable *sizes)
{
    g_autofree const char **labels = labels_of(code);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < code->function->params->len; i++) {
        const Expr *size = g_hash_table_lookup(sizes, code->function->params->pdata[i]);

        if (size != NULL) {
            g_hash_table_insert(values, module_entry(shaped)->params->pdata[i], (Expr *)size);
        }
    }
    profile_append(out, indent, shaped, values, labels);
}

static Module *shape_plainly(const HostCode *code, const KernelGoal *goal, Shape shape,
                             GError **error)
{
    bool is_for_threads = shape == SHAPE_THREADS;
    g_autoptr(Module) copy = shaping_tile(code->module, is_for_threads ? SHAPE_CPU : shape,
                                          !is_for_threads, goal->optimiser_runs);
    const Pass *passes = is_for_threads
                             ? (copy != NULL ? passes_for_threads : passes_for_own_loops_on_threads)
                             : (copy != NULL ? passes_after_optimising : passes_for_shape)[shape];

    if (goal->trace != NULL) {
        g_string_append_printf(goal->trace, "---- %s, for %s\n", code->function->name,
                               is_for_threads       ? "threads"
                               : shape == SHAPE_CPU ? "a CPU device"
                                                    : "a GPU");
    }
    if (copy == NULL) {
        const Pass *first = goal->first_passes[is_for_threads ? SHAPE_CPU : shape];

        copy = module_copy(code->module, error);
        if (copy != NULL && first != NULL && !passes_run(copy, first, goal->trace, error)) {
            return NULL;
        }
    }
    return copy != NULL && passes_run(copy, passes, goal->trace, error) ? g_steal_pointer(&copy)
                                                                        : NULL;
}

/* Sets `placed` to NULL if the code has no form for the places. */
static bool shape_placed(const HostCode *code, const KernelGoal *goal, const ArrayPlace *places,
                         Shape shape, Module **placed, GError **error)
{
    g_autoptr(Module) copy = module_copy(code->module, error);

    if (copy == NULL || !placement_apply(copy, code, places)) {
        return copy != NULL;
    }
    if (!passes_run(copy, passes_for_shape[shape], goal->trace, error)) {
        return false;
    }
    placement_tell_kernels(copy);
    *placed = g_steal_pointer(&copy);
    return true;
}

static bool has_place(const HostCode *code, const ArrayPlace *places, Space space, bool is_on_trial)
{
    for (guint i = 0; places != NULL && i < code->function->params->len; i++) {
        if (is_on_trial ? places[i].is_on_trial : places[i].space == space) {
            return true;
        }
    }
    return false;
}

static void forget_places(Kernels *kernels)
{
    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        g_clear_pointer(&kernels->placed[shape], module_free);
    }
    kernels->places = NULL;
}

/* On a CPU, nothing is put on trial: each kind of memory is the same one there, or a copy in it. */
static bool place_kernels(Kernels *kernels, HostCode *code, const KernelGoal *goal, GError **error)
{
    Space wanted = goal->distribution.chooses_places ? SPACE_GLOBAL : goal->distribution.space;

    offload_describe(code);
    kernels->places = placement_choose(code, &goal->distribution);
    for (Shape shape = 0; shape < N_SHAPES && placement_changes_code(code, kernels->places);
         shape++) {
        bool is_wanted =
            goal->shapes[shape] &&
            !(shape == SHAPE_CPU && has_place(code, kernels->places, SPACE_GLOBAL, true));

        if (is_wanted &&
            !shape_placed(code, goal, kernels->places, shape, &kernels->placed[shape], error)) {
            return false;
        }
        if (is_wanted && kernels->placed[shape] == NULL) {
            forget_places(kernels);
        }
    }
    if (wanted != SPACE_GLOBAL && !has_place(code, kernels->places, wanted, false)) {
        kernels->remark = module_printf(
            code->module,
            "this loop has no array that can be put in %s memory, so all stay in global memory",
            space_names[wanted]);
    }
    return true;
}

static bool shape_all(Kernels *kernels, const HostCode *code, const KernelGoal *goal,
                      GError **error)
{
    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        kernels->shaped[shape] =
            goal->shapes[shape] ? shape_plainly(code, goal, shape, error) : NULL;
        if (goal->shapes[shape] && kernels->shaped[shape] == NULL) {
            return false;
        }
    }
    return true;
}

bool kernels_shape(Kernels *kernels, HostCode *code, const KernelGoal *goal, GError **error)
{
    return shape_all(kernels, code, goal, error) && place_kernels(kernels, code, goal, error);
}

bool offload_slice(Offload *offload, const KernelGoal *goal, bool has_threads, GError **error)
{
    KernelGoal own = *goal;
    Slice *slice = offload->slice = slice_new(&offload->code, error);

    if (slice == NULL) {
        return false;
    }
    /* A trial takes turns of one size, and slices have many. */
    own.distribution.space =
        own.distribution.chooses_places ? SPACE_GLOBAL : own.distribution.space;
    own.distribution.chooses_places = false;
    slice->balance = goal->distribution.balance;
    return kernels_shape(&slice->kernels, &slice->code, &own, error) &&
           (!has_threads ||
            (slice->threads = shape_plainly(&slice->code, goal, SHAPE_THREADS, error)) != NULL);
}

static bool may_outgrow_device(const HostCode *code)
{
    double total_bytes = 0;

    for (guint i = 0; i < code->footprints->len; i++) {
        const Var *array = ((const Footprint *)code->footprints->pdata[i])->array;
        const Expr *count = array->extents[0] != NULL ? expr_count(code->module, array) : NULL;

        if (count == NULL || count->kind != EXPR_CONSTANT) {
            return true;
        }
        total_bytes += (double)count->integer * (double)type_size(array->type);
    }
    return total_bytes > LEAST_DEVICE_BYTES;
}

/* What is streamed waits for transfers, so it is not worth the optimiser's time. */
bool offload_shape(Offload *offload, const KernelGoal *goal, GError **error)
{
    KernelGoal streaming = { .distribution.balance = goal->distribution.balance,
                             .shapes = { goal->shapes[SHAPE_CPU], goal->shapes[SHAPE_GPU] },
                             .first_passes = { goal->first_passes[SHAPE_CPU],
                                               goal->first_passes[SHAPE_GPU] } };
    bool splits = goal->distribution.splits;
    bool ok = splits || annotations_have_range(offload->code.annotations)
                  ? offload_slice(offload, goal, splits, error)
                  : kernels_shape(&offload->kernels, &offload->code, goal, error) &&
                        (offload->moves_whole || !may_outgrow_device(&offload->code) ||
                         !slice_is_possible(&offload->code) ||
                         offload_slice(offload, &streaming, false, error));

    if (!ok) {
        g_prefix_error(error, "%s: a fault in the translator: ", offload->place);
    }
    return ok;
}

bool offload_shape_alternative(Offload *offload, const KernelGoal *goal, bool is_tiled,
                               GError **error)
{
    Optimised optimised = { 0 };
    Module *shaped = offload->kernels.shaped[SHAPE_CPU] =
        is_tiled ? shaping_tile_nest(offload->code.module, goal->optimiser_runs, &optimised)
                 : shaping_serialise_nest(offload->code.module);

    if (shaped == NULL) {
        return true;
    }
    offload->alternative = (Alternative){ true, is_tiled, optimised.has_product, optimised.guard };
    if (!passes_run(shaped, (is_tiled ? passes_after_optimising : passes_for_shape)[SHAPE_CPU],
                    goal->trace, error)) {
        g_prefix_error(error, "%s: a fault in the translator: ", offload->place);
        return false;
    }
    return true;
}

void kernels_clear(Kernels *kernels)
{
    forget_places(kernels);
    for (Shape shape = 0; shape < N_SHAPES; shape++) {
        g_clear_pointer(&kernels->shaped[shape], module_free);
    }
}

void offload_clear(Offload *offload)
{
    kernels_clear(&offload->kernels);
    g_clear_pointer(&offload->slice, slice_free);
}
