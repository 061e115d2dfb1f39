/* Folds operators whose operands are constants, with the wrapping of their types. */
#include "translators/core/ir/fold.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

/* Returns the sign of `a - b`, or 2 if they are not ordered. */
static int order_of(const Expr *a, const Expr *b)
{
    if (type_is_real(a->type)) {
        return a->real < b->real ? -1 : a->real > b->real ? 1 : a->real == b->real ? 0 : 2;
    }
    if (a->type == TYPE_U64) {
        return ((uint64_t)a->integer > (uint64_t)b->integer) -
               ((uint64_t)a->integer < (uint64_t)b->integer);
    }
    return (a->integer > b->integer) - (a->integer < b->integer);
}

static bool compares(Op op, int order)
{
    return op == OP_NE  ? order != 0
           : order == 0 ? op == OP_EQ || op == OP_LE || op == OP_GE
           : order == 1 ? op == OP_GT || op == OP_GE
                        : order == -1 && (op == OP_LT || op == OP_LE);
}

static const Expr *fold_integers(Module *module, const Expr *expr, const Expr *a, const Expr *b)
{
    uint64_t x = (uint64_t)a->integer;
    uint64_t y = (uint64_t)b->integer;
    bool is_wide = expr->type == TYPE_U64;
    bool divides = y != 0 && (is_wide || b->integer != -1);
    bool shifts = y < 8 * type_size(expr->type);
    const uint64_t results[N_OPS] = {
        [OP_NEG] = 0 - x,
        [OP_ADD] = x + y,
        [OP_SUB] = x - y,
        [OP_MUL] = x * y,
        [OP_COMPLEMENT] = ~x,
        [OP_BIT_AND] = x & y,
        [OP_BIT_XOR] = x ^ y,
        [OP_BIT_OR] = x | y,
        [OP_MIN] = order_of(a, b) < 0 ? x : y,
        [OP_MAX] = order_of(a, b) > 0 ? x : y,
        [OP_POPCOUNT] =
            (uint64_t)__builtin_popcountll(type_size(expr->type) == 8 ? x : (uint32_t)x),
        [OP_DIV] = !divides  ? 0
                   : is_wide ? x / y
                             : (uint64_t)(a->integer / b->integer),
        [OP_REM] = !divides  ? 0
                   : is_wide ? x % y
                             : (uint64_t)(a->integer % b->integer),
        [OP_SHL] = shifts ? x << y : 0,
        [OP_SHR] = !shifts   ? 0
                   : is_wide ? x >> y
                             : (uint64_t)(a->integer >> y),
    };
    bool is_defined = expr->op == OP_DIV || expr->op == OP_REM   ? divides
                      : expr->op == OP_SHL || expr->op == OP_SHR ? shifts
                                                                 : expr->op <= OP_POPCOUNT;

    return is_defined ? expr_integer(module, expr->type, (int64_t)results[expr->op]) : expr;
}

/* A float's result is the double's, rounded again. */
static const Expr *fold_reals(Module *module, const Expr *expr, double x, double y)
{
    const double results[] = { [OP_NEG] = -x,
                               [OP_ADD] = x + y,
                               [OP_SUB] = x - y,
                               [OP_MUL] = x * y,
                               [OP_DIV] = y != 0 ? x / y : 0 };

    return expr->op <= OP_SUB && (expr->op != OP_DIV || y != 0)
               ? expr_real(module, expr->type, results[expr->op])
               : expr;
}

static const Expr *fold_op(Module *module, const Expr *expr)
{
    const Expr *a = expr->operands[0];
    const Expr *b = expr->operands[expr->n_operands - 1];

    if (a->kind != EXPR_CONSTANT) {
        return expr;
    }
    if (expr->op == OP_SELECT) {
        return expr->operands[a->integer != 0 ? 1 : 2];
    }
    if (op_info(expr->op)->sort == SORT_LOGIC) {
        return expr->op == OP_NOT ? expr_integer(module, TYPE_BOOL, a->integer == 0)
               : (a->integer != 0) == (expr->op == OP_AND) ? b
                                                           : a;
    }
    if (b->kind != EXPR_CONSTANT) {
        return expr;
    }
    if (op_info(expr->op)->sort == SORT_COMPARISON) {
        return expr_integer(module, TYPE_BOOL, compares(expr->op, order_of(a, b)));
    }
    return type_is_real(a->type) ? fold_reals(module, expr, a->real, b->real)
                                 : fold_integers(module, expr, a, b);
}

const Expr *expr_fold_node(Module *module, const Expr *expr)
{
    if (expr->kind == EXPR_CAST && expr->operands[0]->kind == EXPR_CONSTANT) {
        return expr_cast(module, expr->type, expr->operands[0]);
    }
    return expr->kind == EXPR_OP && expr->n_operands > 0 ? fold_op(module, expr) : expr;
}

static const Expr *fold_node(Module *module, const Expr *expr, void *values)
{
    const Expr *value =
        expr->kind == EXPR_VAR && values != NULL ? g_hash_table_lookup(values, expr->var) : NULL;

    return value != NULL ? value : expr_fold_node(module, expr);
}

const Expr *expr_fold(Module *module, const Expr *expr, GHashTable *values)
{
    return rewrite_expr(module, expr, fold_node, values);
}

void block_fold(Module *module, Block *block, Var *var, const Expr *value)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    g_hash_table_insert(values, var, (Expr *)value);
    rewrite_exprs(module, block, fold_node, values);
}

void function_fold(Module *module, Function *function, GHashTable *values)
{
    for (guint i = 0; i < function->params->len; i++) {
        Var *param = function->params->pdata[i];

        for (int dim = 0; dim < param->rank; dim++) {
            param->extents[dim] = expr_fold(module, param->extents[dim], values);
        }
    }
    rewrite_exprs(module, function->body, fold_node, values);
}

double expr_estimate(Module *module, const Expr *expr, GHashTable *values, double otherwise)
{
    const Expr *value =
        expr != NULL ? expr_cast(module, TYPE_F64, expr_fold(module, expr, values)) : NULL;

    return value != NULL && value->kind == EXPR_CONSTANT ? value->real : otherwise;
}
