/* Recognises `x = x op e`, `x = e > x ? e : x`, `if (e > x) x = e` and their like. */
#include "translators/core/analysis/updates.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include <math.h>

/* Stands for "no update" where an operator is returned. */
#define NO_OP N_OPS

static const Expr *uncast(const Expr *expr)
{
    while (expr->kind == EXPR_CAST) {
        expr = expr->operands[0];
    }
    return expr;
}

/* A sum that passes through a real, or through fewer bits, depends on its order. */
static const Expr *through_wider(const Expr *expr, Type type)
{
    while (expr->kind == EXPR_CAST && type_is_real(expr->operands[0]->type) == type_is_real(type) &&
           type_size(expr->operands[0]->type) >= type_size(type)) {
        expr = expr->operands[0];
    }
    return expr;
}

/* Whether `expr` is `place`, combined by `op` with things that do not use its variable. */
static bool folds_into(const Expr *expr, const Expr *place, Op op)
{
    bool is_logic = op == OP_AND || op == OP_OR;

    expr = is_logic ? uncast(expr) : through_wider(expr, place->type);
    if (is_logic && expr->kind == EXPR_OP && expr->op == OP_NE &&
        expr->operands[1]->kind == EXPR_CONSTANT && expr->operands[1]->integer == 0 &&
        expr->operands[1]->real == 0) {
        return folds_into(expr->operands[0], place, op);
    }
    bool subtracts = expr->kind == EXPR_OP && expr->op == OP_SUB && op == OP_ADD;

    if (expr->kind != EXPR_OP || (expr->op != op && !subtracts)) {
        return expr_equal(expr, place);
    }
    int side = subtracts || expr_uses(expr->operands[0], place->var) ? 0 : 1;

    return !expr_uses(expr->operands[1 - side], place->var) &&
           folds_into(expr->operands[side], place, op);
}

/* Whether each value of the type `from` is one of `to`. */
static bool holds_all(Type to, Type from)
{
    return to == from || (type_size(to) > type_size(from) &&
                          (type_is_real(to) ||
                           (!type_is_real(from) && (type_is_signed(to) || !type_is_signed(from)))));
}

/* Any other cast may change which of two values is the greater. */
static const Expr *unwiden(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && holds_all(expr->type, expr->operands[0]->type)) {
        expr = expr->operands[0];
    }
    return expr;
}

/* Looks through the casts that change no value of `type`. */
static const Expr *through_roomy(const Expr *expr, Type type)
{
    while (expr->kind == EXPR_CAST && holds_all(expr->type, type) &&
           holds_all(expr->operands[0]->type, type)) {
        expr = expr->operands[0];
    }
    return expr;
}

/* For `place` becoming `value` when `test` holds, returns min, max or NO_OP. */
static Op extreme_by(const Expr *test, const Expr *place, const Expr *value)
{
    value = unwiden(value);
    if (test->kind != EXPR_OP || test->op < OP_LT || test->op > OP_GE ||
        !holds_all(place->type, value->type) || expr_uses(value, place->var)) {
        return NO_OP;
    }
    int side = expr_equal(unwiden(test->operands[0]), value) ? 0 : 1;
    Op relation = side == 0 ? test->op : op_mirrored(test->op);

    if (!expr_equal(unwiden(test->operands[side]), value) ||
        !expr_equal(unwiden(test->operands[1 - side]), place)) {
        return NO_OP;
    }
    return relation == OP_GT || relation == OP_GE ? OP_MAX : OP_MIN;
}

static Op choice_op(const Expr *choice, const Expr *place)
{
    bool keeps_if_true = expr_equal(unwiden(choice->operands[1]), place);
    Op op = expr_equal(unwiden(choice->operands[keeps_if_true ? 1 : 2]), place)
                ? extreme_by(choice->operands[0], place, choice->operands[keeps_if_true ? 2 : 1])
                : NO_OP;

    return op == NO_OP || !keeps_if_true ? op : op == OP_MAX ? OP_MIN : OP_MAX;
}

static Op store_op(const Stmt *store)
{
    static const Op reducers[N_OPS] = {
        [OP_ADD] = OP_ADD,         [OP_SUB] = OP_ADD,       [OP_MUL] = OP_MUL,
        [OP_BIT_AND] = OP_BIT_AND, [OP_BIT_OR] = OP_BIT_OR, [OP_BIT_XOR] = OP_BIT_XOR,
        [OP_AND] = OP_AND,         [OP_OR] = OP_OR,         [OP_FMIN] = OP_MIN,
        [OP_FMAX] = OP_MAX
    };
    const Expr *top = uncast(store->value);

    if (top->kind == EXPR_OP && top->op == OP_SELECT) {
        return through_roomy(store->value, store->target->type) == top
                   ? choice_op(top, store->target)
                   : NO_OP;
    }
    if (top->kind != EXPR_OP || reducers[top->op] == OP_NEG) { /* which is 0 */
        return NO_OP;
    }
    return folds_into(store->value, store->target, top->op == OP_SUB ? OP_ADD : top->op)
               ? reducers[top->op]
               : NO_OP;
}

/* Returns the store in `if test { store }`. The test may be made twice, as it is around a lock. */
static const Stmt *guarded_store(const Stmt *branch)
{
    const Stmt *inner =
        branch->kind == STMT_IF && branch->body->len == 1 && branch->otherwise->len == 0
            ? branch->body->pdata[0]
            : NULL;

    if (inner != NULL && inner->kind == STMT_IF) {
        return expr_equal(inner->value, branch->value) ? guarded_store(inner) : NULL;
    }
    return inner != NULL && inner->kind == STMT_ASSIGN ? inner : NULL;
}

