/*
 * Give every array access one subscript, because device buffers are flat.
 *
 *     before:  A[i][j]                  with A: f32[n][m]
 *     after:   A[i64(i) * m + i64(j)]
 *
 * Needs:  inner extents whose variables keep their values while the array lives.
 * Leaves: offsets that are no longer affine, so run dependence analysis first.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

static const Expr *flatten_access(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    if (expr->var == NULL || expr->n_operands <= 1) {
        return expr;
    }
    const Expr *offset =
        expr_offset(module, expr->var->rank, expr->var->extents, expr->n_operands, expr->operands);
    return expr_access(module, expr->kind, expr->var, 1, &offset);
}

bool block_flatten(Module *module, Block *block)
{
    return rewrite_exprs(module, block, flatten_access, NULL);
}

bool pass_flatten(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        has_changed |= block_flatten(module, function->body);
    }
    return has_changed;
}
