/*
 * Recognise counted loops.
 *
 *     before:  set j = 0; while true { if (j >= n) { break } work; set j = j + 1 }
 *     after:   for j = 0 lt n step 1 { work }
 *
 * Needs:  what pass_if_convert() leaves. Signed arithmetic does not wrap, so the counter does not.
 * Leaves: counters that are declared outside their loops, for pass_sink(); and each other loop
 *         with its first test as its condition, unless that has a call.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

/* Makes a leading `if (...) break` the condition of an endless loop. */
static bool take_condition(Module *module, Stmt *loop)
{
    const Stmt *first = loop->body->len > 0 ? loop->body->pdata[0] : NULL;

    if (!expr_is_integer(loop->value, true) || first == NULL || first->kind != STMT_IF ||
        expr_has_call(first->value) || first->body->len != 1 || first->otherwise->len > 0 ||
        ((const Stmt *)first->body->pdata[0])->kind != STMT_BREAK) {
        return false;
    }
    loop->value = expr_not(module, first->value);
    g_ptr_array_remove_index(loop->body, 0);
    return true;
}

static bool is_written_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_writes(block, expr->var);
}

/* Returns what the last statement adds to the signed scalar that it assigns, or NULL. */
static const Expr *find_step(Module *module, const Block *body)
{
    const Stmt *last = body->len > 0 ? body->pdata[body->len - 1] : NULL;
    const Expr *sum = last != NULL && last->kind == STMT_ASSIGN ? last->value : NULL;

    if (sum == NULL || last->target->kind != EXPR_VAR ||
        (sum->type != TYPE_I32 && sum->type != TYPE_I64) || sum->kind != EXPR_OP ||
        (sum->op != OP_ADD && sum->op != OP_SUB) || !expr_equal(sum->operands[0], last->target) ||
        !expr_is_plain(sum->operands[1]) ||
        walk_expr(sum->operands[1], is_written_in, (Block *)body)) {
        return NULL;
    }
    if (sum->op == OP_ADD) {
        return sum->operands[1];
    }
    return sum->operands[1]->kind == EXPR_CONSTANT && sum->operands[1]->integer > 0
               ? expr_integer(module, sum->type, -sum->operands[1]->integer)
               : NULL;
}

/* Returns the assignment of `counter` that could stand just before the loop at `index`, or NULL. */
static Stmt *find_start(Module *module, const Block *block, guint index, const Var *counter)
{
    Block *between = module_list(module);

    while (index-- > 0) {
        Stmt *stmt = block->pdata[index];

        if (stmt->kind == STMT_ASSIGN && stmt->target->var == counter) {
            return expr_uses(stmt->value, counter) || expr_has_call(stmt->value) ||
                           walk_expr(stmt->value, is_written_in, between) ||
                           block_may_leave(between)
                       ? NULL
                       : stmt;
        }
        if (stmt_uses(stmt, counter)) {
            break;
        }
        g_ptr_array_add(between, stmt);
    }
    return NULL;
}

static bool make_counted(Module *module, Block *block, guint index)
{
    Stmt *loop = block->pdata[index];
    const Expr *test = loop->value;
    const Expr *step = find_step(module, loop->body);

    if (step == NULL || test->kind != EXPR_OP || test->op < OP_LT || test->op > OP_GE ||
        block_leaves_by(loop->body, STMT_CONTINUE)) {
        return false;
    }
    Stmt *last = g_ptr_array_steal_index(loop->body, loop->body->len - 1);
    Var *counter = last->target->var;
    int side = expr_equal(test->operands[0], last->target) ? 0 : 1;
    Stmt *start = find_start(module, block, index, counter);

    if (start == NULL || !expr_equal(test->operands[side], last->target) ||
        expr_uses(test->operands[1 - side], counter) || block_writes(loop->body, counter)) {
        g_ptr_array_add(loop->body, last);
        return false;
    }
    loop->kind = STMT_FOR;
    loop->var = counter;
    loop->value = start->value;
    loop->relation = side == 0 ? test->op : op_mirrored(test->op);
    loop->limit = test->operands[1 - side];
    loop->step = step;
    return g_ptr_array_remove(block, start);
}

static bool count_in(Module *module, Block *block)
{
    bool has_changed = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        has_changed |= count_in(module, stmt->body);
        has_changed |= count_in(module, stmt->otherwise);
        module->position = stmt->position;
        if (stmt->kind == STMT_WHILE && take_condition(module, stmt)) {
            i -= make_counted(module, block, i);
            has_changed = true;
        }
    }
    return has_changed;
}

bool pass_count_loops(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |= count_in(module, ((const Function *)module->functions->pdata[i])->body);
    }
    return has_changed;
}