/* Returns the operator with which `stmt`, which names `var` itself, updates it. */
static Op update_op(const Stmt *stmt, const Var *var)
{
    const Stmt *store = stmt->kind == STMT_ASSIGN ? stmt : guarded_store(stmt);

    if (store == NULL || store->target->var != var) {
        return NO_OP;
    }
    for (int i = 0; i < store->target->n_operands; i++) {
        if (expr_uses(store->target->operands[i], var)) {
            return NO_OP;
        }
    }
    return store == stmt ? store_op(store) : extreme_by(stmt->value, store->target, store->value);
}

static bool updates_agree(const Block *block, const Var *var, Op *op)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->var == var || stmt_head_uses(stmt, var)) {
            Op own = update_op(stmt, var);

            if (own == NO_OP || (*op != NO_OP && *op != own)) {
                return false;
            }
            *op = own;
        } else if (!updates_agree(stmt->body, var, op) ||
                   !updates_agree(stmt->otherwise, var, op)) {
            return false;
        }
    }
    return true;
}

bool block_only_updates(const Block *block, const Var *var, Op *op)
{
    *op = NO_OP;
    return updates_agree(block, var, op) && *op != NO_OP;
}

void stmt_make_atomic(Module *module, Stmt *store)
{
    store->kind = STMT_ATOMIC;
    store->var = var_new(module, "old", store->target->type);
    store->value = expr_replace(module, store->value, store->target, expr_var(module, store->var));
}

typedef struct {
    Module *module;
    const Var *array;
} Conversion;

static bool compares(Stmt *stmt, void *array)
{
    return stmt->kind == STMT_IF && expr_uses(stmt->value, array);
}

static bool convert(Stmt *stmt, void *context)
{
    const Conversion *conversion = context;

    if (stmt->kind == STMT_ASSIGN && stmt->target->var == conversion->array) {
        stmt_make_atomic(conversion->module, stmt);
    }
    return false;
}

bool block_make_atomic(Module *module, Block *block, const Var *array)
{
    return type_size(array->type) >= 4 && !walk_stmts(block, compares, (Var *)array) &&
           !walk_stmts(block, convert, &(Conversion){ module, array });
}

bool stmt_only_updates(Module *module, const Stmt *stmt, const Expr *element, Op *op)
{
    Var *alone = var_new(module, "alone", element->type);
    Block *copy = module_list(module);

    block_add_copy(module, copy, stmt);
    block_replace_expr(module, copy, element, expr_var(module, alone));
    return block_writes(copy, alone) && block_only_updates(copy, alone, op);
}

static bool updates_atomically(Stmt *stmt, void *array)
{
    const Expr *call = stmt->value != NULL && stmt->value->kind == EXPR_CALL ? stmt->value : NULL;
    bool does = stmt->kind == STMT_ATOMIC && stmt->target->var == array;

    for (int i = 0; call != NULL && !does && i < call->n_operands; i++) {
        does = call->operands[i]->kind == EXPR_SLICE && call->operands[i]->var == array &&
               block_has_atomic(call->callee->body, call->callee->params->pdata[i]);
    }
    return does;
}

bool block_has_atomic(const Block *block, const Var *array)
{
    return walk_stmts(block, updates_atomically, (Var *)array);
}

typedef struct {
    Module *module;
    const Block *body;
    const Var *array;
    const Stmt *update;
} Search;

static bool uses_old_value(Stmt *stmt, void *context)
{
    const Search *search = context;

    return stmt != search->update && stmt_head_uses(stmt, search->update->var);
}

static bool make_plain(Stmt *stmt, void *context)
{
    Search *search = context;

    search->update = stmt;
    if (stmt->kind == STMT_ATOMIC && stmt->target->var == search->array &&
        !walk_stmts(search->body, uses_old_value, search)) {
        stmt->value = expr_replace(search->module, stmt->value, expr_var(search->module, stmt->var),
                                   stmt->target);
        stmt->kind = STMT_ASSIGN;
        stmt->var = NULL;
    }
    return false;
}

Block *block_without_atomics(Module *module, const Block *block, const Var *array)
{
    Block *copy = module_list(module);

    for (guint i = 0; i < block->len; i++) {
        block_add_copy(module, copy, block->pdata[i]);
    }
    walk_stmts(copy, make_plain, &(Search){ module, copy, array, NULL });
    return copy;
}

static const Expr *extreme(Module *module, Type type, bool is_greatest)
{
    uint64_t sign_bit = UINT64_C(1) << (8 * type_size(type) - 1);
    uint64_t least = type_is_signed(type) ? sign_bit : 0;

    if (type_is_real(type)) {
        return expr_real(module, type, is_greatest ? INFINITY : -INFINITY);
    }
    return expr_integer(module, type, (int64_t)(is_greatest ? least - 1 : least));
}

const Expr *reduction_identity(Module *module, Op op, Type type)
{
    if (op == OP_MIN || op == OP_MAX) {
        return extreme(module, type, op == OP_MIN);
    }
    return expr_integer(module, type, op == OP_BIT_AND ? -1 : op == OP_MUL || op == OP_AND);
}

const Expr *reduction_combine(Module *module, Op op, const Expr *total, const Expr *part)
{
    if (op != OP_MIN && op != OP_MAX) {
        return expr_binary(module, op, total, part);
    }
    return expr_op(module, OP_SELECT,
                   expr_binary(module, op == OP_MIN ? OP_LT : OP_GT, part, total), part, total);
}
