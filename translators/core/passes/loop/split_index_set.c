/*
 * Split an innermost loop so that its long middle has no tests for the border, and vectorises.
 *
 *     before:  for x in [0, n)      { b[x] = x > 0 ? a[x - 1] : 0 }
 *     after:   for x in [0, low)    { the same }
 *              for x in [low, high) { b[x] = a[x - 1] }              with low = 1, high = n
 *              for x in [high, n)   { the same }
 *
 * The middle is where each choice goes the way that reads memory, or else uses the counter. If that
 * hangs on a test that the loop keeps, the middle is empty where this fails. Of other tests, one
 * against a small constant is taken to be about the start of the range, and the rest about its end.
 * A wrong guess costs speed, never correctness.
 *
 * Needs:  sequential loops.
 * Leaves: up to three copies of a body.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

#define MAX_SHORT_TRIPS 64

typedef struct {
    Module *module;
    const Stmt *loop;
    const Expr *low; /* of the middle, so far */
    const Expr *high;
    const Expr *when; /* NULL, or what else has to hold there */
} Middle;

/* A stencil asks the same of each row of its window. */
static const Expr *tighten(Module *module, Op extreme, const Expr *so_far, const Expr *bound)
{
    const Expr *link = so_far;

    while (link->kind == EXPR_OP && link->op == extreme && !expr_equal(link->operands[1], bound)) {
        link = link->operands[0];
    }
    return link->kind == EXPR_OP && link->op == extreme
               ? so_far
               : expr_fold_node(module, expr_binary(module, extreme, so_far, bound));
}

/* A test, as `counter relation threshold`. */
typedef struct {
    Op relation;
    const Expr *threshold; /* i64; NULL if it has no such form */
} Border;

static Border border_of(const Middle *middle, Op relation, const Expr *expr)
{
    if (expr->operands[0]->type != TYPE_I32) {
        return (Border){ relation, NULL };
    }
    int side = loop_keeps(middle->loop, expr->operands[0]) ? 1 : 0;
    const Expr *offset = loop_unit_offset(middle->module, middle->loop, expr->operands[side]);
    const Expr *other = expr->operands[1 - side];

    return (Border){ side == 0 ? relation : op_mirrored(relation),
                     offset != NULL && loop_keeps(middle->loop, other)
                         ? expr_binary(middle->module, OP_SUB, other, offset)
                         : NULL };
}

static bool is_about_start(Border border)
{
    return border.threshold->kind == EXPR_CONSTANT &&
           border.threshold->integer <= MAX_SHORT_TRIPS / 2;
}

static bool is_comparison(const Expr *expr)
{
    return expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_COMPARISON;
}

/* Narrows the middle to one side of the border, and returns the test's value there. */
static bool exclude_border(Middle *middle, Border border, bool is_after)
{
    Module *module = middle->module;
    Op relation = border.relation;
    /* Whether the counter may equal the threshold without changing the answer. */
    bool may_touch =
        is_after ? relation == OP_GE || relation == OP_LT : relation == OP_LE || relation == OP_GT;
    const Expr *bound =
        expr_binary(module, OP_ADD, border.threshold, expr_i64(module, may_touch != is_after));

    if (is_after) {
        middle->low = tighten(module, OP_MAX, middle->low, bound);
        return relation == OP_GT || relation == OP_GE || relation == OP_NE;
    }
    middle->high = tighten(module, OP_MIN, middle->high, bound);
    return relation == OP_LT || relation == OP_LE || relation == OP_NE;
}

static bool force_comparison(Middle *middle, const Expr *test, bool wanted)
{
    Border border = border_of(middle, test->op, test);
    bool is_ordering = border.relation != OP_EQ && border.relation != OP_NE;

    if (border.threshold == NULL) {
        return false;
    }
    bool is_after =
        is_about_start(border) ||
        (is_ordering && wanted == (border.relation == OP_GT || border.relation == OP_GE));

    return exclude_border(middle, border, is_after) == wanted;
}

/* Narrows the middle to where `test` has the wanted value. If it cannot, nothing is changed. */
static bool force(Middle *middle, const Expr *test, bool wanted)
{
    Module *module = middle->module;
    Middle trial = *middle;
    bool holds = true;

    if (test->kind == EXPR_CONSTANT) {
        holds = (test->integer != 0) == wanted;
    } else if (loop_keeps(middle->loop, test)) {
        test = wanted ? test : expr_not(module, test);
        trial.when = trial.when != NULL ? tighten(module, OP_AND, trial.when, test) : test;
    } else if (is_comparison(test)) {
        holds = force_comparison(&trial, test, wanted);
    } else if (test->kind != EXPR_OP || op_info(test->op)->sort != SORT_LOGIC) {
        holds = false;
    } else if (test->op == OP_NOT) {
        holds = force(&trial, test->operands[0], !wanted);
    } else if ((test->op == OP_AND) == wanted) {
        holds =
            force(&trial, test->operands[0], wanted) && force(&trial, test->operands[1], wanted);
    } else {
        holds =
            force(&trial, test->operands[1], wanted) || force(&trial, test->operands[0], wanted);
    }
    *middle = holds ? trial : *middle;
    return holds;
}

static bool is_element(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_ELEMENT;
}

static int interest_in(const Middle *middle, const Expr *test, const Expr *side)
{
    return walk_expr(side, is_element, NULL)
               ? 2
               : expr_uses(test, middle->loop->var) && expr_uses(side, middle->loop->var);
}

