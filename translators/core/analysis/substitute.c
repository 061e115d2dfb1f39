/* Runs straight code and branches on expressions in the place of values. */
#include "translators/core/analysis/substitute.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

#define MAX_NODES 500

typedef struct {
    Module *module;
    const Block *whole;
    GHashTable *values; /* by Var */
} Machine;

/* `path` is NULL, or the test under which the block runs. Elsewhere a variable keeps its value. */
static bool run(const Machine *machine, const Block *block, const Expr *path)
{
    Module *module = machine->module;
    bool ok = true;

    for (guint i = 0; ok && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        const Expr *value = expr_fold(module, stmt->value, machine->values);
        Var *var = stmt->kind == STMT_ASSIGN ? stmt->target->var : stmt->var;
        const Expr *old = g_hash_table_lookup(machine->values, var);

        if (stmt->kind == STMT_IF) {
            const Expr *other = expr_not(module, value);

            ok = run(machine, stmt->body,
                     path != NULL ? expr_binary(module, OP_AND, path, value) : value) &&
                 run(machine, stmt->otherwise,
                     path != NULL ? expr_binary(module, OP_AND, path, other) : other);
            continue;
        }
        ok = (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN) && var->rank == 0 &&
             block_declares(machine->whole, var) &&
             (value == NULL || (expr_fits(value, MAX_NODES) && !expr_has_call(value)));
        if (ok && value != NULL) {
            g_hash_table_insert(machine->values, var,
                                (Expr *)(path != NULL && old != NULL
                                             ? expr_op(module, OP_SELECT, path, value, old)
                                             : value));
        }
    }
    return ok;
}

static bool is_own(const Expr *expr, void *block)
{
    return expr->var != NULL && block_declares(block, expr->var);
}

const Expr *block_evaluate(Module *module, const Block *block, const Expr *value)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    const Expr *result = run(&(Machine){ module, block, values }, block, NULL)
                             ? expr_fold(module, value, values)
                             : NULL;

    return result != NULL && !walk_expr(result, is_own, (Block *)block) ? result : NULL;
}
