/*
 * Put an index's value in the place of its name, and a branch in the place of a `continue`.
 *
 *     before:  for j { if (j > i) continue; let at = i * n + j; a[at] = 0 }
 *     after:   for j { if (j <= i) { a[i * n + j] = 0 } }
 */
#include "translators/core/polyhedral/nest/tidy.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/nest/sizes.h"

/* Names that are made of one another could otherwise grow without end. */
#define MAX_VALUE_NODES 64

typedef struct {
    const Block *block;
    int nodes_left;
} Scope;

static bool is_varying(const Expr *expr, void *context)
{
    Scope *scope = context;

    return --scope->nodes_left < 0 ||
           (expr->kind == EXPR_VAR && block_writes(scope->block, expr->var));
}

static void name_no_indices(Module *module, Block *block)
{
    for (guint i = 0; i < block->len;) {
        Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->value != NULL && !type_is_real(stmt->var->type) &&
            expr_is_plain(stmt->value) && !block_writes(block, stmt->var) &&
            !walk_expr(stmt->value, is_varying, &(Scope){ block, MAX_VALUE_NODES })) {
            g_ptr_array_remove_index(block, i);
            block_replace_expr(module, block, expr_var(module, stmt->var), stmt->value);
        } else {
            name_no_indices(module, stmt->body);
            name_no_indices(module, stmt->otherwise);
            i++;
        }
    }
}

static bool only_continues(const Stmt *stmt)
{
    return stmt->kind == STMT_IF && stmt->otherwise->len == 0 && stmt->body->len == 1 &&
           ((const Stmt *)stmt->body->pdata[0])->kind == STMT_CONTINUE;
}

static bool branch_instead(Stmt *loop, void *module)
{
    Block *block = loop->body;

    for (guint i = 0; loop->kind == STMT_FOR && i < block->len;) {
        Stmt *branch = block->pdata[i++];

        if (only_continues(branch)) {
            branch->value = expr_op(module, OP_NOT, branch->value, NULL, NULL);
            g_ptr_array_set_size(branch->body, 0);
            while (i < block->len) {
                g_ptr_array_add(branch->body, g_ptr_array_steal_index(block, i));
            }
            block = branch->body;
            i = 0;
        }
    }
    return false;
}

void tidy(Module *module, Block *block, const Goal *goal)
{
    walk_stmts(block, branch_instead, module);
    name_no_indices(module, block);
    if (goal->is_specialised) {
        sizes_put_in(module, block, goal->values);
    }
}
