/* Runs one instruction on the symbolic stack. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/effects.h"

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

/* A string can only be handed on, as to a method that may throw. */
static const Value *make(Lifter *lifter, const Instruction *instruction)
{
    const void *token = GUINT_TO_POINTER((guint)instruction->operand);
    const CilType *type = g_hash_table_lookup(lifter->frame->method->types, token);
    const CilField *field = g_hash_table_lookup(lifter->frame->method->fields, token);
    const Expr *length = NULL;

    if (instruction->action == DO_STACK_MEMORY) {
        discard(lifter, stack_pop(lifter));
        return value_keep(lifter, (Value){ .kind = VALUE_STACK_MEMORY });
    }
    if (instruction->action == DO_NEW_ARRAY && type != NULL) {
        length = value_number(lifter, stack_pop(lifter));
        return array_new(lifter, type, 1, &length);
    }
    if (instruction->action == DO_TOKEN && (type != NULL || field != NULL)) {
        return value_keep(lifter, (Value){ .kind = VALUE_TOKEN, .type = type, .field = field });
    }
    if (instruction->action == DO_SIZE && type != NULL &&
        (type->kind == KIND_NUMBER || type->kind == KIND_STRUCT)) {
        return value_of(lifter,
                        expr_integer(lifter->module, TYPE_I32,
                                     type->kind == KIND_STRUCT ? type->size_bytes
                                                               : (int64_t)type_size(type->scalar)));
    }
    if (instruction->action != DO_STRING) {
        refuse(lifter, "it has an instruction that no device has ('%s')", instruction->name);
    }
    return value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN });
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
        lift_call(lifter, instruction);
        break;
    case DO_NEW_ARRAY:
    case DO_STACK_MEMORY:
    case DO_STRING:
    case DO_TOKEN:
    case DO_SIZE:
        stack_push(lifter, make(lifter, instruction));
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
