/* Gathers the terms of integer expressions. */
#include "translators/core/analysis/linear.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"

#include <string.h>

/* Larger multipliers belong to hashes, which mean to wrap. */
#define LARGEST_COEFFICIENT (INT64_C(1) << 31)

static bool add_multiple(Module *module, Linear *sum, const Expr *expr, int64_t times);

/* Any order will do that is the same in every run. */
static int compare(const Expr *a, const Expr *b)
{
    const int64_t differences[] = { (int)a->kind - (int)b->kind,
                                    (int)a->op - (int)b->op,
                                    (int)a->type - (int)b->type,
                                    a->n_operands - b->n_operands,
                                    (a->integer > b->integer) - (a->integer < b->integer),
                                    g_strcmp0(a->var != NULL ? a->var->name : NULL,
                                              b->var != NULL ? b->var->name : NULL) };
    int order = 0;

    for (size_t i = 0; order == 0 && i < G_N_ELEMENTS(differences); i++) {
        order = (int)differences[i];
    }
    for (int i = 0; order == 0 && i < a->n_operands; i++) {
        order = compare(a->operands[i], b->operands[i]);
    }
    return order;
}

static bool is_small(int64_t value)
{
    return value > -LARGEST_COEFFICIENT && value < LARGEST_COEFFICIENT;
}

static bool add_atom(Linear *sum, const Expr *atom, int64_t times)
{
    int at = 0;

    while (at < sum->count && !expr_equal(sum->terms[at].atom, atom)) {
        at++;
    }
    if (at < sum->count) {
        sum->terms[at].coefficient += times;
        if (sum->terms[at].coefficient == 0) {
            memmove(&sum->terms[at], &sum->terms[at + 1],
                    (size_t)(--sum->count - at) * sizeof(Term));
        }
        return true;
    }
    if (times == 0 || sum->count == LINEAR_MAX_TERMS) {
        return times == 0;
    }
    for (at = sum->count++; at > 0 && compare(atom, sum->terms[at - 1].atom) < 0; at--) {
        sum->terms[at] = sum->terms[at - 1];
    }
    sum->terms[at] = (Term){ times, atom };
    return true;
}

int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? ABS(a) : common_divisor(b, a % b);
}

/* Divides by what all coefficients share, with the sign of the first, and returns that. */
static int64_t take_factor(Linear *sum)
{
    int64_t factor = sum->constant;

    for (int i = 0; i < sum->count; i++) {
        factor = common_divisor(factor, sum->terms[i].coefficient);
    }
    if (factor == 0) {
        return 1;
    }
    factor = sum->count > 0 && sum->terms[0].coefficient < 0 ? -factor : factor;
    sum->constant /= factor;
    for (int i = 0; i < sum->count; i++) {
        sum->terms[i].coefficient /= factor;
    }
    return factor;
}

static bool is_choice(const Expr *expr)
{
    return expr->kind == EXPR_OP && expr->op == OP_SELECT;
}

bool expr_is_among_constants(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT ||
           (is_choice(expr) && expr_is_among_constants(expr->operands[1]) &&
            expr_is_among_constants(expr->operands[2]));
}

static const Expr *choose(Module *module, const Expr *test, const Expr *yes, const Expr *no)
{
    return expr_equal(yes, no) ? yes : expr_op(module, OP_SELECT, test, yes, no);
}

/* `k * (c ? 0 : 4)` is affine once it is `c ? 0 : 4 * k`. */
static const Expr *multiply_choices(Module *module, const Expr *choice, const Expr *other)
{
    if (!is_choice(choice)) {
        return expr_gathered(module, expr_binary(module, OP_MUL, choice, other));
    }
    return choose(module, choice->operands[0], multiply_choices(module, choice->operands[1], other),
                  multiply_choices(module, choice->operands[2], other));
}

static bool add_product(Module *module, Linear *sum, const Expr *product, int64_t times)
{
    Linear sides[2] = { { .type = sum->type }, { .type = sum->type } };
    const Expr *factors[2];

    for (int side = 2; side-- > 0;) { /* a constant is mostly on the right */
        if (!add_multiple(module, &sides[side], product->operands[side], 1)) {
            return false;
        }
        if (sides[side].count == 0) {
            return add_multiple(module, sum, product->operands[1 - side],
                                times * sides[side].constant);
        }
    }
    for (int side = 0; side < 2 && is_small(times); side++) {
        times *= take_factor(&sides[side]);
    }
    factors[0] = linear_to_expr(module, &sides[0]);
    factors[1] = linear_to_expr(module, &sides[1]);
    int first = expr_is_among_constants(factors[0])   ? 0
                : expr_is_among_constants(factors[1]) ? 1
                                                      : compare(factors[0], factors[1]) > 0;

    return is_small(times) &&
           add_atom(sum,
                    expr_is_among_constants(factors[first])
                        ? multiply_choices(module, factors[first], factors[1 - first])
                        : expr_op(module, OP_MUL, factors[first], factors[1 - first], NULL),
                    times);
}

