/* Each rule gives the same value for all operands, and returns NULL where it does not apply. */
#include "translators/core/analysis/simplify.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

static bool is_op(const Expr *expr, Op op)
{
    return expr->kind == EXPR_OP && expr->op == op;
}

static const Expr *apply(Module *module, Op op, const Expr *a, const Expr *b, const Expr *c)
{
    return simplify_node(module, expr_op(module, op, a, b, c), NULL);
}

/* `a < b ? a : b` names each operand twice, and so doubles in size with every one around it. */
static const Expr *as_extreme(Module *module, const Expr *choice)
{
    const Expr *test = choice->operands[0];
    bool is_below = is_op(test, OP_LT) || is_op(test, OP_LE);

    if (!(is_below || is_op(test, OP_GT) || is_op(test, OP_GE)) || !type_is_integer(choice->type) ||
        test->operands[0]->type != choice->type) {
        return NULL;
    }
    for (int side = 0; side < 2; side++) {
        const Expr *gaps[] = {
            expr_difference(module, test->operands[0], choice->operands[1 + side]),
            expr_difference(module, test->operands[1], choice->operands[2 - side])
        };
        /* As in `x >= n ? n - 1 : x`, where the two sides agree at the threshold. */
        int64_t slack = !type_is_signed(choice->type)              ? 0
                        : is_op(test, OP_LT) || is_op(test, OP_GE) ? 1
                                                                   : -1;

        if (expr_is_integer(gaps[0], 0) &&
            (expr_is_integer(gaps[1], 0) || expr_is_integer(gaps[1], slack))) {
            return expr_op(module, is_below == (side == 0) ? OP_MIN : OP_MAX,
                           choice->operands[1 + side], choice->operands[2 - side], NULL);
        }
    }
    return NULL;
}

static const Expr *simplify_choice(Module *module, const Expr *choice)
{
    const Expr *test = choice->operands[0];
    const Expr *sides[] = { choice->operands[1], choice->operands[2] };

    if (expr_equal(sides[0], sides[1])) {
        return sides[0];
    }
    for (int side = 0; side < 2; side++) {
        if (is_op(sides[side], OP_SELECT) && expr_equal(sides[side]->operands[0], test)) {
            sides[side] = sides[side]->operands[1 + side];
            return apply(module, OP_SELECT, test, sides[0], sides[1]);
        }
        if (choice->type == TYPE_BOOL && sides[side]->kind == EXPR_CONSTANT) {
            bool is_or = sides[side]->integer != 0;

            return apply(module, is_or ? OP_OR : OP_AND,
                         is_or == (side == 0) ? test : expr_not(module, test), sides[1 - side],
                         NULL);
        }
    }
    return as_extreme(module, choice);
}

static const Expr *simplify_logic(Module *module, const Expr *expr)
{
    const Expr *first = expr->operands[0];

    if (expr->op == OP_NOT) {
        const Expr *opposite = expr_not(module, first);

        return is_op(opposite, OP_NOT) ? NULL : opposite;
    }
    if (expr->operands[1]->kind == EXPR_CONSTANT) {
        return (expr->operands[1]->integer != 0) == (expr->op == OP_AND) ? first
                                                                         : expr->operands[1];
    }
    return expr_equal(first, expr->operands[1]) ? first : NULL;
}

static const Expr *simplify_comparison(Module *module, const Expr *expr)
{
    const Expr *a = expr->operands[0];
    const Expr *b = expr->operands[1];
    bool is_equality = expr->op == OP_EQ || expr->op == OP_NE;

    if (type_is_real(a->type)) {
        return NULL;
    }
    if (b->kind == EXPR_CONSTANT && is_op(a, OP_SELECT) && expr_is_among_constants(a)) {
        return apply(module, OP_SELECT, a->operands[0],
                     apply(module, expr->op, a->operands[1], b, NULL),
                     apply(module, expr->op, a->operands[2], b, NULL));
    }
    if (is_equality && expr_is_integer(b, 0) && a->kind == EXPR_CAST &&
        a->operands[0]->type == TYPE_BOOL) {
        return expr->op == OP_NE ? a->operands[0] : expr_not(module, a->operands[0]);
    }
    const Expr *gap = is_equality || type_is_signed(a->type) ? expr_difference(module, a, b) : NULL;

    return gap != NULL && gap->kind == EXPR_CONSTANT && b->kind != EXPR_CONSTANT
               ? apply(module, expr->op, gap, expr_integer(module, a->type, 0), NULL)
               : NULL;
}

/* The second form is a count of trips: `max(4 * n + 3, 0) / 4` is `max(n, 0)`. */
static const Expr *simplify_division(Module *module, const Expr *expr)
{
    const Expr *top = expr->operands[0];
    int64_t divisor = expr->operands[1]->integer;
    bool is_count = is_op(top, OP_MAX) && expr_is_integer(top->operands[1], 0);

    if (expr->operands[1]->kind != EXPR_CONSTANT || !type_is_signed(expr->type) || divisor < 1) {
        return NULL;
    }
    Linear sum = linear_of(module, is_count ? top->operands[0] : top);
    int64_t remainder = (sum.constant % divisor + divisor) % divisor;

    for (int i = 0; i < sum.count; i++) {
        if (sum.terms[i].coefficient % divisor != 0) {
            return NULL;
        }
        sum.terms[i].coefficient /= divisor;
    }
    sum.constant = (sum.constant - remainder) / divisor;
    const Expr *quotient = linear_to_expr(module, &sum);

    return is_count         ? apply(module, OP_MAX, quotient, top->operands[1], NULL)
           : remainder == 0 ? quotient
                            : NULL;
}

static const Expr *simplify_sum(Module *module, const Expr *expr)
{
    const Expr *smaller =
        expr->type == TYPE_I64 || (expr->op == OP_MUL && expr_is_integer(expr->operands[1], 0))
            ? expr_gathered(module, expr)
            : expr_binary(module, expr->op, expr->operands[0], expr->operands[1]);

    return expr_equal(smaller, expr) ? NULL : smaller;
}

static const Expr *simplify_op(Module *module, const Expr *expr)
{
    switch (op_info(expr->op)->sort) {
    case SORT_SELECT:
        return simplify_choice(module, expr);
    case SORT_LOGIC:
        return simplify_logic(module, expr);
    case SORT_COMPARISON:
        return simplify_comparison(module, expr);
    case SORT_ARITHMETIC:
        return type_is_real(expr->type) || expr->op == OP_NEG ? NULL
               : expr->op == OP_DIV                           ? simplify_division(module, expr)
                                                              : simplify_sum(module, expr);
    default:
        return NULL;
    }
}

const Expr *simplify_node(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    const Expr *simpler = expr_fold_node(module, expr);

    if (simpler != expr) {
        return simpler;
    }
    if (expr->kind == EXPR_CAST) {
        simpler = expr_cast(module, expr->type, expr->operands[0]);
    } else if (expr->kind == EXPR_OP && expr->n_operands > 0) {
        simpler = simplify_op(module, expr);
    }
    return simpler != NULL && !expr_equal(simpler, expr) ? simpler : expr;
}

const Expr *expr_simplified(Module *module, const Expr *expr)
{
    return rewrite_expr(module, expr, simplify_node, NULL);
}
