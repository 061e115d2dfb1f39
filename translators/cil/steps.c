/* Runs a parallel loop by slices. Its bounds are parameters already, so a slice is another call. */
#include "translators/cil/method.h"

#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"

#include <string.h>

typedef struct {
    const BeCil *method;
    const Edition *edition;
    const BeCilValue *values;
    const Arrays *arrays; /* as the whole loop uses them */
    const BeCilHost *host;
    int pair; /* of bounds; -1 if it is one iteration */
    int64_t from;
    int is_stuck;
} Context;

static bool is_bound(const Input *input, int number)
{
    return input->kind == INPUT_BOUND && input->number == number;
}

static GHashTable *bind_slice(BeSlice slice, Module *scratch)
{
    const Context *context = slice.context;
    const Decompiled *code = context->method->code;
    size_t size_bytes = code->inputs->len * sizeof *context->values;
    BeCilValue *values =
        memcpy(module_allocate(scratch, size_bytes + 1), context->values, size_bytes);

    for (guint i = 0; context->pair >= 0 && i < code->inputs->len; i++) {
        if (is_bound(code->inputs->pdata[i], 2 * context->pair)) {
            values[i].bits = context->from + slice.first;
        } else if (is_bound(code->inputs->pdata[i], 2 * context->pair + 1)) {
            values[i].bits = context->from + slice.end;
        }
    }
    return facts_bind(code, context->edition->code.function, values, scratch);
}

static void describe_reductions(const Context *context, BeArray *list, GHashTable *bound,
                                Module *scratch)
{
    const Function *function = context->edition->code.function;
    const GPtrArray *reductions = ((const Stmt *)function->body->pdata[0])->reductions;

    for (guint i = 0; i < reductions->len; i++) {
        const Reduction *reduction = reductions->pdata[i];
        guint index = 0;

        g_ptr_array_find(function->params, reduction->array, &index);
        be_reduces(&list[context->arrays->slots[index]], host_operator(reduction->op),
                   (BeType)reduction->array->type,
                   expr_fold(scratch, reduction->first, bound)->integer,
                   expr_fold(scratch, reduction->count, bound)->integer);
    }
}

/* The host has thread-local values of its own, so it does without the device's. */
static void describe(BeSlice slice, BeArray *list)
{
    const Context *context = slice.context;
    const Decompiled *code = context->method->code;
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound = bind_slice(slice, scratch);
    Arrays arrays = { context->arrays->count,
                      memcpy(list, context->arrays->list, context->arrays->count * sizeof *list),
                      context->arrays->slots, 0 };

    arrays_describe(&arrays, code, context->edition, bound, scratch);
    for (guint i = 0; i < code->params->len; i++) {
        if (arrays.slots[i] >= 0 &&
            shares_hold_locals(code, ((const Param *)code->params->pdata[i])->input)) {
            list[arrays.slots[i]].flags |= BE_DEVICE_ONLY;
        }
    }
    if (context->pair >= 0) {
        describe_reductions(context, list, bound, scratch);
    }
    if (context->edition->may_fault) {
        be_reduces(&list[arrays.count - 1], BE_MAX, BE_I32, 0, 1);
    }
}

static void launch(BeSlice slice, BeCall *call, const BeArray *list)
{
    Context *context = (Context *)slice.context;
    g_autoptr(Module) scratch = module_new();
    g_autoptr(GHashTable) bound = bind_slice(slice, scratch);

    if (!edition_launch(
            context->edition, call, bound,
            &(Arrays){ context->arrays->count, (BeArray *)list, context->arrays->slots, 0 },
            scratch)) {
        g_atomic_int_set(&context->is_stuck, true);
    }
}

static void run_on_host(BeSlice slice)
{
    const Context *context = slice.context;

    context->host->run(context->pair, context->from + slice.first, context->from + slice.end,
                       be_host_workers());
}

/* The loops of a For2D may have been swapped. */
static int find_pair(const Decompiled *code, const Function *function)
{
    const Stmt *loop = function->body->len == 1 ? function->body->pdata[0] : NULL;

    for (guint i = 0; code->form == FORM_FOR2D && loop != NULL && i < code->params->len; i++) {
        if (is_bound(((const Param *)code->params->pdata[i])->input, 3) &&
            expr_uses(loop->limit, function->params->pdata[i])) {
            return 1;
        }
    }
    return loop != NULL && loop->is_parallel ? 0 : -1;
}

void steps_prepare(const BeCil *method, Edition *edition)
{
    size_t n_arrays = 1;

    for (guint i = 0; i < method->code->params->len; i++) {
        n_arrays += ((const Param *)method->code->params->pdata[i])->kind == PARAM_MEMORY &&
                    edition->code.params[i].storage == i;
    }
    edition->sliced =
        method->metadata->uses_work_item ? -1 : find_pair(method->code, edition->code.function);
    edition->streamed = (BeStep){ .region = edition->region,
                                  .key = method->digest,
                                  .n_arrays = n_arrays,
                                  .describe = describe,
                                  .launch = launch,
                                  .balance = BE_ON_FIRST_DEVICE };
    edition->split = edition->streamed;
    edition->split.run_on_host = run_on_host;
    edition->split.balance = method->distribution.balance;
}

/* Returns false if the code does not use it. */
static bool find_bound(const Decompiled *code, const BeCilValue *values, int number, int64_t *bound)
{
    for (guint i = 0; i < code->inputs->len; i++) {
        if (is_bound(code->inputs->pdata[i], number)) {
            *bound = values[i].bits;
            return true;
        }
    }
    return false;
}

bool steps_run(BeCil *method, Edition *edition, BeCall *call, const BeCilValue *values,
               Arrays *arrays, const BeCilHost *host)
{
    Context context = { method, edition, values,
                        arrays, host,    host != NULL && host->is_whole ? -1 : edition->sliced,
                        0,      false };
    int64_t to = 0;
    int64_t count = 1;

    if (context.pair < 0 || !find_bound(method->code, values, 2 * context.pair, &context.from) ||
        !find_bound(method->code, values, 2 * context.pair + 1, &to) ||
        __builtin_sub_overflow(to, context.from, &count)) {
        context.pair = -1;
        count = 1;
    }
    g_mutex_lock(&method->lock);
    BeWork work = method_work(method, values);

    g_mutex_unlock(&method->lock);
    be_step(call, host != NULL ? &edition->split : &edition->streamed, NULL, &context, count,
            work.operations + BE_SLOW_OPERATION * work.slow_operations);
    return !context.is_stuck;
}
