/* Puts a method into the loop that calls it, lifts it, and cleans up. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

#define MAX_ATTEMPTS 16

/* Argument 0 is the delegate's target. Then come a nest's own, or the array of thread-local values.
 */
static const Value *outside_argument(Lifter *lifter, int number, const CilType *type,
                                     const char *label)
{
    bool is_pointer = type->kind == KIND_POINTER;
    const Value *place = input_place(lifter, input_find(lifter, INPUT_HOLDER, NULL, NULL, number),
                                     is_pointer ? type->element : type, label);

    if (is_pointer && number > 0) {
        refuse(lifter, "its parameter '%s' is a reference to a variable", label);
    }
    return is_pointer ? place : place_load(lifter, place);
}

static const Expr *bound(Lifter *lifter, int number, const CilType *type)
{
    Input *input = input_find(lifter, INPUT_BOUND, NULL, NULL, number);

    input_place(lifter, input, type, number % 2 == 0 ? "from" : "to");
    return input_scalar(lifter, input, type->scalar);
}

/* Statements go into the loop from now on. */
static const Expr *open_loop(Lifter *lifter, const char *hint, const Expr *from, const Expr *to,
                             bool is_parallel)
{
    Stmt *loop = block_count(lifter->module, lifter->block, hint, from, to);

    loop->is_parallel = is_parallel;
    lifter->block = loop->body;
    g_hash_table_add(lifter->steady, loop->var);
    return expr_var(lifter->module, loop->var);
}

static void lift_parallel(Lifter *lifter, const CilMethod *method, GPtrArray *arguments, int rank)
{
    for (int dim = 0; dim < rank; dim++) {
        const CilType *type = method->params->pdata[arguments->len];
        const Expr *from = bound(lifter, 2 * dim, type);

        lifter->counters[dim] = open_loop(lifter, method->names->pdata[arguments->len], from,
                                          bound(lifter, 2 * dim + 1, type), true);
        g_ptr_array_add(arguments, (Value *)value_of(lifter, lifter->counters[dim]));
    }
    if (arguments->len < method->params->len) { /* the ParallelLoopState */
        g_ptr_array_add(arguments, (Value *)value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN }));
    }
    lift_method(lifter, method, arguments);
}

/* Opens a loop over one of `n_shares` ranges of the range. */
static const Expr *open_share(Lifter *lifter, const CilMethod *method, guint param,
                              const Expr *share, const Expr *n_shares)
{
    Module *module = lifter->module;
    const CilType *type = method->params->pdata[param];
    const Expr *from = bound(lifter, 0, type);
    const Expr *to = bound(lifter, 1, type);
    const Expr *trips = expr_binary(module, OP_SUB, expr_cast(module, TYPE_I64, to), from);
    const Expr *each =
        lift_hold(lifter, expr_divide_up(module, trips, expr_cast(module, TYPE_I64, n_shares)));
    const Expr *first = lift_hold(
        lifter,
        expr_binary(module, OP_MIN, to,
                    expr_binary(module, OP_ADD, from, expr_binary(module, OP_MUL, share, each))));
    const Expr *end = expr_binary(module, OP_MIN, to, expr_binary(module, OP_ADD, first, each));

    return open_loop(lifter, method->names->pdata[param], expr_cast(module, type->scalar, first),
                     lift_hold(lifter, expr_cast(module, type->scalar, end)), false);
}

/* Each thread-local value takes a share of the iterations, in order. An array stays the same one.
 */
static void lift_with_locals(Lifter *lifter, const CilMethod *method, GPtrArray *arguments)
{
    const Value *locals = outside_argument(lifter, 1, lifter->metadata->locals,
                                           method->names->pdata[method->names->len - 1]);

    input_follow(lifter, locals);
    if (lifter->refusal != NULL || locals->input->kind != INPUT_ARRAY) {
        refuse(lifter, "its thread-local values are no array");
        return;
    }
    const Expr *n_shares = input_length(lifter, locals, 0);
    const Expr *share = open_loop(lifter, "share", expr_i64(lifter->module, 0), n_shares, true);
    const Value *kept = place_of_element(lifter, locals, 1, &share);
    const Value *local = place_new(lifter, lifter->metadata->locals->element, "local");
    Block *outside = lifter->block;

    place_store(lifter, local, place_load(lifter, kept));
    lifter->counters[0] = open_share(lifter, method, arguments->len, share, n_shares);
    g_ptr_array_add(arguments, (Value *)value_of(lifter, lifter->counters[0]));
    g_ptr_array_add(arguments, (Value *)value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN }));
    g_ptr_array_add(arguments, (Value *)place_load(lifter, local));
    const Value *result = lift_method(lifter, method, arguments);

    if (result == NULL || (local->type->kind == KIND_ARRAY &&
                           (result->kind != VALUE_REFERENCE || result->input != locals->input))) {
        refuse(lifter, "it does not return the thread-local array that it was given");
    } else if (local->type->kind != KIND_ARRAY) {
        place_store(lifter, local, result);
        lifter->block = outside;
        place_store(lifter, kept, place_load(lifter, local));
    }
}

static void lift_nest(Lifter *lifter, const CilMethod *method, GPtrArray *arguments)
{
    for (guint i = arguments->len; i < method->params->len; i++) {
        g_ptr_array_add(arguments, (Value *)outside_argument(lifter, (int)i + !method->has_this,
                                                             method->params->pdata[i],
                                                             method->names->pdata[i]));
    }
    const Value *result = lift_method(lifter, method, arguments);

    if (result != NULL && method->result->kind != KIND_NUMBER) {
        refuse(lifter, "it returns a %s, which is no number", method->result->name);
    } else if (result != NULL) {
        place_store(lifter,
                    input_place(lifter, input_find(lifter, INPUT_RESULT, NULL, NULL, 0),
                                method->result, "result"),
                    result);
    }
}

