/* The methods that are known by name: of arrays, Interlocked, types, bits and Hybrid.WorkItem. */
#include "translators/cil/decompiler/lift.h"

#include <string.h>

static bool is_named(const CilMethod *method, const char *name)
{
    return g_str_equal(method->name, name);
}

/* Get, Set and Address, which an array of several dimensions has in the place of instructions. */
static bool call_accessor(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments,
                          const Value **result)
{
    const Expr *subscripts[IR_MAX_RANK] = { NULL };
    int rank = method->owner->rank;
    bool stores = is_named(method, "Set");

    if (rank > IR_MAX_RANK || (int)arguments->len != 1 + rank + stores ||
        !(stores || is_named(method, "Get") || is_named(method, "Address"))) {
        return false;
    }
    for (int dim = 0; dim < rank; dim++) {
        subscripts[dim] = value_number(lifter, arguments->pdata[1 + dim]);
    }
    const Value *place = place_of_element(lifter, arguments->pdata[0], rank, subscripts);

    if (stores) {
        place_store(lifter, place, arguments->pdata[1 + rank]);
    } else {
        *result = is_named(method, "Get") ? place_load(lifter, place) : place;
    }
    return true;
}

/* Returns the constant from 0 up to `end` that `value` is, or else refuses. */
static int dimension_in(Lifter *lifter, const Value *value, int end)
{
    const Expr *dim = value_number(lifter, value);

    if (dim->kind != EXPR_CONSTANT || dim->integer < 0 || dim->integer >= end) {
        refuse(lifter, "the dimension has to be a constant from 0 to %d", end - 1);
        return 0;
    }
    return (int)dim->integer;
}

static const Expr *measure_array(Lifter *lifter, const CilMethod *method,
                                 const GPtrArray *arguments)
{
    Module *module = lifter->module;
    const Value *array = arguments->pdata[0];
    const Expr *count = expr_i64(module, 1);

    input_follow(lifter, array);
    if (lifter->refusal != NULL || array->input->kind != INPUT_ARRAY) {
        return NULL;
    }
    if (arguments->len == 2) {
        const Expr *length = input_length(
            lifter, array, dimension_in(lifter, arguments->pdata[1], array->type->rank));

        return is_named(method, "GetLength") || is_named(method, "GetLongLength") ? length
               : is_named(method, "GetUpperBound")
                   ? expr_binary(module, OP_SUB, length, expr_integer(module, TYPE_I32, 1))
               : is_named(method, "GetLowerBound") ? expr_integer(module, TYPE_I32, 0)
                                                   : NULL;
    }
    for (int dim = 0; dim < array->type->rank; dim++) {
        count = expr_binary(module, OP_MUL, count, input_length(lifter, array, dim));
    }
    return is_named(method, "get_LongLength") ? count
           : is_named(method, "get_Length")   ? lift_narrowing(lifter, count, TYPE_I32)
           : is_named(method, "get_Rank")     ? expr_integer(module, TYPE_I32, array->type->rank)
                                              : NULL;
}

/* .NET compares the bits. Short of telling NaNs apart, this does too. */
static const Expr *is_same(Module *module, const Expr *a, const Expr *b)
{
    const Expr *is_equal = expr_binary(module, OP_EQ, a, b);

    if (!type_is_real(a->type)) {
        return is_equal;
    }
    const Expr *signs_agree = expr_binary(module, OP_EQ, expr_op(module, OP_SIGNBIT, a, NULL, NULL),
                                          expr_op(module, OP_SIGNBIT, b, NULL, NULL));
    const Expr *are_nans = expr_binary(module, OP_AND, expr_op(module, OP_ISNAN, a, NULL, NULL),
                                       expr_op(module, OP_ISNAN, b, NULL, NULL));

    return expr_binary(module, OP_OR, expr_binary(module, OP_AND, is_equal, signs_agree), are_nans);
}

