/* Runs one instruction on the symbolic stack. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/effects.h"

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

    if (callee->code != NULL) {
        return lift_method(lifter, callee, arguments);
    }
    if (!lift_library_call(lifter, callee, arguments, &result)) {
        refuse(lifter, "it calls %s.%s, which has no counterpart on a device", callee->owner->name,
               callee->name);
    }
    return result;
}

static void construct(Lifter *lifter, const CilMethod *constructor)
{
    const CilType *type = constructor->owner;

    if (type->kind != KIND_STRUCT || !constructor->has_this) {
        refuse(lifter, "it allocates a %s", type->name);
        return;
    }
    lift_flush(lifter);
    GPtrArray *arguments = pop_arguments(lifter, constructor->params->len - 1);
    const Value *place = place_new(lifter, type, "made");

    place_store(lifter, place, value_zero(lifter, type));
    g_ptr_array_insert(arguments, 0, (Value *)place);
    invoke(lifter, constructor, arguments);
    stack_push(lifter, place_load(lifter, place));
}

static void call(Lifter *lifter, const Instruction *instruction)
{
    const CilMethod *callee = g_hash_table_lookup(lifter->frame->method->methods,
                                                  GUINT_TO_POINTER((guint)instruction->operand));
    bool is_virtual = instruction->action == DO_CALL_VIRTUAL;

    if (callee == NULL || (is_virtual && !callee->has_this)) {
        refuse_as_invalid(lifter, "there is no such method");
    } else if (instruction->action == DO_NEW) {
        construct(lifter, callee);
    } else if (is_virtual && callee->is_virtual) {
        refuse(lifter, "it makes a virtual call of %s.%s", callee->owner->name, callee->name);
    } else {
        const GPtrArray *arguments = pop_arguments(lifter, callee->params->len);

        if (is_virtual && callee->code != NULL) {
            input_follow(lifter, arguments->pdata[0]);
        }
        const Value *result = lifter->refusal == NULL ? invoke(lifter, callee, arguments) : NULL;

        if (result != NULL) {
            stack_push(lifter, result);
        }
    }
}

static const Expr *length_of(Lifter *lifter, const Value *array)
{
    input_follow(lifter, array);
    if (lifter->refusal != NULL || array->input->kind != INPUT_ARRAY || array->type->rank != 1) {
        refuse_as_invalid(lifter, "an array is needed");
        return expr_i64(lifter->module, 0);
    }
    return expr_cast(lifter->module, TYPE_I64, input_length(lifter, array, 0));
}

/* Its checks are still made. */
static void discard(Lifter *lifter, const Value *value)
{
    for (int i = 0; i < value->n_parts; i++) {
        if (expr_has_call(value->parts[i])) {
            lift_hold(lifter, value->parts[i]);
        }
    }
}

/* Returns NULL unless the instruction pushes a number. */
static const Expr *compute(Lifter *lifter, const Instruction *instruction)
{
    switch (instruction->action) {
    case DO_CONSTANT:
        return type_is_real(instruction->type)
                   ? expr_real(lifter->module, instruction->type, instruction->real)
                   : expr_integer(lifter->module, instruction->type, instruction->operand);
    case DO_ARITHMETIC:
        return lift_arithmetic(lifter, instruction);
    case DO_COMPARE:
        return lift_comparison(lifter, instruction);
    case DO_CONVERT:
        return lift_conversion(lifter, instruction);
    case DO_LENGTH:
        return length_of(lifter, stack_pop(lifter));
    default:
        return NULL;
    }
}

void lift_instruction(Lifter *lifter, const Instruction *instruction)
{
    const Expr *number = compute(lifter, instruction);
    const Value *top = NULL;

    switch (instruction->action) {
    case DO_NULL:
        stack_push(lifter, value_keep(lifter, (Value){ .kind = VALUE_NULL }));
        break;
    case DO_DUP:
        top = lift_hold_value(lifter, stack_pop(lifter));
        stack_push(lifter, top);
        stack_push(lifter, top);
        break;
    case DO_POP:
        discard(lifter, stack_pop(lifter));
        break;
    case DO_CLEAR:
        top = stack_pop(lifter);
        place_store(lifter, top, top->type != NULL ? value_zero(lifter, top->type) : top);
        break;
    case DO_COPY:
        top = place_load(lifter, stack_pop(lifter));
        place_store(lifter, stack_pop(lifter), top);
        break;
    case DO_LOAD:
    case DO_STORE:
    case DO_ADDRESS:
        lift_access(lifter, instruction);
        break;
    case DO_CALL:
    case DO_CALL_VIRTUAL:
    case DO_NEW:
        call(lifter, instruction);
        break;
    case DO_REFUSE:
    case DO_THROW:
        refuse(lifter, "it %s ('%s')",
               instruction->refusal != NULL ? instruction->refusal
                                            : "has an instruction that no device has",
               instruction->name);
        break;
    default:
        if (number != NULL) {
            stack_push(lifter, value_of(lifter, number));
        }
        break;
    }
}
