/*
 * Remove all that cannot affect an array outside, however long the chain of assignments.
 *
 *     before:  let p = 0; for i { set p = p + 4; let t = a[i]; set b[i] = 1 }
 *     after:   for i { set b[i] = 1 }
 *
 * Needs:  no calls, and no returns. Every loop is taken to end.
 * Leaves: the assignments of a variable that is needed anywhere, for pass_forward_substitute().
 */
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

typedef struct {
    GHashTable *needed;   /* of Var and of Stmt */
    GHashTable *declared; /* of Var */
} Sweep;

static bool note_declared(Stmt *stmt, void *declared)
{
    if (stmt->kind == STMT_DECLARE) {
        g_hash_table_add(declared, stmt->var);
    }
    return false;
}

static bool need_variable(const Expr *expr, void *needed)
{
    if (expr->var != NULL) {
        g_hash_table_add(needed, expr->var);
    }
    return false;
}

static bool is_seen(const Sweep *sweep, const Var *var)
{
    return var != NULL && (g_hash_table_contains(sweep->needed, var) ||
                           (var->rank > 0 && !g_hash_table_contains(sweep->declared, var)));
}

/* A jump is needed if what it leaves is. Returns whether anything in `block` is needed. */
static bool mark(const Sweep *sweep, const Block *block, const Stmt *loop, const Stmt *breakable)
{
    bool has_any = false;

    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        bool is_loop = stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE;
        const Stmt *inner = is_loop || stmt->kind == STMT_SWITCH ? stmt : breakable;
        bool is_needed = mark(sweep, stmt->body, is_loop ? stmt : loop, inner);

        is_needed |= mark(sweep, stmt->otherwise, loop, inner);
        if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_CASE) {
            is_needed |= g_hash_table_contains(sweep->needed,
                                               stmt->kind == STMT_CONTINUE ? loop : breakable);
        }
        is_needed |= is_seen(sweep, stmt->target != NULL ? stmt->target->var : stmt->var);
        if (is_needed && g_hash_table_add(sweep->needed, (Stmt *)stmt)) {
            walk_own_exprs(stmt, need_variable, sweep->needed);
        }
        has_any |= is_needed;
    }
    return has_any;
}

static bool remove_rest(const Sweep *sweep, Block *block)
{
    bool has_changed = false;
    guint kept = 0;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (g_hash_table_contains(sweep->needed, stmt)) {
            has_changed |= remove_rest(sweep, stmt->body);
            has_changed |= remove_rest(sweep, stmt->otherwise);
            block->pdata[kept++] = stmt;
        }
    }
    has_changed |= kept < block->len;
    g_ptr_array_set_size(block, (gint)kept);
    return has_changed;
}

bool block_dce(Block *block)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    Sweep sweep = { needed, declared };
    guint count = 0;

    walk_stmts(block, note_declared, declared);
    do {
        count = g_hash_table_size(needed);
        mark(&sweep, block, NULL, NULL);
    } while (g_hash_table_size(needed) > count);
    return remove_rest(&sweep, block);
}

bool pass_dce(Module *module)
{
    return block_dce(module_entry(module)->body);
}
