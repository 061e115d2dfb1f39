/*
 * Give an innermost loop a copy for each value of a mode that it asks about. A compiler makes a
 * jump table of such tests, and does not vectorise a loop that has one.
 *
 *     before:  for x { b[x] = mode == 0 ? a[x] : mode == 1 ? -a[x] : 0 }
 *     after:   if (mode == 0) { for x { b[x] = a[x] } }
 *              else if (mode == 1) { for x { b[x] = -a[x] } }
 *              else { for x { b[x] = 0 } }
 *
 * Needs:  sequential loops.
 * Leaves: up to 13 copies of a body.
 */
#include "translators/core/passes/loop/unswitch.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

#define MAX_VALUES 12
#define MAX_STATEMENTS 400

typedef struct {
    const Stmt *loop;
    const Expr *mode;
    GPtrArray *values;
} Modes;

bool expr_is_case(const Expr *test)
{
    return test->kind == EXPR_OP && (test->op == OP_EQ || test->op == OP_NE) &&
           test->operands[1]->kind == EXPR_CONSTANT && type_is_integer(test->operands[1]->type);
}

static const Expr *fold(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr_fold_node(module, expr);
}

void block_assume(Module *module, Block *block, const Expr *test, bool holds)
{
    block_replace_expr(module, block, test, expr_integer(module, TYPE_BOOL, holds));
    block_replace_expr(module, block, expr_not(module, test),
                       expr_integer(module, TYPE_BOOL, !holds));
    if (expr_is_case(test) && holds == (test->op == OP_EQ)) {
        block_replace_expr(module, block, test->operands[0], test->operands[1]);
    }
    rewrite_exprs(module, block, fold, NULL);
}

static gboolean are_equal(const void *a, const void *b)
{
    return expr_equal(a, b);
}

/* The first scalar that is asked about is taken for the mode. */
static void note_value(Modes *modes, const Expr *asked, const Expr *value)
{
    if (asked->kind != EXPR_VAR || !type_is_integer(asked->type) || value == NULL ||
        value->kind != EXPR_CONSTANT || !loop_keeps(modes->loop, asked)) {
        return;
    }
    modes->mode = modes->mode != NULL ? modes->mode : asked;
    if (asked->var == modes->mode->var &&
        !g_ptr_array_find_with_equal_func(modes->values, value, are_equal, NULL)) {
        g_ptr_array_add(modes->values, (Expr *)value);
    }
}

static bool note_test(const Expr *expr, void *modes)
{
    if (expr->kind == EXPR_OP && expr->op == OP_EQ) {
        note_value(modes, expr->operands[0], expr->operands[1]);
    }
    return false;
}

static bool note_tests(Stmt *stmt, void *modes)
{
    for (guint i = 0; stmt->kind == STMT_SWITCH && i < stmt->body->len; i++) {
        note_value(modes, stmt->value, ((const Stmt *)stmt->body->pdata[i])->value);
    }
    return walk_own_exprs(stmt, note_test, modes);
}

static Block *copy_for_modes(Module *module, Stmt *loop)
{
    const Expr *first = NULL;
    const Expr *end = NULL;

    if (!loop_unit_range(module, loop, &first, &end)) {
        return NULL;
    }
    Modes modes = { loop, NULL, module_list(module) };

    walk_stmts(loop->body, note_tests, &modes);
    int count = (int)modes.values->len;

    if (count < 2 || count > MAX_VALUES || count * block_size(loop->body) > MAX_STATEMENTS) {
        return NULL;
    }
    Block *all = module_list(module);
    Block *rest = all;

    for (int i = 0; i < count; i++) {
        const Expr *test = expr_op(module, OP_EQ, modes.mode, modes.values->pdata[i], NULL);
        Stmt *branch = block_if(module, rest, test);

        block_add_fresh_copy(module, branch->body, block_of(module, loop));
        block_assume(module, branch->body, test, true);
        block_assume(module, loop->body, test, false);
        rest = branch->otherwise;
    }
    g_ptr_array_add(rest, loop);
    return all;
}

bool pass_unswitch(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, copy_for_modes);
}
