/*
 * Recognises the code with which threads combine their partial results, as in
 * `critical { total += h * mine; }`. Its outcome does not depend on how the iterations were shared.
 */
#include "translators/omp/regions/team.h"

#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

typedef struct {
    const Region *region;
    GHashTable *partials;
    GHashTable *own;
    bool is_locked;
    const Var *culprit;
} Check;

static bool is_idempotent(Op op)
{
    return op != OP_ADD && op != OP_MUL && op != OP_BIT_XOR && op != N_OPS;
}

bool combining_is_neutral(Op op, double value)
{
    return is_idempotent(op) || (op != N_OPS && value == (op == OP_MUL));
}

/* Returns NULL for what the statement declares itself. */
static const CXCursor *variable_of(const Check *check, const Var *var)
{
    return var != NULL && g_ptr_array_find(check->region->code.function->params, var, NULL)
               ? &region_capture(check->region, var)->path.variable
               : NULL;
}

static const Partial *partial_of(const Check *check, const Var *var)
{
    const CXCursor *variable = variable_of(check, var);

    return variable != NULL ? g_hash_table_lookup(check->partials, variable) : NULL;
}

static bool is_shared(const Check *check, const Var *var)
{
    const CXCursor *variable = variable_of(check, var);

    return variable != NULL &&
           (!g_hash_table_contains(check->own, variable) ||
            (var->rank > 0 &&
             (declares_pointer(*variable) || region_capture(check->region, var)->path.length > 0)));
}

/* Under a lock, what the threads before have stored differs from thread to thread. */
static bool varies(const Expr *expr, void *context)
{
    Check *check = context;
    bool does = partial_of(check, expr->var) != NULL ||
                (check->is_locked && is_shared(check, expr->var) &&
                 block_writes(check->region->code.function->body, expr->var));

    check->culprit = does ? expr->var : check->culprit;
    return does;
}

static bool is_uniform(Check *check, const Expr *expr)
{
    return !walk_expr(expr, varies, check);
}

/* A cast to fewer bits, or from a real to an integer, does not distribute over a sum. */
static bool distributes(const Expr *cast)
{
    Type from = cast->operands[0]->type;

    return type_is_real(cast->type) ||
           (!type_is_real(from) && type_size(cast->type) >= type_size(from));
}

/* Whether `expr` is made by `op` from `total` and from partial results of that operator. */
static bool is_fold(Check *check, const Expr *expr, const Expr *total, Op op)
{
    const Partial *partial = partial_of(check, expr->var);

    if (expr_equal(expr, total) || (is_idempotent(op) && is_uniform(check, expr))) {
        return true;
    }
    if (expr->kind == EXPR_VAR || expr->kind == EXPR_ELEMENT) {
        bool is = partial != NULL && partial->op == op && !partial->is_clauses;

        for (int i = 0; is && i < expr->n_operands; i++) {
            is = is_uniform(check, expr->operands[i]);
        }
        return is;
    }
    const Expr *const *sides = expr->operands;

    if (expr->kind == EXPR_OP && op == OP_ADD &&
        (expr->op == OP_MUL || (expr->op == OP_DIV && type_is_real(expr->type)))) {
        int scaled = expr->op == OP_MUL && is_uniform(check, sides[0]);

        return is_uniform(check, sides[1 - scaled]) && is_fold(check, sides[scaled], total, op);
    }
    bool is =
        expr->kind == EXPR_CAST
            ? is_idempotent(op) || distributes(expr) ||
                  (!type_is_real(sides[0]->type) && expr_uses(expr, total->var))
            : expr->kind == EXPR_OP &&
                  (expr->op == op || (op == OP_ADD && expr->op == OP_SUB) ||
                   (op == OP_MIN && expr->op == OP_FMIN) || (op == OP_MAX && expr->op == OP_FMAX) ||
                   (is_idempotent(op) &&
                    (expr->op == OP_SELECT || op_info(expr->op)->sort == SORT_COMPARISON)));

    for (int i = 0; is && i < expr->n_operands; i++) {
        is = is_fold(check, sides[i], total, op);
    }
    return is;
}

/* `stmt` is `store`, or a test around it. */
static bool combines(Check *check, const Stmt *stmt, const Stmt *store)
{
    Module *module = check->region->code.module;
    const Partial *total = partial_of(check, store->target->var);
    Op op = OP_ADD;
    bool does = block_only_updates(block_of(module, stmt), store->target->var, &op) &&
                (total != NULL ? total->is_clauses && total->op == op
                               : is_shared(check, store->target->var)) &&
                stmt_head_uses(stmt, store->target->var) &&
                is_fold(check, store->value, store->target, op);

    for (int i = 0; does && i < store->target->n_operands; i++) {
        does = is_uniform(check, store->target->operands[i]);
    }
    return does;
}

static bool resets(Check *check, const Stmt *store)
{
    const Partial *partial = partial_of(check, store->target->var);
    const Expr *value = store->value;
    bool does =
        (partial == NULL ||
         (!partial->is_clauses &&
          (value->kind == EXPR_CONSTANT
               ? combining_is_neutral(
                     partial->op, type_is_real(value->type) ? value->real : (double)value->integer)
               : is_idempotent(partial->op)))) &&
        is_uniform(check, value);

    for (int i = 0; does && i < store->target->n_operands; i++) {
        does = is_uniform(check, store->target->operands[i]);
    }
    return does;
}

static bool is_harmless(Check *check, const Block *block)
{
    bool is = true;

    for (guint i = 0; is && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        const Stmt *store = stmt;

        while (store->kind == STMT_IF && store->body->len == 1 && store->otherwise->len == 0) {
            store = store->body->pdata[0];
        }
        if (store->kind == STMT_ASSIGN &&
            (combines(check, stmt, store) || (store == stmt && resets(check, store)))) {
            continue;
        }
        check->culprit = stmt->target != NULL ? stmt->target->var : NULL;
        is = stmt->target == NULL && !walk_own_exprs(stmt, varies, check) &&
             is_harmless(check, stmt->body) && is_harmless(check, stmt->otherwise);
    }
    return is;
}

char *combining_check(const Program *program, CXCursor function, CXCursor statement, bool is_locked,
                      GHashTable *partials, GHashTable *own)
{
    g_autoptr(Region) region =
        region_lower_host(program->source, program->points_to, function, statement);

    if (region == NULL) {
        return g_strdup("");
    }
    Check check = { region, partials, own, is_locked, NULL };
    const GPtrArray *params = region->code.function->params;
    const Block *body = region->code.function->body;

    for (guint i = 0; i < params->len; i++) {
        body = block_without_atomics(region->code.module, body, params->pdata[i]);
    }
    if (is_harmless(&check, body)) {
        return NULL;
    }
    return g_strdup(variable_of(&check, check.culprit) != NULL
                        ? region_capture(region, check.culprit)->text
                        : "");
}
