/* Evaluates isl's parameters, each of which stands for an expression in the scalars. */
#include "translators/core/polyhedral/nest/sizes.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

#include <isl/ilp.h>

#define LARGE 1000

static const Expr *guess_scalar(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_VAR
               ? expr_integer(module, expr->type, type_size(expr->type) > 1 ? LARGE : 1)
               : expr;
}

static const Expr *guess(Module *module, const Goal *goal, const Expr *expr)
{
    return expr_fold(
        module, rewrite_expr(module, expr_fold(module, expr, goal->values), guess_scalar, NULL),
        NULL);
}

double sizes_guess(Module *module, const Goal *goal, const Expr *expr)
{
    return expr_estimate(module, guess(module, goal, expr), NULL, LARGE);
}

static isl_map *fix(Module *module, const Goal *goal, isl_map *map, bool guesses)
{
    for (int at = guesses || goal->is_specialised ? isl_map_dim(map, isl_dim_param) : 0;
         map != NULL && at-- > 0;) {
        g_autoptr(isl_id) id = isl_map_get_dim_id(map, isl_dim_param, (unsigned)at);
        const Expr *value = guesses ? guess(module, goal, isl_id_get_user(id))
                                    : expr_fold(module, isl_id_get_user(id), goal->values);

        if (guesses || value->kind == EXPR_CONSTANT) {
            isl_val *known = isl_val_int_from_si(isl_map_get_ctx(map),
                                                 value->kind == EXPR_CONSTANT ? value->integer : 1);

            map = isl_map_project_out(isl_map_fix_val(map, isl_dim_param, (unsigned)at, known),
                                      isl_dim_param, (unsigned)at, 1);
        }
    }
    return map;
}

isl_map *sizes_fix_map(Module *module, const Goal *goal, isl_map *map)
{
    return fix(module, goal, map, false);
}

isl_set *sizes_fix_set(Module *module, const Goal *goal, isl_set *set)
{
    return isl_map_range(fix(module, goal, isl_map_from_range(set), false));
}

isl_set *sizes_guess_set(Module *module, const Goal *goal, isl_set *set)
{
    return isl_map_range(fix(module, goal, isl_map_from_range(set), true));
}

bool sizes_range(isl_set *set, int dim, double *low, double *high)
{
    g_autoptr(isl_val) least = isl_set_dim_min_val(isl_set_copy(set), dim);
    g_autoptr(isl_val) greatest = isl_set_dim_max_val(isl_set_copy(set), dim);
    bool has_ends =
        isl_val_is_int(least) == isl_bool_true && isl_val_is_int(greatest) == isl_bool_true;

    *low = has_ends ? isl_val_get_d(least) : 0;
    *high = has_ends ? isl_val_get_d(greatest) : 0;
    return has_ends;
}

const Expr *sizes_extent(Module *module, const Goal *goal, isl_set *set, int dim, const Expr **low)
{
    g_autoptr(isl_set) fixed = sizes_fix_set(module, goal, isl_set_copy(set));
    g_autoptr(isl_set) when = isl_set_coalesce(isl_set_params(isl_set_copy(fixed)));

    if (isl_set_is_bounded(fixed) != isl_bool_true || isl_set_is_empty(when) != isl_bool_false) {
        return NULL;
    }
    g_autoptr(isl_ast_build) anywhere =
        isl_ast_build_from_context(isl_set_universe(isl_set_get_space(when)));
    g_autoptr(isl_ast_build) there = isl_ast_build_from_context(isl_set_copy(when));
    const Expr *holds =
        expr_from_isl(module, isl_ast_build_expr_from_set(anywhere, isl_set_copy(when)));
    const Expr *high = expr_from_isl(
        module, isl_ast_build_expr_from_pw_aff(there, isl_set_dim_max(isl_set_copy(fixed), dim)));

    *low = expr_from_isl(
        module, isl_ast_build_expr_from_pw_aff(there, isl_set_dim_min(isl_set_copy(fixed), dim)));
    if (holds == NULL || high == NULL || *low == NULL) {
        return NULL;
    }
    const Expr *count =
        expr_binary(module, OP_ADD, expr_binary(module, OP_SUB, high, *low), expr_i64(module, 1));

    return expr_fold(
        module,
        expr_op(module, OP_SELECT, expr_cast(module, TYPE_BOOL, holds), count, expr_i64(module, 0)),
        NULL);
}

typedef struct {
    Module *module;
    GHashTable *values;
} Putting;

static const Expr *put_in(const Putting *putting, const Expr *expr, bool is_offset)
{
    if (expr == NULL || expr->n_operands == 0) {
        return is_offset ? expr : expr_fold(putting->module, expr, putting->values);
    }
    Expr *copy = expr_clone(putting->module, expr);
    bool divides = expr->kind == EXPR_OP && (expr->op == OP_DIV || expr->op == OP_REM ||
                                             expr->op == OP_SHL || expr->op == OP_SHR);

    for (int i = 0; i < expr->n_operands; i++) {
        copy->operands[i] =
            put_in(putting, expr->operands[i],
                   expr->var != NULL ? expr->n_operands == 1
                                     : expr->kind == EXPR_CALL || (is_offset && !divides));
    }
    return is_offset || expr->var != NULL || expr->kind == EXPR_CALL
               ? copy
               : expr_fold(putting->module, copy, NULL);
}

static bool put_in_stmt(Stmt *stmt, void *putting)
{
    stmt->target = put_in(putting, stmt->target, false);
    stmt->value = put_in(putting, stmt->value, false);
    stmt->limit = put_in(putting, stmt->limit, false);
    stmt->step = put_in(putting, stmt->step, false);
    return false;
}

void sizes_put_in(Module *module, Block *block, GHashTable *values)
{
    walk_stmts(block, put_in_stmt, &(Putting){ module, values });
}

static bool note_size(const Expr *expr, void *sizes)
{
    if (expr->kind == EXPR_VAR && !type_is_real(expr->type)) {
        g_hash_table_add(sizes, expr->var);
    }
    return false;
}

static bool note_in_expr(const Expr *expr, void *sizes)
{
    bool divides = expr->kind == EXPR_OP && (expr->op == OP_DIV || expr->op == OP_REM) &&
                   !type_is_real(expr->type);

    for (int i = divides; (divides || expr->var != NULL) && i < expr->n_operands; i++) {
        walk_expr(expr->operands[i], note_size, sizes);
    }
    return false;
}

static bool note_in_stmt(Stmt *stmt, void *sizes)
{
    return walk_own_exprs(stmt, stmt->kind == STMT_FOR ? note_size : note_in_expr, sizes);
}

GHashTable *sizes_find(Module *module, const Function *function)
{
    GHashTable *sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(Model) model = model_new(module, function->body);

    walk_stmts(function->body, note_in_stmt, sizes);

    for (guint i = 0; i < model->affine.parameters->len; i++) {
        walk_expr(model->affine.parameters->pdata[i], note_size, sizes);
    }
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        for (int dim = 1; dim < param->rank; dim++) {
            walk_expr(param->extents[dim], note_size, sizes);
        }
    }
    return sizes;
}
