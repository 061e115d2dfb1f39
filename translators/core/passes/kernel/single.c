/*
 * Have one work-item do what a host function does to arrays between its parallel loops, so that
 * the arrays stay on the device.
 *
 *     before:  for k { r[k] = sqrt(s[k]); for i parallel { ... } }
 *     after:   for k { for once < 1 parallel { r[k] = sqrt(s[k]) } for i parallel { ... } }
 *
 * Needs:  plain bounds and conditions around parallel loops, and no scalar that is carried past
 * one. Leaves: a host function that touches no element.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/kernel/kernel.h"

static bool is_on_device(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->is_parallel || stmt->kind == STMT_LAUNCH;
}

static bool stays_on_host(Stmt *stmt)
{
    return is_on_device(stmt, NULL) || walk_stmts(stmt->body, is_on_device, NULL) ||
           walk_stmts(stmt->otherwise, is_on_device, NULL) || stmt->kind == STMT_DECLARE;
}

static bool gather(Module *module, Block *block)
{
    g_autoptr(GPtrArray) stmts = g_ptr_array_copy(block, NULL, NULL);
    Stmt *once = NULL;
    bool has_changed = false;

    g_ptr_array_set_size(block, 0);
    for (guint i = 0; i < stmts->len; i++) {
        Stmt *stmt = stmts->pdata[i];

        if (stays_on_host(stmt)) {
            has_changed |= !stmt->is_parallel &&
                           (gather(module, stmt->body) | gather(module, stmt->otherwise));
            g_ptr_array_add(block, stmt);
            once = NULL;
            continue;
        }
        if (once == NULL) {
            module->position = stmt->position;
            once = block_count(module, block, "once", expr_i64(module, 0), expr_i64(module, 1));
            once->is_parallel = has_changed = true;
        }
        g_ptr_array_add(once->body, stmt);
    }
    return has_changed;
}

bool pass_single(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        has_changed |= function->kind == FUNCTION_HOST && gather(module, function->body);
    }
    return has_changed;
}
