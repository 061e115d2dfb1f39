/*
 * The stack of symbolic values. Expressions grow on it as trees, and are given variables only when
 * a statement comes between their place in the code and their use.
 */
#include "translators/cil/decompiler/lift.h"

#include <string.h>

#define MAX_STACK 1024

void refuse(Lifter *lifter, const char *format, ...)
{
    va_list args;

    if (lifter->refusal != NULL) {
        return;
    }
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    g_autofree char *place = metadata_place(lifter->metadata, lifter->module->position);

    va_end(args);
    lifter->refusal = g_strconcat(place, ": ", reason, NULL);
}

void refuse_as_invalid(Lifter *lifter, const char *flaw)
{
    refuse(lifter, "it is not valid CIL: %s", flaw);
}

const Value *value_keep(Lifter *lifter, Value value)
{
    return memcpy(module_allocate(lifter->module, sizeof value), &value, sizeof value);
}

const Value *value_of(Lifter *lifter, const Expr *number)
{
    return value_keep(lifter, (Value){ .kind = VALUE_NUMBER, .n_parts = 1, .parts = { number } });
}

const Value *value_zero(Lifter *lifter, const CilType *type)
{
    Value zero = { .kind = type->kind == KIND_STRUCT ? VALUE_STRUCT
                           : type->kind == KIND_ARRAY || type->kind == KIND_OBJECT
                               ? VALUE_NULL
                               : VALUE_UNKNOWN };

    if (type->kind == KIND_NUMBER) {
        return value_of(lifter, expr_integer(lifter->module, type->scalar, 0));
    }
    if (type->kind == KIND_STRUCT) {
        zero.type = type;
        zero.members = module_allocate(lifter->module, (type->fields->len + 1) * sizeof(Value *));
        for (guint i = 0; i < type->fields->len; i++) {
            zero.members[i] = value_zero(lifter, ((const CilField *)type->fields->pdata[i])->type);
        }
    }
    return value_keep(lifter, zero);
}

bool value_is_instance(const Value *value)
{
    return value->kind == VALUE_TO_ELEMENT && value->type->is_instance;
}

bool value_equal(const Value *a, const Value *b)
{
    bool is_equal = a != NULL && b != NULL && a->kind == b->kind && a->type == b->type &&
                    a->input == b->input && a->place == b->place && a->n_parts == b->n_parts &&
                    a->members == b->members && a->field == b->field;

    for (int i = 0; is_equal && i < a->n_parts; i++) {
        is_equal = expr_equal(a->parts[i], b->parts[i]);
    }
    return is_equal || a == b;
}

static const Expr *make_steady(Lifter *lifter, const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT ||
        (expr->kind == EXPR_VAR && g_hash_table_contains(lifter->steady, expr->var))) {
        return expr;
    }
    const Expr *held = expr_var(lifter->module, var_new(lifter->module, "t", expr->type));

    g_hash_table_add(lifter->steady, held->var);
    block_assign(lifter->module, lifter->block, held, expr);
    return held;
}

static const Value *make_value_steady(Lifter *lifter, const Value *value)
{
    guint length = lifter->block->len;
    Value steady = *value;

    for (int i = 0; i < value->n_parts; i++) {
        steady.parts[i] = make_steady(lifter, value->parts[i]);
    }
    if (value->kind == VALUE_STRUCT) {
        g_autofree const Value **members = g_new(const Value *, value->type->fields->len + 1);
        size_t size_bytes = value->type->fields->len * sizeof(Value *);

        for (guint i = 0; i < value->type->fields->len; i++) {
            members[i] = make_value_steady(lifter, value->members[i]);
        }
        if (lifter->block->len > length) {
            steady.members =
                memcpy(module_allocate(lifter->module, size_bytes), (void *)members, size_bytes);
        }
    }
    return lifter->block->len > length ? value_keep(lifter, steady) : value;
}

Block *lift_flush(Lifter *lifter)
{
    for (guint i = 0; i < lifter->stack->len; i++) {
        lifter->stack->pdata[i] = (Value *)make_value_steady(lifter, lifter->stack->pdata[i]);
    }
    return lifter->block;
}

const Value *lift_hold_value(Lifter *lifter, const Value *value)
{
    g_ptr_array_add(lifter->stack, (Value *)value);
    lift_flush(lifter);
    return g_ptr_array_steal_index(lifter->stack, lifter->stack->len - 1);
}

const Expr *lift_hold(Lifter *lifter, const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT ? expr
                                       : lift_hold_value(lifter, value_of(lifter, expr))->parts[0];
}

void stack_push(Lifter *lifter, const Value *value)
{
    if (lifter->stack->len == MAX_STACK) {
        refuse(lifter, "its stack holds over " G_STRINGIFY(MAX_STACK) " values");
        return;
    }
    bool is_deep = value->kind == VALUE_NUMBER && expr_depth(value->parts[0]) > EASY_DEPTH;

    g_ptr_array_add(lifter->stack, (Value *)(is_deep ? lift_hold_value(lifter, value) : value));
}

const Value *stack_pop(Lifter *lifter)
{
    if (lifter->stack->len <= lifter->frame->base) {
        refuse_as_invalid(lifter, "the stack is empty");
        return value_of(lifter, expr_integer(lifter->module, TYPE_I32, 0));
    }
    return g_ptr_array_steal_index(lifter->stack, lifter->stack->len - 1);
}

const Expr *value_number(Lifter *lifter, const Value *value)
{
    if (value->kind == VALUE_NUMBER) {
        return value->parts[0];
    }
    if (value->kind == VALUE_UNKNOWN || value->kind > VALUE_NULL) {
        refuse(lifter, "it uses a reference or a pointer as a number");
    } else {
        refuse_as_invalid(lifter, "a number is needed");
    }
    return expr_integer(lifter->module, TYPE_I32, 0);
}
