/* Conversions. What a real that does not fit an integer becomes depends on the .NET run time. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/analysis/intervals.h"

static const Expr *test(Module *module, const Expr *real, Op relation, __int128 bound)
{
    return expr_binary(module, relation, real, expr_real(module, real->type, (double)bound));
}

static const Expr *choose(Module *module, const Expr *condition, const Expr *yes, const Expr *no)
{
    return expr_op(module, OP_SELECT, condition, yes, no);
}

/* The ends of a type's range are compared as powers of 2, which every real type holds exactly. */
static const Expr *saturate(Module *module, const Expr *real, Type type)
{
    Interval range = interval_of_type(type);
    const Expr *zero = expr_integer(module, type, 0);
    const Expr *below = range.low == 0
                            ? zero
                            : choose(module, test(module, real, OP_LT, range.low),
                                     expr_integer(module, type, (int64_t)range.low), zero);

    return choose(
        module, test(module, real, OP_GE, range.high + 1),
        expr_integer(module, type, (int64_t)range.high),
        choose(module, test(module, real, OP_GE, range.low), expr_cast(module, type, real), below));
}

/* As an x86-64 processor does it, which has only signed conversions. */
static const Expr *truncate_real(Module *module, const Expr *real, Type type)
{
    Type signed_type = type == TYPE_I32 ? TYPE_I32 : TYPE_I64;
    Interval range = interval_of_type(signed_type);
    const Expr *least = expr_integer(module, signed_type, (int64_t)range.low);
    const Expr *fits = expr_binary(module, OP_AND, test(module, real, OP_GE, range.low),
                                   test(module, real, OP_LT, range.high + 1));
    const Expr *converted =
        expr_cast(module, type, choose(module, fits, expr_cast(module, signed_type, real), least));

    if (type != TYPE_U64) {
        return converted;
    }
    const Expr *large = choose(module, test(module, real, OP_LT, interval_of_type(type).high + 1),
                               expr_cast(module, type, real), expr_integer(module, type, 0));

    return choose(module, test(module, real, OP_LT, range.high + 1), converted, large);
}

static const Expr *from_real(Lifter *lifter, const Expr *real, Type type, bool is_checked)
{
    Module *module = lifter->module;
    Interval range = interval_of_type(type);

    real = lift_hold(lifter, real);
    if (is_checked) {
        const Expr *whole = expr_op(module, OP_TRUNC, real, NULL, NULL);
        const Expr *fits = expr_binary(module, OP_AND, test(module, whole, OP_GE, range.low),
                                       test(module, whole, OP_LT, range.high + 1));

        return expr_cast(module, type, check_require(module, real, fits, FAULT_OVERFLOW));
    }
    return expr_cast(
        module, type,
        (lifter->metadata->saturates ? saturate : truncate_real)(module, real, type_promote(type)));
}

const Expr *lift_narrowing(Lifter *lifter, const Expr *integer, Type type)
{
    Module *module = lifter->module;
    Interval from = interval_of_type(integer->type);
    Interval to = interval_of_type(type);

    if (interval_is_within(from, to)) {
        return expr_cast(module, type, integer);
    }
    integer = lift_hold(lifter, integer);
    const Expr *fits = expr_binary(
        module, OP_AND,
        expr_binary(module, OP_GE, integer,
                    expr_integer(module, integer->type, (int64_t)MAX(from.low, to.low))),
        expr_binary(module, OP_LE, integer,
                    expr_integer(module, integer->type, (int64_t)MIN(from.high, to.high))));

    return expr_cast(module, type, check_require(module, integer, fits, FAULT_OVERFLOW));
}

const Expr *lift_conversion(Lifter *lifter, const Instruction *instruction)
{
    Module *module = lifter->module;
    const Expr *number = value_number(lifter, stack_pop(lifter));
    Type type = instruction->type;

    if (type_is_real(number->type) && !type_is_real(type)) {
        return from_real(lifter, number, type, instruction->is_checked);
    }
    if (type_is_real(number->type)) {
        /* `(float)u` passes through a double that holds u exactly, and that a device may lack. */
        bool is_exact = number->kind == EXPR_CAST && number->type == TYPE_F64 &&
                        (type_size(number->operands[0]->type) <= 4 ||
                         (instruction->follows_unsigned && lifter->metadata->rounds_once));

        return expr_cast(module, type, is_exact ? number->operands[0] : number);
    }
    bool is_unsigned = instruction->is_unsigned || (!instruction->is_checked && type == TYPE_U64);

    number =
        lift_fit(lifter, number,
                 type_with_sign(type_size(number->type) == 8 ? TYPE_I64 : TYPE_I32, !is_unsigned));
    return instruction->is_checked ? lift_narrowing(lifter, number, type)
                                   : expr_cast(module, type, number);
}

const Expr *lift_reinterpretation(Lifter *lifter, const Expr *number, Type type)
{
    Module *module = lifter->module;
    Type bits = type_size(type) == 8 ? TYPE_U64 : TYPE_U32;

    if (type_is_real(number->type) == type_is_real(type)) {
        return expr_cast(module, type, number);
    }
    return expr_cast(module, type,
                     expr_op(module, OP_REINTERPRET,
                             type_is_real(type) ? expr_cast(module, bits, number) : number, NULL,
                             NULL));
}
