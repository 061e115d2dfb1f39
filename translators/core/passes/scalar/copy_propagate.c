/*
 * Put a constant, or the original of a copy, wherever it surely arrives; and fold what that
 * decides.
 *
 *     before:  set t = i; set k = 2; set b[t] = a[t] * (k + 1)
 *     after:   set t = i; set k = 2; set b[i] = a[i] * 3
 *
 * Needs:  nothing.
 * Leaves: dead assignments, for pass_forward_substitute().
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

/* By scalar, the constant or the other scalar that it equals. */
typedef GHashTable Copies;

static gboolean involves(void *copy, void *original, void *var)
{
    return copy == var || ((const Expr *)original)->var == var;
}

static bool forget_written(Stmt *stmt, void *copies)
{
    Var *var = stmt->var != NULL ? stmt->var : stmt_defines(stmt);

    if (var != NULL) {
        g_hash_table_foreach_remove(copies, involves, var);
    }
    return false;
}

static Copies *copies_clone(Copies *copies)
{
    Copies *clone = g_hash_table_new(NULL, NULL);
    GHashTableIter each;

    g_hash_table_iter_init(&each, copies);
    for (void *var = NULL, *original = NULL; g_hash_table_iter_next(&each, &var, &original);) {
        g_hash_table_insert(clone, var, original);
    }
    return clone;
}

static bool put_in(Module *module, const Expr **slot, Copies *copies)
{
    const Expr *before = *slot;

    *slot = expr_fold(module, before, copies);
    return *slot != before;
}

static bool spread(Module *module, Block *block, Copies *outer)
{
    g_autoptr(GHashTable) copies = copies_clone(outer);
    bool has_changed = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_WHILE) {
            walk_stmts(stmt->body, forget_written, copies);
        }
        has_changed |= put_in(module, &stmt->value, copies);
        if (stmt->target != NULL && stmt->target->kind == EXPR_ELEMENT) {
            has_changed |= put_in(module, &stmt->target, copies);
        }
        forget_written(stmt, copies);
        if (stmt->kind == STMT_FOR) {
            walk_stmts(stmt->body, forget_written, copies);
        }
        has_changed |= put_in(module, &stmt->limit, copies);
        has_changed |= put_in(module, &stmt->step, copies);
        has_changed |= spread(module, stmt->body, copies);
        has_changed |= spread(module, stmt->otherwise, copies);
        walk_stmts(stmt->body, forget_written, copies);
        walk_stmts(stmt->otherwise, forget_written, copies);
        if (stmt_defines(stmt) != NULL && stmt->value->var != stmt_defines(stmt) &&
            (stmt->value->kind == EXPR_VAR || stmt->value->kind == EXPR_CONSTANT)) {
            g_hash_table_insert(copies, stmt_defines(stmt), (Expr *)stmt->value);
        }
    }
    return has_changed;
}

bool pass_copy_propagate(Module *module)
{
    g_autoptr(GHashTable) none = g_hash_table_new(NULL, NULL);
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |= spread(module, ((const Function *)module->functions->pdata[i])->body, none);
    }
    return has_changed;
}