static bool suits_form(const CilMethod *method, Form form)
{
    guint count = method->params->len - method->has_this;
    bool suits = form == FORM_FOR ? count == 1 || count == 2
                                  : form == FORM_NEST || count == (form == FORM_FOR2D ? 2 : 3);

    for (guint i = 0; suits && form != FORM_NEST && i < (form == FORM_FOR2D ? 2 : 1); i++) {
        Type type = ((const CilType *)method->params->pdata[method->has_this + i])->scalar;

        suits = type == TYPE_I32 || type == TYPE_I64;
    }
    return suits &&
           (form != FORM_LOCAL || method->result == method->params->pdata[method->params->len - 1]);
}

static void lift_entry(Lifter *lifter)
{
    const CilMethod *method = lifter->metadata->methods->pdata[0];
    Form form = lifter->metadata->form;
    GPtrArray *arguments = module_list(lifter->module);

    lifter->module->position = (Position){ 1, 0 };
    if (method->code == NULL || !suits_form(method, form)) {
        refuse(lifter, method->code == NULL ? "its CIL cannot be read"
                                            : "it does not take the loop's counter");
        return;
    }
    if (method->has_this) {
        g_ptr_array_add(arguments,
                        (Value *)outside_argument(lifter, 0, method->params->pdata[0], ""));
    }
    if (form == FORM_FOR || form == FORM_FOR2D) {
        lift_parallel(lifter, method, arguments, form == FORM_FOR ? 1 : 2);
    } else {
        (form == FORM_LOCAL ? lift_with_locals : lift_nest)(lifter, method, arguments);
    }
}

/* Makes `result->module` anew. Returns whether it has learnt something that calls for another. */
static bool attempt(Decompiled *result, const Metadata *metadata, GHashTable *varying,
                    char **refusal)
{
    g_autoptr(GHashTable) steady = g_hash_table_new(NULL, NULL);
    Module *module = module_new();
    Lifter lifter = { .metadata = metadata,
                      .result = result,
                      .module = module,
                      .function = function_new(module, FUNCTION_HOST, "body", TYPE_VOID),
                      .input_vars = module_list(module),
                      .cells = module_list(module),
                      .steady = steady,
                      .stack = module_list(module),
                      .bindings = module_list(module),
                      .varying = varying };

    module_free(result->module);
    result->module = module;
    g_ptr_array_set_size(result->params, 0);
    g_ptr_array_add(module->functions, lifter.function);
    lifter.block = lifter.function->body;
    lift_entry(&lifter);
    *refusal = lifter.refusal;
    return lifter.has_learnt && lifter.refusal == NULL;
}

/* Each variable belongs to the innermost parallel loop. */
static void declare_variables(Module *module, Function *function)
{
    g_autoptr(GPtrArray) used = block_free_vars(function->body);
    Block *body = function->body;

    while (body->len == 1 && ((const Stmt *)body->pdata[0])->is_parallel) {
        body = ((const Stmt *)body->pdata[0])->body;
    }
    for (guint i = used->len; i-- > 0;) {
        if (!g_ptr_array_find(function->params, used->pdata[i], NULL)) {
            block_declare_first(module, body, used->pdata[i]);
        }
    }
}

static void drop_unused_params(Decompiled *result, Function *function)
{
    g_autoptr(GPtrArray) used = block_free_vars(function->body);

    for (guint i = function->params->len; i-- > 0;) {
        if (((const Param *)result->params->pdata[i])->kind != PARAM_EXTENT &&
            !g_ptr_array_find(used, function->params->pdata[i], NULL)) {
            g_ptr_array_remove_index(function->params, i);
            g_ptr_array_remove_index(result->params, i);
        }
    }
}

/* The copy has been validated, and shares no node, so that a fact about one holds for one place. */
static bool finish(Decompiled *result, const Metadata *metadata, GError **error)
{
    g_autoptr(Module) lifted = result->module;
    g_autofree char *place = metadata_place(metadata, (Position){ 1, 0 });

    declare_variables(lifted, module_entry(lifted));
    result->module = NULL;
    if (passes_run(lifted, (Pass[]){ CLEAN_UP, END_OF_PASSES }, NULL, error)) {
        drop_unused_params(result, module_entry(lifted));
        result->module = module_copy(lifted, error);
    }
    g_prefix_error(error, "%s: the decompiler cannot express it: ", place);
    return result->module != NULL;
}

Decompiled *decompile(const Metadata *metadata, GError **error)
{
    g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
    g_autoptr(Decompiled) result = g_new0(Decompiled, 1);
    g_autofree char *refusal = NULL;

    result->memory = module_new();
    result->form = metadata->form;
    result->inputs = module_list(result->memory);
    result->params = module_list(result->memory);
    result->methods = module_list(result->memory);
    for (int count = 1; attempt(result, metadata, varying, &refusal); count++) {
        if (count == MAX_ATTEMPTS) {
            g_autofree char *place = metadata_place(metadata, (Position){ 1, 0 });

            ir_fail(error, "%s: which arrays its loops use does not settle", place);
            return NULL;
        }
    }
    if (refusal != NULL) {
        ir_fail(error, "%s", refusal);
        return NULL;
    }
    return finish(result, metadata, error) ? g_steal_pointer(&result) : NULL;
}

void decompiled_free(Decompiled *decompiled)
{
    if (decompiled != NULL) {
        module_free(decompiled->module);
        module_free(decompiled->memory);
        g_free(decompiled);
    }
}
