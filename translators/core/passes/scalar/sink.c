/*
 * Declare each scalar as close to its uses as can be, so that what is private to an inner loop, or
 * assigned only once, is seen to be.
 *
 *     before:  let j; let at; for j = ... { at = i * n + j; ... }
 *     after:   for j: i32 = ... { let at = i * n + j; ... }
 *
 * Needs:  nothing.
 * Leaves: a variable that several statements used in turn declared in each of them.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

/* Whether no value of `var` passes into `stmt`, or from one run of its body to the next. */
static bool can_take(const Stmt *stmt, const Var *var)
{
    if (stmt->kind == STMT_FOR && stmt->var == var) {
        return !expr_uses(stmt->value, var);
    }
    return (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || stmt->kind == STMT_IF) &&
           !stmt_head_uses(stmt, var) && !block_reads_first(stmt->body, var) &&
           !block_reads_first(stmt->otherwise, var);
}

/* Turns `set x = v` into `let x = v`, if it is that. */
static bool take_as_value(Stmt *stmt, Var *var)
{
    if (stmt->kind != STMT_ASSIGN || stmt->target->var != var || expr_uses(stmt->value, var)) {
        return false;
    }
    stmt->kind = STMT_DECLARE;
    stmt->var = var;
    stmt->target = NULL;
    return true;
}

/* Moves the declaration at `index` on, if it can. */
static bool sink(Module *module, Block *block, guint index)
{
    Var *var = ((const Stmt *)block->pdata[index])->var;
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    bool can_all_take = true;

    for (guint i = index + 1; i < block->len; i++) {
        if (stmt_uses(block->pdata[i], var)) {
            g_ptr_array_add(users, block->pdata[i]);
            can_all_take = can_all_take && can_take(block->pdata[i], var);
        }
    }
    if (!can_all_take && !take_as_value(users->pdata[0], var)) {
        return false;
    }
    for (guint i = 0; can_all_take && i < users->len; i++) {
        Stmt *user = users->pdata[i];

        if (user->var == var) {
            user->declares = true;
        } else {
            /* It is dropped again where it is not used. */
            block_declare_first(module, user->body, var);
            block_declare_first(module, user->otherwise, var);
        }
    }
    g_ptr_array_remove_index(block, index);
    return true;
}

static bool narrow_block(Module *module, Block *block)
{
    bool has_changed = false;

    for (guint i = 0; i < block->len;) {
        Stmt *stmt = block->pdata[i];

        module->position = stmt->position;
        if (stmt->kind == STMT_DECLARE && stmt->var->rank == 0 && stmt->value == NULL &&
            sink(module, block, i)) {
            has_changed = true;
        } else {
            has_changed |= narrow_block(module, stmt->body);
            has_changed |= narrow_block(module, stmt->otherwise);
            i++;
        }
    }
    return has_changed;
}

bool pass_sink(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |= narrow_block(module, ((const Function *)module->functions->pdata[i])->body);
    }
    return has_changed;
}
