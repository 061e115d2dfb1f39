/*
 * For a GPU: take the reduction of a long section out of its loop, and interchange it. Each element
 * then has one work-item, where each work-item would have needed a copy of them all.
 *
 *     before:  for i parallel reduce y { t[i] = ...; for j { y[j] += a[i][j] * t[i] } }
 *     after:   for i parallel { t[i] = ... }
 *              for j parallel { for i { y[j] += a[i][j] * t[i] } }
 *
 * The loop as it was remains for sections that are short beside it.
 *
 * Needs:  sunk declarations, and subscripts that are not yet flat.
 * Leaves: the same.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"

#define MIN_COLUMNS 64
#define MAX_ROWS_A_COLUMN 64

static bool is_used_in(const Block *block, const Var *var)
{
    for (guint i = 0; i < block->len; i++) {
        if (stmt_uses(block->pdata[i], var)) {
            return true;
        }
    }
    return false;
}

/*
 * Puts before `slice` the declarations that it needs, from the first `end` statements of `block`.
 * Returns the index of the earliest, or `end`.
 */
static guint add_definitions(Module *module, const Block *block, guint end, Block *slice)
{
    guint earliest = end;

    for (guint i = end; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->value != NULL && !expr_has_call(stmt->value) &&
            !block_assigns(block, stmt->var) && is_used_in(slice, stmt->var)) {
            g_ptr_array_insert(slice, 0, block_add_copy(module, module_list(module), stmt));
            earliest = i;
        }
    }
    return earliest;
}

/* Moves the updates of `array` from `body` to `slice`. Returns false if it has other uses there. */
static bool take_updates(Module *module, const Var *array, Block *body, Block *slice)
{
    for (guint i = 0; i < body->len;) {
        const Stmt *stmt = body->pdata[i];

        if (stmt->kind == STMT_ASSIGN && stmt->target->var == array &&
            !expr_has_call(stmt->value)) {
            g_ptr_array_add(slice, g_ptr_array_steal_index(body, i));
        } else {
            i++;
        }
    }
    add_definitions(module, body, body->len, slice);
    return !is_used_in(body, array);
}

/* Whether all that `slice` reads is as it will stay, once `first` statements of `body` have run. */
static bool can_wait(Module *module, const Block *slice, const Block *body, guint first)
{
    g_autoptr(GPtrArray) inputs = block_free_vars(slice);
    Block *later = module_list(module);

    for (guint i = first; i < body->len; i++) {
        g_ptr_array_add(later, body->pdata[i]);
    }
    for (guint i = 0; i < inputs->len; i++) {
        const Var *input = inputs->pdata[i];

        if (block_declares(body, input) || block_writes(input->rank > 0 ? later : body, input)) {
            return false;
        }
    }
    return true;
}

static bool does_more_than_declare(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return (stmt->kind != STMT_DECLARE && stmt->kind != STMT_FOR) || expr_has_call(stmt->value);
}

/* Returns the interchanged updates, which it takes out of `loop`; or NULL. */
static Stmt *split_off(Module *module, Stmt *loop, const Var *array)
{
    guint at = 0;

    while (at < loop->body->len && !stmt_uses(loop->body->pdata[at], array)) {
        at++;
    }
    Stmt *inner = at < loop->body->len ? loop->body->pdata[at] : NULL;
    Block *slice = module_list(module);

    if (inner == NULL || !loop_counts_up(module, inner) || !loop_keeps(loop, inner->value) ||
        !loop_keeps(loop, inner->limit) || block_may_leave(inner->body) ||
        !take_updates(module, array, inner->body, slice) || is_used_in(loop->body, array)) {
        return NULL;
    }
    guint first = add_definitions(module, loop->body, at, slice);
    Stmt *rows = block_add_copy(module, module_list(module), loop);
    Stmt *columns = block_add_copy(module, module_list(module), inner);

    rows->is_parallel = rows->is_simd = rows->may_reorder = false;
    rows->body = slice;
    columns->body = block_of(module, rows);
    if (!can_wait(module, block_of(module, columns), loop->body, first) ||
        !loop_is_independent(module, columns)) {
        return NULL;
    }
    if (!walk_stmts(inner->body, does_more_than_declare, NULL)) {
        g_ptr_array_remove_index(loop->body, at);
    }
    columns->is_parallel = true;
    return columns;
}

static Block *fission(Module *module, const Function *host G_GNUC_UNUSED, Stmt *loop)
{
    Block *parts = module_list(module);
    Block *choice = module_list(module);

    if (loop->reductions->len != 1 || !loop_counts_up(module, loop) ||
        block_may_leave(loop->body)) {
        return NULL;
    }
    Stmt unreduced = *loop;

    unreduced.reductions = module_list(module);
    block_add_fresh_copy(module, parts, block_of(module, &unreduced));
    Stmt *rest = parts->pdata[0];
    Stmt *columns = split_off(module, rest, ((const Reduction *)loop->reductions->pdata[0])->array);

    if (columns == NULL) {
        return NULL;
    }
    const Expr *least = expr_binary(module, OP_MAX, expr_i64(module, MIN_COLUMNS),
                                    expr_binary(module, OP_DIV, loop_trip_count(module, loop),
                                                expr_i64(module, MAX_ROWS_A_COLUMN)));
    const Expr *width = expr_fold(module, loop_trip_count(module, columns), NULL);

    if (width->kind == EXPR_CONSTANT && width->integer < MIN_COLUMNS) {
        return NULL;
    }
    Stmt *branch = block_if(module, choice, expr_binary(module, OP_GE, width, least));

    if (walk_stmts(rest->body, does_more_than_declare, NULL)) {
        g_ptr_array_add(branch->body, rest);
    }
    block_add_fresh_copy(module, branch->body, block_of(module, columns));
    g_ptr_array_add(branch->otherwise, loop);
    return choice;
}

bool pass_fission(Module *module)
{
    return replace_parallel_loops(module, fission);
}
