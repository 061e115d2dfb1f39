/*
 * For a CPU: work subscripts out in 64 bits. LLVM regroups a sum of 32 bits, forgets that it cannot
 * overflow, and then gathers elements that lie side by side.
 *
 *     before:  a[i * n + (j + 1)]
 *     after:   a[i64(i) * i64(n) + (i64(j) + 1)]
 *
 * Needs:  flat accesses.
 * Leaves: those alone that are read from memory, as narrow ones are gathered faster.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

static const Expr *widened(Module *module, const Expr *expr)
{
    if (expr->kind == EXPR_CAST && expr->type == TYPE_I64 && expr->operands[0]->type == TYPE_I32) {
        return widened(module, expr->operands[0]);
    }
    if (expr->kind != EXPR_OP || (expr->op != OP_ADD && expr->op != OP_SUB && expr->op != OP_MUL)) {
        return expr_cast(module, TYPE_I64, expr);
    }
    return expr_op(module, expr->op, widened(module, expr->operands[0]),
                   widened(module, expr->operands[1]), NULL);
}

static const Expr *widen_access(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    const Expr *narrow =
        expr->kind == EXPR_ELEMENT && expr->n_operands == 1 ? expr->operands[0] : NULL;

    if (narrow == NULL || narrow->kind != EXPR_OP ||
        (narrow->type != TYPE_I32 && narrow->type != TYPE_I64) || !expr_is_plain(narrow)) {
        return expr;
    }
    const Expr *wide = widened(module, narrow);

    return expr_equal(wide, narrow) ? expr : expr_element(module, expr->var, wide);
}

bool pass_widen_subscripts(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        has_changed |= function->kind == FUNCTION_KERNEL &&
                       rewrite_exprs(module, function->body, widen_access, NULL);
    }
    return has_changed;
}
