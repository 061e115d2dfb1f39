/* Finds which code a call runs, and hands it its arguments. */
#include "translators/cil/decompiler/lift.h"

static GPtrArray *pop_arguments(Lifter *lifter, guint count)
{
    GPtrArray *arguments = module_list(lifter->module);

    g_ptr_array_set_size(arguments, (gint)count);
    while (count-- > 0) {
        arguments->pdata[count] = (Value *)stack_pop(lifter);
    }
    return arguments;
}

static const Value *invoke(Lifter *lifter, const CilMethod *callee, const GPtrArray *arguments)
{
    const Value *result = NULL;

    if (callee->has_constant) {
        return value_of(lifter,
                        expr_integer(lifter->module, callee->result->scalar, callee->constant));
    }
    if ((callee->is_library || callee->code == NULL) &&
        lift_library_call(lifter, callee, arguments, &result)) {
        return result;
    }
    if (callee->code == NULL) {
        refuse(lifter, "it calls %s.%s, which has no counterpart on a device", callee->owner->name,
               callee->name);
    }
    return lifter->refusal == NULL ? lift_method(lifter, callee, arguments) : NULL;
}

static const Value *construct_array(Lifter *lifter, const CilType *type, const GPtrArray *arguments)
{
    const Expr *lengths[IR_MAX_RANK] = { NULL };

    for (guint dim = 0; dim < arguments->len; dim++) {
        lengths[dim] = value_number(lifter, arguments->pdata[dim]);
    }
    return array_new(lifter, type->element, type->rank, lengths);
}

/* A span's constructor gets an array in the place of the memory from `stackalloc`. */
static void give_stack_memory_a_type(Lifter *lifter, const CilMethod *constructor,
                                     GPtrArray *arguments)
{
    const CilType *array = arguments->len == 2 ? constructor->params->pdata[1] : NULL;

    if (array != NULL && array->kind == KIND_ARRAY &&
        ((const Value *)arguments->pdata[0])->kind == VALUE_STACK_MEMORY) {
        const Expr *length = value_number(lifter, arguments->pdata[1]);

        arguments->pdata[0] = (Value *)array_new(lifter, array->element, 1, &length);
    }
}

static const Value *construct(Lifter *lifter, const CilMethod *constructor)
{
    const CilType *type = constructor->owner;
    bool is_array = type->kind == KIND_ARRAY && type->rank <= IR_MAX_RANK &&
                    (int)constructor->params->len == type->rank + 1;

    if ((type->kind != KIND_STRUCT && !is_array) || !constructor->has_this) {
        refuse(lifter, "it allocates a %s", type->name);
        return NULL;
    }
    lift_flush(lifter);
    GPtrArray *arguments = pop_arguments(lifter, constructor->params->len - 1);

    if (is_array) {
        return construct_array(lifter, type, arguments);
    }
    const Value *place = place_new(lifter, type, "made");

    give_stack_memory_a_type(lifter, constructor, arguments);
    place_store(lifter, place, value_zero(lifter, type));
    g_ptr_array_insert(arguments, 0, (Value *)place);
    invoke(lifter, constructor, arguments);
    return place_load(lifter, place);
}

static const CilDispatch *find_dispatch(const Lifter *lifter, const CilMethod *called,
                                        const Value *receiver)
{
    const GPtrArray *dispatches = lifter->metadata->dispatches;
    const Input *input = receiver->kind == VALUE_REFERENCE && receiver->input->kind == INPUT_HOLDER
                             ? receiver->input
                             : NULL;

    for (guint i = 0; input != NULL && i < dispatches->len; i++) {
        const CilDispatch *dispatch = dispatches->pdata[i];

        if (dispatch->called == called && dispatch->field == input->field && input->number == 0) {
            return dispatch;
        }
    }
    return NULL;
}

/* Returns the method that the receiver has for it, and gives that its own `this`; or NULL. */
static const CilMethod *devirtualise(Lifter *lifter, const CilMethod *called, GPtrArray *arguments)
{
    const Value *receiver = arguments->pdata[0];
    const CilDispatch *dispatch = find_dispatch(lifter, called, receiver);

    if (dispatch == NULL) {
        refuse(lifter, "it makes a virtual call of %s.%s, whose target is not known beforehand",
               called->owner->name, called->name);
        return NULL;
    }
    input_follow(lifter, receiver);
    if (!dispatch->target->has_this) {
        g_ptr_array_remove_index(arguments, 0);
    } else if (dispatch->closure != NULL) {
        arguments->pdata[0] =
            (Value *)place_load(lifter, place_of_field(lifter, receiver, dispatch->closure));
    }
    if (arguments->len != dispatch->target->params->len) {
        refuse_as_invalid(lifter, "a method is called with other arguments than it takes");
    }
    return dispatch->target;
}

static const Value *call(Lifter *lifter, const CilMethod *callee, bool is_virtual)
{
    GPtrArray *arguments = pop_arguments(lifter, callee->params->len);
    const Value *receiver = is_virtual ? arguments->pdata[0] : NULL;

    /* As after the prefix `constrained.` */
    if (is_virtual && receiver->kind >= VALUE_TO_CELL && receiver->type->kind == KIND_OBJECT) {
        receiver = arguments->pdata[0] = (Value *)place_load(lifter, receiver);
    }
    if (is_virtual && callee->is_virtual) {
        callee = devirtualise(lifter, callee, arguments);
    } else if (is_virtual && callee->code != NULL && !value_is_instance(receiver) &&
               ((const CilType *)callee->params->pdata[0])->kind == KIND_OBJECT) {
        input_follow(lifter, receiver);
    }
    return lifter->refusal == NULL ? invoke(lifter, callee, arguments) : NULL;
}

const CilMethod *instruction_callee(const CilMethod *method, const Instruction *instruction)
{
    return instruction->action >= DO_CALL && instruction->action <= DO_NEW
               ? g_hash_table_lookup(method->methods, GUINT_TO_POINTER((guint)instruction->operand))
               : NULL;
}

void lift_call(Lifter *lifter, const Instruction *instruction)
{
    const CilMethod *callee = instruction_callee(lifter->frame->method, instruction);
    bool is_virtual = instruction->action == DO_CALL_VIRTUAL;

    if (callee == NULL || (is_virtual && !callee->has_this)) {
        refuse_as_invalid(lifter, "there is no such method");
        return;
    }
    const Value *result = instruction->action == DO_NEW ? construct(lifter, callee)
                                                        : call(lifter, callee, is_virtual);

    if (result != NULL) {
        stack_push(lifter, result);
    }
}
