/*
 * Put a helper that only works out a value in the place of its calls, so that later passes see the
 * tests and the subscripts in it.
 *
 *     before:  helper left(row, x) { if (x == 0) { return 0 } return row[x - 1] }
 *              b[i] = left(&a[n], i)
 *     after:   b[i] = i == 0 ? 0 : a[n + (i - 1)]
 *
 * A value that is used twice is written twice, and the device's compiler shares it again.
 *
 * Needs:  flat accesses, for a helper that takes an array; so it is run before and after those.
 * Leaves: no helper that nothing calls.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

#define MAX_NODES 600
#define MAX_STEPS 96

/* The statements that are still to run: the rest of a block, and then those that `outer` has. */
typedef struct Rest {
    const Block *block;
    guint next;
    const struct Rest *outer;
} Rest;

typedef struct {
    Module *module;
    GHashTable *values; /* of its scalars, and the slices that its arrays are; by Var */
    int steps_left;
    bool has_failed;
} Call;

/* A helper's `a > b ? a : b` would hold each argument twice, and compilers then make it a branch.
 */
static const Expr *fold_choice(Module *module, const Expr *expr)
{
    const Expr *test = expr->kind == EXPR_OP && expr->op == OP_SELECT ? expr->operands[0] : NULL;
    bool compares = test != NULL && test->kind == EXPR_OP && test->op >= OP_LT &&
                    test->op <= OP_GE && type_is_integer(expr->type);

    for (int side = 0; compares && side < 2; side++) {
        if (expr_equal(test->operands[0], expr->operands[1 + side]) &&
            expr_equal(test->operands[1], expr->operands[2 - side])) {
            return expr_binary(
                module, (test->op == OP_LT || test->op == OP_LE) == (side == 0) ? OP_MIN : OP_MAX,
                test->operands[0], test->operands[1]);
        }
    }
    return expr_fold_node(module, expr);
}

static const Expr *bind_node(Module *module, const Expr *expr, void *context)
{
    Call *call = context;
    const Expr *value = g_hash_table_lookup(call->values, expr->var);

    if (value == NULL || expr->kind == EXPR_VAR) {
        return value != NULL ? value : fold_choice(module, expr);
    }
    const Expr *index = expr_binary(module, OP_ADD, expr_cast(module, TYPE_I64, value->operands[0]),
                                    expr_cast(module, TYPE_I64, expr->operands[0]));

    call->has_failed |= value->n_operands != 1 || expr->n_operands != 1;
    return expr_access(module, expr->kind, value->var, 1, &index);
}

static const Expr *if_small(const Expr *expr)
{
    return expr_fits(expr, MAX_NODES) && expr_depth(expr) <= EASY_DEPTH ? expr : NULL;
}

static const Expr *bound(Call *call, const Expr *expr)
{
    const Expr *value = rewrite_expr(call->module, expr, bind_node, call);

    return value != NULL && !call->has_failed ? if_small(value) : NULL;
}

static const Expr *choose(const Call *call, const Expr *test, const Expr *then, const Expr *other)
{
    return test != NULL && then != NULL && other != NULL
               ? if_small(
                     fold_choice(call->module, expr_op(call->module, OP_SELECT, test, then, other)))
               : NULL;
}

static const Expr *result_of(Call *call, Rest rest);

static const Expr *result_of_switch(Call *call, const Stmt *stmt, const Rest *after)
{
    const Block *cases = stmt->body;
    const Expr *value = bound(call, stmt->value);
    Rest otherwise = *after;

    for (guint i = 0; i < cases->len; i++) {
        if (((const Stmt *)cases->pdata[i])->value == NULL) {
            otherwise = (Rest){ cases, i, after };
        }
    }
    const Expr *result = value != NULL ? result_of(call, otherwise) : NULL;

    for (guint i = cases->len; result != NULL && i-- > 0;) {
        const Expr *label = ((const Stmt *)cases->pdata[i])->value;

        if (label != NULL) {
            result = choose(
                call, expr_fold_node(call->module, expr_binary(call->module, OP_EQ, value, label)),
                result_of(call, (Rest){ cases, i, after }), result);
        }
    }
    return result;
}

/* Returns what the helper goes on to return, or NULL if it does more than name values and choose.
 */
static const Expr *result_of(Call *call, Rest rest)
{
    if (rest.next == rest.block->len) {
        return rest.outer != NULL ? result_of(call, *rest.outer) : NULL;
    }
    const Stmt *stmt = rest.block->pdata[rest.next++];
    const Expr *value = --call->steps_left >= 0 ? bound(call, stmt->value) : NULL;

    if (stmt->kind == STMT_CASE) {
        return result_of(call, (Rest){ stmt->body, 0, &rest });
    }
    switch (value != NULL ? stmt->kind : STMT_BREAK) {
    case STMT_RETURN:
        return value;
    case STMT_DECLARE:
        g_hash_table_insert(call->values, stmt->var, (Expr *)value);
        return result_of(call, rest);
    case STMT_IF:
        return choose(call, value, result_of(call, (Rest){ stmt->body, 0, &rest }),
                      result_of(call, (Rest){ stmt->otherwise, 0, &rest }));
    case STMT_SWITCH:
        return result_of_switch(call, stmt, &rest);
    default:
        return NULL;
    }
}

static const Expr *inline_call(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    if (expr->kind != EXPR_CALL || expr->type == TYPE_VOID || function_has_effects(expr->callee)) {
        return expr;
    }
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Call call = { module, values, MAX_STEPS, false };

    for (int i = 0; i < expr->n_operands; i++) {
        g_hash_table_insert(values, expr->callee->params->pdata[i], (Expr *)expr->operands[i]);
    }
    const Expr *result = result_of(&call, (Rest){ expr->callee->body, 0, NULL });

    return result != NULL ? result : expr;
}

static Block *drop_idle_call(Module *module, Stmt *stmt)
{
    return stmt->kind == STMT_CALL && stmt->value->kind != EXPR_CALL ? module_list(module) : NULL;
}

static bool note_callee(const Expr *expr, void *called)
{
    g_hash_table_add(called, expr->callee);
    return false;
}

static void drop_uncalled(Module *module)
{
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);

    for (guint i = module->functions->len; i-- > 0;) {
        const Function *function = module->functions->pdata[i];

        if (function->kind == FUNCTION_HELPER && !g_hash_table_contains(called, function)) {
            g_ptr_array_remove_index(module->functions, i);
        } else {
            walk_exprs(function->body, note_callee, called);
        }
    }
}

/* A helper stands before its callers, so its own calls have gone by the time that it is used. */
bool pass_inline(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        has_changed |= rewrite_exprs(module, function->body, inline_call, NULL);
    }
    if (has_changed) {
        replace_in_functions(module, FUNCTION_HELPER, drop_idle_call);
        replace_in_functions(module, FUNCTION_HOST, drop_idle_call);
        drop_uncalled(module);
    }
    return has_changed;
}