/* Whether arithmetic in `inner` gives the same as it would in `outer`. */
static bool is_seen_through(Type inner, Type outer)
{
    return inner == outer || (inner == TYPE_I32 && outer >= TYPE_U32) ||
           (inner == TYPE_I64 && outer == TYPE_U64) || (inner == TYPE_U64 && outer == TYPE_I64);
}

static const Expr *gather_choice(Module *module, Type type, const Expr *choice)
{
    return choose(module, choice->operands[0],
                  expr_gathered(module, expr_cast(module, type, choice->operands[1])),
                  expr_gathered(module, expr_cast(module, type, choice->operands[2])));
}

static bool add_operation(Module *module, Linear *sum, const Expr *expr, int64_t times)
{
    const Expr *const *operands = expr->operands;

    switch (expr->op) {
    case OP_NEG:
        return add_multiple(module, sum, operands[0], -times);
    case OP_ADD:
    case OP_SUB:
        return add_multiple(module, sum, operands[0], times) &&
               add_multiple(module, sum, operands[1], expr->op == OP_ADD ? times : -times);
    case OP_MUL:
        return add_product(module, sum, expr, times);
    case OP_SELECT: {
        const Expr *choice = gather_choice(module, sum->type, expr);

        return is_choice(choice) ? add_atom(sum, choice, times)
                                 : add_multiple(module, sum, choice, times);
    }
    default:
        return expr->op == OP_SHL && operands[1]->kind == EXPR_CONSTANT &&
                       (uint64_t)operands[1]->integer < 31
                   ? add_multiple(module, sum, operands[0], times * (1 << operands[1]->integer))
                   : add_atom(sum, expr_cast(module, sum->type, expr), times);
    }
}

/* Adds `expr`, converted to the sum's type. */
static bool add_multiple(Module *module, Linear *sum, const Expr *expr, int64_t times)
{
    bool is_open = is_seen_through(expr->type, sum->type);

    if (!is_small(times)) {
        return false;
    }
    if (expr->kind == EXPR_CONSTANT) {
        int64_t value = sum->type == TYPE_U32 ? (int32_t)expr->integer : expr->integer;

        sum->constant += is_small(value) ? times * value : 0;
        return is_small(value) && is_small(sum->constant);
    }
    if (is_open && expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type) &&
        (type_size(expr->type) >= type_size(sum->type) ||
         (type_size(expr->operands[0]->type) < type_size(expr->type)))) {
        return add_multiple(module, sum, expr->operands[0], times);
    }
    return is_open && expr->kind == EXPR_OP
               ? add_operation(module, sum, expr, times)
               : add_atom(sum, expr_cast(module, sum->type, expr), times);
}

Linear linear_of(Module *module, const Expr *expr)
{
    Linear sum = { .type = expr->type };

    return add_multiple(module, &sum, expr, 1)
               ? sum
               : (Linear){ .type = expr->type, .count = 1, .terms = { { 1, expr } } };
}

const Expr *linear_to_expr(Module *module, const Linear *linear)
{
    const Expr *sum = expr_integer(module, linear->type, 0);

    for (int is_negative = 0; is_negative <= 1; is_negative++) {
        for (int i = 0; i <= linear->count; i++) {
            Term term = i < linear->count
                            ? linear->terms[i]
                            : (Term){ linear->constant, expr_integer(module, linear->type, 1) };

            if ((term.coefficient < 0) == is_negative) {
                sum = expr_binary(
                    module, is_negative ? OP_SUB : OP_ADD, sum,
                    expr_binary(module, OP_MUL, term.atom,
                                expr_integer(module, linear->type, ABS(term.coefficient))));
            }
        }
    }
    return sum;
}

const Expr *expr_gathered(Module *module, const Expr *expr)
{
    Linear sum = linear_of(module, expr);

    return linear_to_expr(module, &sum);
}

const Expr *expr_difference(Module *module, const Expr *a, const Expr *b)
{
    return expr_gathered(module, expr_binary(module, OP_SUB, a, b));
}

int64_t expr_common_factor(Module *module, const Expr *expr)
{
    Linear sum = linear_of(module, expr);
    int64_t factor = ABS(sum.constant);

    for (int i = 0; i < sum.count; i++) {
        const Expr *atom = sum.terms[i].atom;
        int64_t own = is_choice(atom)
                          ? common_divisor(expr_common_factor(module, atom->operands[1]),
                                           expr_common_factor(module, atom->operands[2]))
                          : 1;

        factor = common_divisor(factor, sum.terms[i].coefficient * own);
    }
    return factor;
}

