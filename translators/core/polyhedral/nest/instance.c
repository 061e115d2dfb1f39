/*
 * Puts values in for counters. Subscripts are then worked out in 64 bits throughout, since a
 * compiler that meets `(long)((int)c + 1)` must allow for wrapping, and gives up on vectors.
 */
#include "translators/core/polyhedral/nest/instance.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

static const Expr *widen(Module *module, const Expr *expr, const Instance *instance)
{
    bool is_exact = expr->type == TYPE_I32 || type_size(expr->type) == 8; /* u32 may wrap */

    for (int i = 0; expr->kind == EXPR_CAST && i < instance->count; i++) {
        if (instance->values[i] != NULL && expr->type == instance->counters[i]->type &&
            expr_equal(expr->operands[0], instance->values[i])) {
            return expr->operands[0];
        }
    }
    if (expr->kind == EXPR_CAST && type_size(expr->type) == 8 &&
        type_is_integer(expr->operands[0]->type)) {
        return widen(module, expr->operands[0], instance);
    }
    if (expr->kind == EXPR_OP && is_exact &&
        (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL)) {
        return expr_binary(module, expr->op, widen(module, expr->operands[0], instance),
                           widen(module, expr->operands[1], instance));
    }
    return expr_cast(module, TYPE_I64, expr);
}

static const Expr *put_in(Module *module, const Expr *expr, void *context)
{
    const Instance *instance = context;

    for (int i = 0; expr->kind == EXPR_VAR && i < instance->count; i++) {
        if (expr->var == instance->counters[i] && instance->values[i] != NULL) {
            return expr_cast(module, expr->type, instance->values[i]);
        }
    }
    if (expr->kind != EXPR_ELEMENT || expr->var->is_vector) {
        return expr;
    }
    Expr *wide = expr_clone(module, expr);

    for (int i = 0; i < expr->n_operands; i++) {
        wide->operands[i] = widen(module, expr->operands[i], instance);
    }
    return wide;
}

const Expr *instance_of_expr(Module *module, const Expr *expr, const Instance *instance)
{
    return rewrite_expr(module, expr, put_in, (Instance *)instance);
}

Block *instance_of_block(Module *module, const Block *block, const Instance *instance)
{
    Block *copy = module_list(module);

    for (guint i = 0; i < block->len; i++) {
        block_add_copy(module, copy, block->pdata[i]);
    }
    rewrite_exprs(module, copy, put_in, (Instance *)instance);
    return copy;
}