/* Returns what the place becomes, or NULL. Those that add return that; the others, what it was. */
static const Expr *updated(Module *module, const CilMethod *method, const Expr *old,
                           const Expr *const *operands, bool *returns_new)
{
    const Expr *one = expr_integer(module, old->type, 1);
    guint count = method->params->len - 1;

    *returns_new =
        is_named(method, "Add") || is_named(method, "Increment") || is_named(method, "Decrement");
    if (count == 2 && is_named(method, "CompareExchange")) {
        return expr_op(module, OP_SELECT, is_same(module, old, operands[1]), operands[0], old);
    }
    if (count == 1 && is_named(method, "Exchange")) {
        return operands[0];
    }
    if (type_is_real(old->type) || count > 1) {
        return NULL;
    }
    if (count == 0) {
        return *returns_new ? expr_op(module, is_named(method, "Decrement") ? OP_SUB : OP_ADD, old,
                                      one, NULL)
               : is_named(method, "Read") ? old
                                          : NULL;
    }
    return *returns_new || is_named(method, "And") || is_named(method, "Or")
               ? expr_op(module,
                         *returns_new              ? OP_ADD
                         : is_named(method, "And") ? OP_BIT_AND
                                                   : OP_BIT_OR,
                         old, operands[0], NULL)
               : NULL;
}

static const Expr *interlock(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments)
{
    Module *module = lifter->module;
    const Value *place = lift_hold_value(lifter, arguments->pdata[0]);
    const Expr *operands[2] = { NULL };
    bool returns_new = false;

    if (place->kind < VALUE_TO_CELL || type_size(place->type->scalar) < 4 || arguments->len > 3) {
        return NULL;
    }
    for (guint i = 1; i < arguments->len; i++) {
        operands[i - 1] =
            lift_hold(lifter, lift_fit(lifter, value_number(lifter, arguments->pdata[i]),
                                       place->type->scalar));
    }
    const Expr *target = place_target(lifter, place);
    const Expr *old = expr_var(module, var_new(module, "old", target->type));
    const Expr *value = updated(module, method, old, operands, &returns_new);

    if (value == NULL || target->kind != EXPR_ELEMENT) {
        return NULL;
    }
    Stmt *update = block_add(module, lift_flush(lifter), STMT_ATOMIC);

    update->var = old->var;
    update->target = target;
    update->value = value;
    return lift_hold(lifter, returns_new ? value : old);
}

/* Each iteration is a work-item, in a group of its own. */
static const Expr *ask_work_item(Lifter *lifter, const CilMethod *method,
                                 const GPtrArray *arguments)
{
    Module *module = lifter->module;
    int rank = (lifter->counters[0] != NULL) + (lifter->counters[1] != NULL);

    if (rank == 0 || arguments->len == 0) {
        return rank > 0 && is_named(method, "get_work_dim") ? expr_i64(module, rank) : NULL;
    }
    int dim = dimension_in(lifter, arguments->pdata[0], rank);
    const Expr *counter = lifter->counters[dim];
    const Expr *from =
        input_scalar(lifter, input_find(lifter, INPUT_BOUND, NULL, NULL, 2 * dim), counter->type);
    const Expr *to = input_scalar(lifter, input_find(lifter, INPUT_BOUND, NULL, NULL, 2 * dim + 1),
                                  counter->type);
    const struct {
        const char *name;
        const Expr *value;
    } answers[] = {
        { "get_global_id", counter },
        { "get_global_offset", from },
        { "get_global_size", expr_binary(module, OP_SUB, to, from) },
        { "get_num_groups", expr_binary(module, OP_SUB, to, from) },
        { "get_group_id", expr_binary(module, OP_SUB, counter, from) },
        { "get_local_id", expr_i64(module, 0) },
        { "get_local_size", expr_i64(module, 1) },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        if (is_named(method, answers[i].name)) {
            return answers[i].value;
        }
    }
    return NULL;
}

