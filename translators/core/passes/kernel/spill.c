/*
 * Move a private array into device memory, a row for each work-item, if its size is not constant,
 * or is more than a work-item has room for.
 *
 *     before:  kernel { let t: f32[m]; t[j] = ... }
 *     after:   host   { let spilled: f32[items * m]; launch }
 *              kernel { spilled[item * m + j] = ... }
 *
 * Needs:  outlined loops, and extents that use only the kernel's parameters.
 * Leaves: only small private arrays of constant size in kernels.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/kernel/kernel.h"
#include "translators/core/passes/kernel/launches.h"

static bool needs_spilling(Module *module, const Stmt *stmt)
{
    const Expr *count = stmt->kind == STMT_DECLARE && stmt->var->rank > 0 && !stmt->var->is_local
                            ? expr_count(module, stmt->var)
                            : NULL;

    return count != NULL &&
           (count->kind != EXPR_CONSTANT ||
            count->integer > (int64_t)(MAX_PRIVATE_BYTES / type_size(stmt->var->type)));
}

static void spill(LaunchSite *site, Block *scope, const Var *array)
{
    Module *module = site->module;
    const Expr *count = expr_binary(module, OP_MAX, expr_count(module, array), expr_i64(module, 0));
    const Expr *on_host = launch_host_value(site, count);

    Var *spilled = launch_add_scratch(site, "spilled", array->type, site->launch->limit, on_host);

    launch_reserve(site, array->type, on_host);
    block_redirect(module, scope, array, spilled,
                   expr_binary(module, OP_MUL, expr_launch_value(module, OP_ITEM), count));
}

static bool spill_within(LaunchSite *site, Block *block)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        if (needs_spilling(site->module, stmt)) {
            g_ptr_array_remove_index(block, i);
            spill(site, block, stmt->var);
            has_changed = true;
        }
        has_changed |= spill_within(site, stmt->body);
        has_changed |= spill_within(site, stmt->otherwise);
    }
    return has_changed;
}

static bool spill_in_kernel(LaunchSite *site)
{
    return spill_within(site, site->kernel->body);
}

bool pass_spill(Module *module)
{
    return launches_edit(module, spill_in_kernel);
}
