/* Arithmetic and comparisons, as .NET defines them where C does not. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/analysis/intervals.h"

const Expr *lift_fit(Lifter *lifter, const Expr *number, Type type)
{
    Module *module = lifter->module;

    if (type_is_real(number->type) != type_is_real(type)) {
        refuse_as_invalid(lifter, "an integer and a real are mixed");
        return expr_integer(module, type, 0);
    }
    return expr_cast(module, type,
                     number->type == TYPE_U32 ? expr_cast(module, TYPE_I32, number) : number);
}

const Expr *lift_truth(Lifter *lifter, const Value *value)
{
    if (value->kind != VALUE_NUMBER) {
        return expr_not(lifter->module, input_is_null(lifter, value));
    }
    return expr_cast(lifter->module, TYPE_BOOL, value->parts[0]);
}

/* Returns the type that the stack would give the wider of the two. */
static Type shared_type(const Expr *a, const Expr *b, bool is_signed)
{
    bool is_wide = type_size(a->type) == 8 || type_size(b->type) == 8;

    if (type_is_real(a->type)) {
        return is_wide ? TYPE_F64 : TYPE_F32;
    }
    return type_with_sign(is_wide ? TYPE_I64 : TYPE_I32, is_signed);
}

static bool is_unsigned(const Expr *number)
{
    return number->type == TYPE_U32 || number->type == TYPE_U64;
}

static const Expr *compare_references(Lifter *lifter, Op relation, const Value *a, const Value *b)
{
    if (value_is_instance(a) && value_is_instance(b) && a->input == b->input &&
        (relation == OP_EQ || relation == OP_NE)) {
        input_mark(lifter, &a->input->is_written); /* so each object has to be in one place only */
        return expr_binary(lifter->module, relation, a->parts[0], b->parts[0]);
    }
    if (a->kind != VALUE_NULL && b->kind != VALUE_NULL) {
        refuse(lifter, "it compares two references");
    }
    const Expr *exists = lift_truth(lifter, a->kind == VALUE_NULL ? b : a);

    if (relation != OP_EQ && relation != OP_NE && (relation != OP_GT || b->kind != VALUE_NULL)) {
        refuse_as_invalid(lifter, "references have no order");
    }
    return relation == OP_EQ ? expr_not(lifter->module, exists) : exists;
}

const Expr *lift_comparison(Lifter *lifter, const Instruction *instruction)
{
    Module *module = lifter->module;
    const Value *right = stack_pop(lifter);
    const Value *left = stack_pop(lifter);
    Op relation = instruction->op;

    if (left->kind != VALUE_NUMBER || right->kind != VALUE_NUMBER) {
        return compare_references(lifter, relation, left, right);
    }
    const Expr *a = left->parts[0];
    const Expr *b = right->parts[0];
    bool is_equality = relation == OP_EQ || relation == OP_NE;
    Type type = shared_type(a, b, is_equality ? !is_unsigned(a) : !instruction->is_unsigned);

    if (expr_is_integer(b, 0) && !type_is_real(a->type) &&
        (is_equality || (relation == OP_GT && instruction->is_unsigned))) {
        return relation == OP_EQ ? expr_not(module, lift_truth(lifter, left))
                                 : lift_truth(lifter, left);
    }
    a = lift_fit(lifter, a, type);
    b = lift_fit(lifter, b, type);
    if (type_is_real(type) && instruction->is_unsigned && !is_equality) { /* it holds for NaN */
        return expr_not(module, expr_binary(module, op_opposite(relation), a, b));
    }
    return expr_binary(module, relation, a, b);
}

static const Expr *least_of(Module *module, Type type)
{
    return expr_integer(module, type, (int64_t)interval_of_type(type).low);
}

/* Whether `a / b` is the one quotient that does not fit. */
static const Expr *overflows_by(Module *module, const Expr *a, const Expr *b)
{
    return expr_binary(module, OP_AND,
                       expr_binary(module, OP_EQ, b, expr_integer(module, b->type, -1)),
                       expr_binary(module, OP_EQ, a, least_of(module, a->type)));
}