static const Expr *decide_choice(Module *module G_GNUC_UNUSED, const Expr *expr, void *middle)
{
    if (expr->kind != EXPR_OP || expr->op != OP_SELECT) {
        return expr;
    }
    const Expr *test = expr->operands[0];
    int lead =
        interest_in(middle, test, expr->operands[1]) - interest_in(middle, test, expr->operands[2]);

    return lead != 0 && force(middle, test, lead > 0) ? expr->operands[lead > 0 ? 1 : 2] : expr;
}

static bool decide_branch(Stmt *stmt, void *context)
{
    Middle *middle = context;

    if (stmt->kind == STMT_IF) {
        bool wanted = walk_exprs(stmt->body, is_element, NULL);

        if (wanted != walk_exprs(stmt->otherwise, is_element, NULL) &&
            force(middle, stmt->value, wanted)) {
            stmt->value = expr_integer(middle->module, TYPE_BOOL, wanted);
        }
    }
    return false;
}

/* A clamp does nothing in the middle. */
static const Expr *decide_clamp(Middle *middle, const Expr *clamp)
{
    Border border = border_of(middle, OP_EQ, clamp);

    if (border.threshold == NULL) {
        return clamp;
    }
    border.relation = clamp->op == OP_MAX ? OP_GE : OP_LE;
    exclude_border(middle, border, clamp->op == OP_MAX);
    return clamp->operands[loop_keeps(middle->loop, clamp->operands[0]) ? 1 : 0];
}

static const Expr *decide_rest(Module *module, const Expr *expr, void *middle)
{
    if (expr->kind == EXPR_OP && (expr->op == OP_MIN || expr->op == OP_MAX)) {
        return decide_clamp(middle, expr);
    }
    Border border = is_comparison(expr) ? border_of(middle, expr->op, expr) : (Border){ 0 };

    return border.threshold != NULL
               ? expr_integer(module, TYPE_BOOL,
                              exclude_border(middle, border, is_about_start(border)))
               : expr_fold_node(module, expr);
}

static const Expr *drop_round_trip(Module *module G_GNUC_UNUSED, const Expr *expr, void *counter)
{
    const Expr *wide = expr->kind == EXPR_CAST && expr->type == TYPE_I32 ? expr->operands[0] : expr;

    return wide != expr && wide->kind == EXPR_CAST && expr_equal(wide->operands[0], counter)
               ? wide->operands[0]
               : expr;
}

/* The optimiser counts in i64, and casts that to the user's int. Its middle can count in an int. */
static Stmt *copy_with_int_counter(Module *module, const Stmt *loop)
{
    Stmt *copy = block_add_copy(module, module_list(module), loop);

    if (loop->var->type == TYPE_I64 && loop->limit->type == TYPE_I64 && loop->declares &&
        loop->relation == OP_LT) {
        copy->var = var_new(module, loop->var->name, TYPE_I32);
        copy->value = expr_cast(module, TYPE_I32, loop->value);
        copy->limit = expr_cast(module, TYPE_I32, loop->limit);
        copy->step =
            expr_is_integer(loop->step, 1) ? expr_integer(module, TYPE_I32, 1) : loop->step;
        const Expr *counter = expr_var(module, copy->var);

        block_replace_expr(module, copy->body, expr_var(module, loop->var),
                           expr_cast(module, TYPE_I64, counter));
        rewrite_exprs(module, copy->body, drop_round_trip, (Expr *)counter);
    }
    return copy;
}

/* The bounds are clamped so that first <= low <= high, with both at first if the loop does not run.
 */
static Block *join_parts(Module *module, Stmt *loop, Stmt *plain, const Middle *middle,
                         const Expr *first, const Expr *end)
{
    Block *block = module_list(module);
    Type type = loop->var->type;

    module->position = loop->position;
    const Expr *low =
        expr_binary(module, OP_MAX, first, expr_binary(module, OP_MIN, middle->low, end));

    low = block_let(module, block, "low", expr_cast(module, type, low));
    const Expr *high = expr_binary(
        module, OP_MAX, low,
        middle->when != NULL ? expr_op(module, OP_SELECT, middle->when, middle->high, first)
                             : middle->high);

    high = block_let(module, block, "high", expr_cast(module, type, high));
    Stmt *head = block_add_copy(module, block, loop);

    head->relation = plain->relation = OP_LT;
    head->limit = low;
    plain->value = expr_cast(module, TYPE_I32, low);
    plain->limit = expr_cast(module, TYPE_I32, high);
    loop->value = high;
    g_ptr_array_add(block, plain);
    g_ptr_array_add(block, loop);
    return block;
}

static bool is_short(const Stmt *loop)
{
    return loop->limit->kind == EXPR_CONSTANT && loop->limit->integer <= MAX_SHORT_TRIPS;
}

static Block *split_loop(Module *module, Stmt *loop)
{
    const Expr *first = NULL;
    const Expr *end = NULL;
    Stmt *plain = loop->kind == STMT_FOR && loop_is_innermost(loop) && !is_short(loop)
                      ? copy_with_int_counter(module, loop)
                      : NULL;

    if (plain == NULL || !loop_unit_range(module, plain, &first, &end)) {
        return NULL;
    }
    Middle whole = { module, plain, first, end, NULL };

    if (plain->var != loop->var) {
        first = loop->value;
        end = loop->limit;
        whole.low = tighten(module, OP_MAX, first, expr_i64(module, 0));
        whole.high = tighten(module, OP_MIN, end, expr_i64(module, INT32_MAX));
    }
    Middle middle = whole;

    rewrite_exprs(module, plain->body, decide_choice, &middle);
    walk_stmts(plain->body, decide_branch, &middle);
    rewrite_exprs(module, plain->body, decide_rest, &middle);
    return middle.low != whole.low || middle.high != whole.high || middle.when != NULL
               ? join_parts(module, loop, plain, &middle, first, end)
               : NULL;
}

bool pass_split_index_set(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, split_loop);
}