static const Expr *reinterpret(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments)
{
    const CilType *from = method->params->pdata[0];

    return arguments->len == 1 && from->kind == KIND_NUMBER &&
                   method->result->scalar != TYPE_BOOL &&
                   type_size(from->scalar) == type_size(method->result->scalar) &&
                   (strstr(method->name, "Bits") != NULL || is_named(method, "BitCast"))
               ? lift_reinterpretation(
                     lifter,
                     lift_fit(lifter, value_number(lifter, arguments->pdata[0]), from->scalar),
                     method->result->scalar)
               : NULL;
}

/* As in `typeof(T) == typeof(int)`. */
static const Value *ask_type(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments)
{
    const Value *first = arguments->pdata[0];
    const Value *last = arguments->pdata[arguments->len - 1];

    if (first->kind != VALUE_TOKEN || last->kind != VALUE_TOKEN || first->type == NULL ||
        last->type == NULL) {
        return NULL;
    }
    return is_named(method, "GetTypeFromHandle") ? first
           : is_named(method, "op_Equality") || is_named(method, "op_Inequality")
               ? value_of(lifter, expr_integer(lifter->module, TYPE_BOOL,
                                               (first->type == last->type) ==
                                                   is_named(method, "op_Equality")))
               : NULL;
}

static bool make_constants(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments,
                           const Value **result)
{
    if (arguments->len == 2 && is_named(method, "InitializeArray")) {
        return array_initialise(lifter, arguments->pdata[0], arguments->pdata[1]);
    }
    const CilType *span = method->result;
    const CilField *first =
        span->kind == KIND_STRUCT && span->fields->len == 3 ? span->fields->pdata[0] : NULL;
    const Value *array =
        first != NULL && first->type->kind == KIND_ARRAY && is_named(method, "CreateSpan")
            ? array_of_constants(lifter, first->type->element, arguments->pdata[0])
            : NULL;

    if (array != NULL) { /* a span's stand-in has an array, a start and a length */
        *result = value_zero(lifter, span);
        (*result)->members[0] = array;
        (*result)->members[2] = value_of(lifter, input_length(lifter, array, 0));
    }
    return array != NULL;
}

/* .NET's own code has a portable way beside each instruction of a processor. */
static bool asks_for_intrinsics(const Lifter *lifter, const CilMethod *method)
{
    return lifter->frame->method->is_library &&
           g_str_has_prefix(method->owner->name, "System.Runtime.Intrinsics.") &&
           (is_named(method, "get_IsSupported") || is_named(method, "get_IsHardwareAccelerated"));
}

bool lift_library_call(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments,
                       const Value **result)
{
    const char *owner = method->owner->name;

    if (method->owner->kind == KIND_ARRAY) {
        return call_accessor(lifter, method, arguments, result);
    }
    if (arguments->len > 0 && g_str_equal(owner, "System.Type")) {
        *result = ask_type(lifter, method, arguments);
        return *result != NULL;
    }
    if (arguments->len > 0 &&
        g_str_equal(owner, "System.Runtime.CompilerServices.RuntimeHelpers")) {
        return make_constants(lifter, method, arguments, result);
    }
    const Expr *number =
        method->result->kind != KIND_NUMBER     ? NULL
        : asks_for_intrinsics(lifter, method)   ? expr_integer(lifter->module, TYPE_BOOL, false)
        : g_str_equal(owner, "Hybrid.WorkItem") ? ask_work_item(lifter, method, arguments)
        : arguments->len == 0                   ? NULL
        : g_str_equal(owner, "System.Array") && method->has_this && arguments->len <= 2
            ? measure_array(lifter, method, arguments)
        : g_str_equal(owner, "System.BitConverter") ||
                g_str_equal(owner, "System.Runtime.CompilerServices.Unsafe")
            ? reinterpret(lifter, method, arguments)
        : g_str_equal(owner, "System.Threading.Interlocked")
            ? interlock(lifter, method, arguments)
            : lift_math_call(lifter, method, arguments);

    *result =
        number != NULL ? value_of(lifter, lift_fit(lifter, number, method->result->scalar)) : NULL;
    return number != NULL;
}