static const Expr *divide_atom(Module *module, const Expr *atom, int64_t divisor,
                               AtomDivider divide, void *context)
{
    if (divisor == 1 || !is_choice(atom)) {
        return divisor == 1 ? atom : divide != NULL ? divide(atom, divisor, context) : NULL;
    }
    const Expr *yes = expr_divided(module, atom->operands[1], divisor, divide, context);
    const Expr *no = expr_divided(module, atom->operands[2], divisor, divide, context);

    return yes != NULL && no != NULL ? choose(module, atom->operands[0], yes, no) : NULL;
}

const Expr *expr_divided(Module *module, const Expr *expr, int64_t divisor, AtomDivider divide,
                         void *context)
{
    Linear sum = linear_of(module, expr);
    bool ok = sum.constant % divisor == 0;

    sum.constant /= divisor;
    for (int i = 0; ok && i < sum.count; i++) {
        Term *term = &sum.terms[i];
        int64_t shared = MAX(common_divisor(term->coefficient, divisor), 1);

        *term = (Term){ term->coefficient / shared,
                        divide_atom(module, term->atom, divisor / shared, divide, context) };
        ok = term->atom != NULL;
    }
    return ok ? linear_to_expr(module, &sum) : NULL;
}

static const Expr *factor_out_of_atom(Module *module, const Expr *atom, const Expr *factor,
                                      const Expr **rest)
{
    const Expr *zero = expr_integer(module, atom->type, 0);
    const Expr *quotients[2];
    const Expr *rests[2];

    *rest = zero;
    if (expr_equal(atom, factor)) {
        return expr_integer(module, atom->type, 1);
    }
    for (int side = 0; atom->kind == EXPR_OP && atom->op == OP_MUL && side < 2; side++) {
        if (expr_equal(atom->operands[side], factor)) {
            return atom->operands[1 - side];
        }
    }
    if (!is_choice(atom)) {
        *rest = atom;
        return zero;
    }
    for (int side = 0; side < 2; side++) {
        quotients[side] = expr_factor_out(module, atom->operands[1 + side], factor, &rests[side]);
    }
    *rest = choose(module, atom->operands[0], rests[0], rests[1]);
    return choose(module, atom->operands[0], quotients[0], quotients[1]);
}

const Expr *expr_factor_out(Module *module, const Expr *expr, const Expr *factor, const Expr **rest)
{
    Linear sum = linear_of(module, expr);
    const Expr *quotient = expr_integer(module, sum.type, 0);
    const Expr *left = expr_integer(module, sum.type, sum.constant);

    for (int i = 0; i < sum.count; i++) {
        const Expr *times = expr_integer(module, sum.type, sum.terms[i].coefficient);
        const Expr *own = factor_out_of_atom(module, sum.terms[i].atom, factor, rest);

        quotient = expr_binary(module, OP_ADD, quotient, expr_binary(module, OP_MUL, own, times));
        left = expr_binary(module, OP_ADD, left, expr_binary(module, OP_MUL, *rest, times));
    }
    *rest = expr_gathered(module, left);
    return expr_gathered(module, quotient);
}

const Expr *expr_find_atom(Module *module, const Expr *expr,
                           bool (*accept)(const Expr *atom, void *context), void *context)
{
    Linear sum = linear_of(module, expr);
    const Expr *found = NULL;

    for (int i = 0; found == NULL && i < sum.count; i++) {
        const Expr *atom = sum.terms[i].atom;

        if (accept(atom, context)) {
            return atom;
        }
        for (int side = 1; found == NULL && is_choice(atom) && side <= 2; side++) {
            found = expr_find_atom(module, atom->operands[side], accept, context);
        }
    }
    return found;
}

/* Unsigned arithmetic is followed as if it did not wrap, as the model does in a subscript. */
const Expr *expr_slope(Module *module, const Expr *expr, const Var *var)
{
    if (!expr_uses(expr, var) || expr->kind == EXPR_VAR) {
        return expr_i64(module, expr->var == var);
    }
    if (expr->kind == EXPR_CAST && type_is_integer(expr->operands[0]->type) &&
        type_size(expr->type) >= 4) {
        return expr_slope(module, expr->operands[0], var);
    }
    if (expr->kind != EXPR_OP || (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL)) {
        return NULL;
    }
    int side = expr_uses(expr->operands[1], var);
    const Expr *first = expr_slope(module, expr->operands[expr->op == OP_MUL ? side : 0], var);
    const Expr *second = expr->op == OP_MUL ? expr_cast(module, TYPE_I64, expr->operands[1 - side])
                                            : expr_slope(module, expr->operands[1], var);

    return first != NULL && second != NULL && !expr_uses(second, var)
               ? expr_gathered(module, expr_binary(module, expr->op, first, second))
               : NULL;
}
