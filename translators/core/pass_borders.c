/*
 * Split an innermost loop so that its long middle has no tests for the border, and vectorises.
 *
 *     before:  for x in [0, n)      { b[x] = x > 0 ? a[x - 1] : 0 }
 *     after:   for x in [0, low)    { the same }
 *              for x in [low, high) { b[x] = a[x - 1] }              with low = 1, high = n
 *              for x in [high, n)   { the same }
 *
 * A test against a constant is taken to be about the start of the range, and any other to be about
 * its end. One that the loop keeps, and that guards a read, is taken to hold; where it does not,
 * the middle is empty. A wrong guess costs speed, never correctness.
 *
 * Needs:  sequential loops.
 * Leaves: up to three copies of a body.
 */
#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/loops.h"
#include "translators/core/passes.h"
#include "translators/core/walk.h"

typedef struct {
    const Stmt *loop;
    const Expr *low; /* of the middle, so far */
    const Expr *high;
    const Expr *when; /* NULL, or what else has to hold there */
} Middle;

/* Narrows the middle to where `counter relation threshold` has one value, and returns that. */
static bool settle(Module *module, Middle *middle, Op relation, const Expr *threshold)
{
    bool is_about_start = threshold->kind == EXPR_CONSTANT;
    /* Whether the counter may equal the threshold without changing the answer. */
    bool may_touch = is_about_start ? relation == OP_GE || relation == OP_LT
                                    : relation == OP_LE || relation == OP_GT;
    const Expr *bound = expr_binary(module, OP_ADD, threshold,
                                    expr_integer(module, TYPE_I64, may_touch != is_about_start));

    if (is_about_start) {
        middle->low = expr_binary(module, OP_MAX, middle->low, bound);
        return relation == OP_GT || relation == OP_GE || relation == OP_NE;
    }
    middle->high = expr_binary(module, OP_MIN, middle->high, bound);
    return relation == OP_LT || relation == OP_LE || relation == OP_NE;
}

/* A clamp does nothing in the middle. */
static const Expr *decide_extreme(Module *module, const Expr *expr, Middle *middle)
{
    int side = loop_keeps(middle->loop, expr->operands[0]) ? 1 : 0;
    const Expr *offset = loop_unit_offset(module, middle->loop, expr->operands[side]);

    if (offset == NULL || !loop_keeps(middle->loop, expr->operands[1 - side])) {
        return expr;
    }
    const Expr *threshold = expr_binary(module, OP_SUB, expr->operands[1 - side], offset);

    if (expr->op == OP_MAX) {
        middle->low = expr_binary(module, OP_MAX, middle->low, threshold);
    } else {
        middle->high = expr_binary(module, OP_MIN, middle->high,
                                   expr_binary(module, OP_ADD, threshold, expr_i64(module, 1)));
    }
    return expr->operands[side];
}

static const Expr *decide_test(Module *module, const Expr *expr, void *context)
{
    Middle *middle = context;

    if (expr->kind == EXPR_OP && expr->op == OP_SELECT &&
        expr->operands[0]->kind == EXPR_CONSTANT) {
        return expr->operands[expr->operands[0]->integer != 0 ? 1 : 2];
    }
    if (expr->kind == EXPR_OP && expr->op == OP_SELECT &&
        loop_keeps(middle->loop, expr->operands[0]) && !expr_is_plain(expr->operands[1]) &&
        expr_is_plain(expr->operands[2])) {
        middle->when = middle->when != NULL
                           ? expr_binary(module, OP_AND, middle->when, expr->operands[0])
                           : expr->operands[0];
        return expr->operands[1];
    }
    if (expr->kind == EXPR_OP && (expr->op == OP_MIN || expr->op == OP_MAX) &&
        expr->type == TYPE_I32) {
        return decide_extreme(module, expr, middle);
    }
    if (expr->kind != EXPR_OP || op_info(expr->op)->sort != SORT_COMPARISON ||
        expr->operands[0]->type != TYPE_I32) {
        return expr;
    }
    int side = loop_keeps(middle->loop, expr->operands[0]) ? 1 : 0;
    const Expr *offset = loop_unit_offset(module, middle->loop, expr->operands[side]);
    if (offset == NULL || !loop_keeps(middle->loop, expr->operands[1 - side])) {
        return expr;
    }
    const Expr *threshold = expr_binary(module, OP_SUB, expr->operands[1 - side], offset);
    return expr_integer(
        module, TYPE_BOOL,
        settle(module, middle, side == 0 ? expr->op : op_mirrored(expr->op), threshold));
}

static Block *split_loop(Module *module, Stmt *loop)
{
    const Expr *first = NULL;
    const Expr *end = NULL;

    if (!loop_unit_range(module, loop, &first, &end) || loop->limit->kind == EXPR_CONSTANT) {
        return NULL;
    }
    Middle middle = { loop, first, end, NULL };
    Stmt *plain = block_add_copy(module, module_list(module), loop);
    rewrite_exprs(module, plain->body, decide_test, &middle);
    if (middle.low == first && middle.high == end && middle.when == NULL) {
        return NULL;
    }
    /* Clamped so that first <= low <= high, with both equal to first if the loop does not run. */
    Block *block = module_list(module);
    module->position = loop->position;
    const Expr *low =
        expr_binary(module, OP_MAX, first, expr_binary(module, OP_MIN, middle.low, end));
    low = block_let(module, block, "low", expr_cast(module, TYPE_I32, low));
    const Expr *high = expr_binary(module, OP_MAX, low,
                                   middle.when != NULL
                                       ? expr_op(module, OP_SELECT, middle.when, middle.high, first)
                                       : middle.high);
    high = block_let(module, block, "high", expr_cast(module, TYPE_I32, high));

    Stmt *head = block_add_copy(module, block, loop);
    head->relation = plain->relation = OP_LT;
    head->limit = plain->value = low;
    plain->limit = loop->value = high;
    g_ptr_array_add(block, plain);
    g_ptr_array_add(block, loop);
    return block;
}

bool pass_borders(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, split_loop);
}
