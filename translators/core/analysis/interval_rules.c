/* Arithmetic on intervals. Operands have at most 64 bits, so only a product could pass 128. */
#include "translators/core/analysis/intervals.h"

#define ONE ((__int128)1)
#define HUGE_END (ONE << 100)
#define MAX_NODES 256

Interval interval_of_type(Type type)
{
    int bits = type_is_integer(type) ? 8 * (int)type_size(type) : 1;

    return type_is_integer(type) && type_is_signed(type)
               ? (Interval){ -(ONE << (bits - 1)), (ONE << (bits - 1)) - 1 }
               : (Interval){ 0, (ONE << bits) - 1 };
}

bool interval_is_within(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

static __int128 at_corner(Op op, __int128 a, __int128 b)
{
    __int128 product = 0;

    if (op == OP_DIV || op == OP_SHR) {
        return op == OP_DIV ? a / b : a >> b;
    }
    if (__builtin_mul_overflow(a, op == OP_SHL ? ONE << b : b, &product)) {
        return (a < 0) == (b < 0) ? HUGE_END : -HUGE_END;
    }
    return product;
}

/* For an operator that is monotonic in each operand. */
static Interval over_corners(Op op, Interval a, Interval b)
{
    const __int128 corners[] = { at_corner(op, a.low, b.low), at_corner(op, a.low, b.high),
                                 at_corner(op, a.high, b.low), at_corner(op, a.high, b.high) };
    Interval hull = { corners[0], corners[0] };

    for (size_t i = 1; i < G_N_ELEMENTS(corners); i++) {
        hull = (Interval){ MIN(hull.low, corners[i]), MAX(hull.high, corners[i]) };
    }
    return hull;
}

static __int128 magnitude(Interval a)
{
    return MAX(ABS(a.low), ABS(a.high));
}

static Interval of_bits(Op op, Type type, Interval a, Interval b)
{
    __int128 ones = 0;

    if (op == OP_BIT_AND && (a.low >= 0 || b.low >= 0)) {
        return (Interval){ 0, MIN(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high) };
    }
    if (a.low < 0 || b.low < 0) {
        return interval_of_type(type);
    }
    while (ones < MAX(a.high, b.high)) {
        ones = 2 * ones + 1;
    }
    return (Interval){ 0, ones };
}

Interval interval_apply(Op op, Type type, Interval a, Interval b)
{
    __int128 bits = 8 * (__int128)type_size(type);
    __int128 largest_rest = MAX(magnitude(b) - 1, 0);

    switch (op) {
    case OP_NEG:
        return (Interval){ -a.high, -a.low };
    case OP_COMPLEMENT:
        return type_is_signed(type) ? (Interval){ ~a.high, ~a.low } : interval_of_type(type);
    case OP_ADD:
        return (Interval){ a.low + b.low, a.high + b.high };
    case OP_SUB:
        return (Interval){ a.low - b.high, a.high - b.low };
    case OP_MUL:
        return over_corners(op, a, b);
    case OP_DIV:
        return b.low > 0 || b.high < 0
                   ? over_corners(op, a, b)
                   : (Interval){ type_is_signed(type) ? -magnitude(a) : 0, magnitude(a) };
    case OP_REM:
        return (Interval){ CLAMP(a.low, -largest_rest, 0), CLAMP(a.high, 0, largest_rest) };
    case OP_SHL:
    case OP_SHR:
        return b.low >= 0 && b.high < bits ? over_corners(op, a, b)
                                           : (Interval){ -HUGE_END, HUGE_END };
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return of_bits(op, type, a, b);
    case OP_MIN:
        return (Interval){ MIN(a.low, b.low), MIN(a.high, b.high) };
    case OP_MAX:
        return (Interval){ MAX(a.low, b.low), MAX(a.high, b.high) };
    case OP_POPCOUNT:
        return (Interval){ 0, bits };
    default:
        return interval_of_type(type);
    }
}

Interval interval_compared(Op relation, Interval a, Interval b)
{
    switch (relation) {
    case OP_LT:
    case OP_LE:
        return (Interval){ a.low, MIN(a.high, b.high - (relation == OP_LT)) };
    case OP_GT:
    case OP_GE:
        return (Interval){ MAX(a.low, b.low + (relation == OP_GT)), a.high };
    case OP_EQ:
        return (Interval){ MAX(a.low, b.low), MIN(a.high, b.high) };
    default:
        return b.low != b.high ? a
                               : (Interval){ a.low + (a.low == b.low), a.high - (a.high == b.low) };
    }
}

static Interval of_expr(const Expr *expr, int *budget)
{
    Interval all = interval_of_type(expr->type);
    Interval own = all;

    if (--*budget < 0 || !type_is_integer(expr->type)) {
        return all;
    }
    if (expr->kind == EXPR_CONSTANT) {
        own = (Interval){ expr->integer, expr->integer };
    } else if (expr->kind == EXPR_CAST && !type_is_real(expr->operands[0]->type)) {
        own = of_expr(expr->operands[0], budget);
    } else if (expr->kind == EXPR_OP && expr->op == OP_SELECT) {
        Interval yes = of_expr(expr->operands[1], budget);
        Interval no = of_expr(expr->operands[2], budget);

        own = (Interval){ MIN(yes.low, no.low), MAX(yes.high, no.high) };
    } else if (expr->kind == EXPR_OP && expr->n_operands == 2 &&
               op_info(expr->op)->sort <= SORT_INTEGER) {
        own = interval_apply(expr->op, expr->type, of_expr(expr->operands[0], budget),
                             of_expr(expr->operands[1], budget));
    }
    return own.low <= own.high && interval_is_within(own, all) ? own : all;
}

Interval interval_of_expr(const Expr *expr)
{
    return of_expr(expr, &(int){ MAX_NODES });
}
