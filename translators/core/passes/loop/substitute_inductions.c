/*
 * Give a closed form to each subscript that moves in equal steps through a counted loop, as a
 * walking pointer or a running index does.
 *
 *     before:  for k in [0, n) { set s = s + a[p]; set p = p + m }
 *     after:   let p0 = p
 *              for k in [0, n) { set p = p0 + k * m; set s = s + a[p]; set p = p + m }
 *              set p = p0 + max(n, 0) * m
 *
 * Needs:  nothing.
 * Leaves: assignments for pass_evaluate_symbolically() to use, and pass_dce() to remove.
 */
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/passes/loop/recurrences.h"

static bool is_subscripted_by(const Expr *expr, void *var)
{
    return expr->kind == EXPR_ELEMENT && expr_uses(expr, var);
}

static bool reduces(Stmt *stmt, void *var)
{
    return loop_reduces(stmt, var);
}

static bool is_walker(Module *module, const Carried *carried)
{
    const Block *code = module_entry(module)->body;

    return carried->step != NULL && block_declares(code, carried->var) &&
           !walk_stmts(code, reduces, carried->var);
}

static Block *substitute(Module *module, Stmt *loop)
{
    Block *block = module_list(module);
    Block *starts = module_list(module);
    Block *ends = module_list(module);
    Trip trip;

    if (loop->kind != STMT_FOR || loop->is_parallel || loop->relation == OP_EQ ||
        !loop_can_be_cut(module, loop) || !loop_keeps(loop, loop->value) ||
        !loop_keeps(loop, loop->limit) || block_may_leave(loop->body) ||
        block_leaves_by(loop->body, STMT_CONTINUE)) {
        return NULL;
    }
    trip_run(module, loop, &trip);
    trip_find_steps(module, &trip);
    module->position = loop->position;
    for (guint i = 0; i < trip.carried->len; i++) {
        const Carried *carried = trip.carried->pdata[i];

        if (is_walker(module, carried) &&
            walk_exprs(trip.body, is_subscripted_by, carried->head->var)) {
            const Expr *var = expr_var(module, carried->var);
            const Expr *first = block_let(module, block, carried->var->name, var);

            block_assign(module, starts, var,
                         carried_after(module, carried, first, loop_trips_before(module, loop)));
            block_assign(module, ends, var,
                         carried_after(module, carried, first, loop_trip_count(module, loop)));
        }
    }
    if (block->len == 0) {
        return NULL;
    }
    g_ptr_array_extend(starts, loop->body, NULL, NULL);
    loop->body = starts;
    g_ptr_array_add(block, loop);
    g_ptr_array_extend(block, ends, NULL, NULL);
    return block;
}

/* Inner loops come first, since their closed forms are the steps of the outer ones. */
static bool substitute_in(Module *module, Block *block)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        bool has_inner_changed = substitute_in(module, stmt->body);

        has_inner_changed |= substitute_in(module, stmt->otherwise);
        const Block *closed = substitute(module, stmt);

        if (closed != NULL) {
            block_replace(block, i, closed);
        }
        has_changed |= has_inner_changed || closed != NULL;
    }
    return has_changed;
}

bool pass_substitute_inductions(Module *module)
{
    return substitute_in(module, module_entry(module)->body);
}