static const Expr *divide(Lifter *lifter, Op op, const Expr *a, const Expr *b)
{
    Module *module = lifter->module;

    if (b->kind == EXPR_CONSTANT && b->integer != 0 && b->integer != -1) {
        return expr_op(module, op, a, b, NULL);
    }
    a = lift_hold(lifter, a);
    b = lift_hold(lifter, b);
    const Expr *divisor = check_require(module, b, expr_cast(module, TYPE_BOOL, b), FAULT_DIVISION);

    if (type_is_signed(a->type)) {
        divisor = check_require(module, divisor, expr_not(module, overflows_by(module, a, b)),
                                FAULT_OVERFLOW);
    }
    return expr_op(module, op, a, divisor, NULL);
}

static const Expr *shift(Lifter *lifter, const Instruction *instruction, const Expr *a,
                         const Expr *count)
{
    Module *module = lifter->module;
    Type type =
        type_with_sign(type_size(a->type) == 8 ? TYPE_I64 : TYPE_I32,
                       instruction->op == OP_SHR ? !instruction->is_unsigned : !is_unsigned(a));
    int64_t mask = 8 * (int64_t)type_size(type) - 1;

    count = lift_fit(lifter, count, TYPE_I32);
    if (count->kind == EXPR_CONSTANT) {
        count = expr_integer(module, TYPE_I32, count->integer & mask);
    } else if (count->kind != EXPR_OP || count->op != OP_BIT_AND ||
               !expr_is_integer(count->operands[1], mask)) {
        count = expr_binary(module, OP_BIT_AND, count, expr_integer(module, TYPE_I32, mask));
    }
    return expr_binary(module, instruction->op, lift_fit(lifter, a, type), count);
}

/* For 64 bits, where there is no wider type to try it in. `result` has wrapped. */
static const Expr *has_fitted(Module *module, Op op, const Expr *a, const Expr *b,
                              const Expr *result)
{
    const Expr *zero = expr_integer(module, a->type, 0);

    if (op != OP_MUL) {
        return expr_binary(module, OP_EQ,
                           expr_binary(module, op == OP_ADD ? OP_LT : OP_GT, result, a),
                           expr_binary(module, OP_LT, b, zero));
    }
    const Expr *undoes = expr_binary(module, OP_EQ, expr_op(module, OP_DIV, result, b, NULL), a);

    if (type_is_signed(a->type)) {
        undoes =
            expr_binary(module, OP_AND, expr_not(module, overflows_by(module, result, b)), undoes);
    }
    return expr_binary(module, OP_OR, expr_binary(module, OP_EQ, b, zero), undoes);
}

static const Expr *check_overflow(Lifter *lifter, Op op, const Expr *a, const Expr *b)
{
    Module *module = lifter->module;
    Type type = a->type;

    if (type_size(type) == 8) {
        a = lift_hold(lifter, a);
        b = lift_hold(lifter, b);
        const Expr *result = lift_hold(lifter, expr_op(module, op, a, b, NULL));

        return check_require(module, result, has_fitted(module, op, a, b, result), FAULT_OVERFLOW);
    }
    Type wide = op == OP_MUL && type == TYPE_U32 ? TYPE_U64 : TYPE_I64;

    return lift_narrowing(
        lifter, expr_binary(module, op, expr_cast(module, wide, a), expr_cast(module, wide, b)),
        type);
}

const Expr *lift_arithmetic(Lifter *lifter, const Instruction *instruction)
{
    Module *module = lifter->module;
    Op op = instruction->op;
    const Expr *b = value_number(lifter, stack_pop(lifter));
    const Expr *a = op_info(op)->arity == 2 ? value_number(lifter, stack_pop(lifter)) : b;
    bool divides = op == OP_DIV || op == OP_REM;

    if (op == OP_SHL || op == OP_SHR) {
        return shift(lifter, instruction, a, b);
    }
    Type type =
        shared_type(a, b,
                    divides || instruction->is_checked ? !instruction->is_unsigned
                                                       : !is_unsigned(a) && !is_unsigned(b));

    a = lift_fit(lifter, a, type);
    b = lift_fit(lifter, b, type);
    if (type_is_real(type)) {
        if ((op_info(op)->sort == SORT_INTEGER && op != OP_REM) || instruction->is_checked ||
            instruction->is_unsigned) {
            refuse_as_invalid(lifter, "an integer is needed");
        }
        return expr_op(module, op == OP_REM ? OP_FMOD : op, a, b, NULL);
    }
    if (divides || instruction->is_checked) {
        return (divides ? divide : check_overflow)(lifter, op, a, b);
    }
    return expr_op(module, op, a, b, NULL);
}
