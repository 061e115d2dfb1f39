/* Recognises a contraction, and takes it apart. */
#include "translators/core/polyhedral/nest/contraction.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <isl/constraint.h>

#define MIN_TRIPS 8
#define MAX_OPERANDS 4
#define MAX_LETS 8

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_basic_set, isl_basic_set_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_constraint, isl_constraint_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_constraint_list, isl_constraint_list_free)

typedef struct {
    Module *module;
    Contraction *contraction;
    bool spans[2]; /* an operand of that side moves with both its counters */
    bool has_total;
    bool is_refused;
} Splitter;

static bool is_target(const Expr *expr, void *target)
{
    return expr_equal(expr, target);
}

/* An operand is worked out ahead, so one under a condition must have been needed anyway. */
static const Expr *take_operand(Splitter *splitter, Role side, const Expr *expr, bool is_sure)
{
    Contraction *contraction = splitter->contraction;
    GPtrArray *operands = contraction->operands[side];

    for (guint i = 0; i < operands->len; i++) {
        if (expr_equal(((const Operand *)operands->pdata[i])->value, expr)) {
            return expr_var(splitter->module, ((const Operand *)operands->pdata[i])->var);
        }
    }
    Operand *operand = module_allocate(splitter->module, sizeof *operand);

    *operand = (Operand){ var_new(splitter->module, "operand", expr->type), expr };
    g_ptr_array_add(operands, operand);
    splitter->spans[side] |= expr_uses(expr, contraction->counters[side]) &&
                             expr_uses(expr, contraction->counters[ROLE_DEPTH]);
    splitter->is_refused |= operands->len > MAX_OPERANDS || expr->type == TYPE_BOOL ||
                            (!is_sure && expr_may_trap(expr));
    contraction->is_arithmetic &= expr->type == contraction->target->type;
    return expr_var(splitter->module, operand->var);
}

/* Returns `expr` in terms of the total and the operands. It is also run on lanes that are not used.
 */
static const Expr *split(Splitter *splitter, const Expr *expr, bool is_sure)
{
    Contraction *contraction = splitter->contraction;
    bool has_total = walk_expr(expr, is_target, (Expr *)contraction->target);
    bool has_row = expr_uses(expr, contraction->counters[ROLE_ROW]);
    bool has_column = expr_uses(expr, contraction->counters[ROLE_COLUMN]);

    if (expr_equal(expr, contraction->target)) {
        splitter->has_total = true;
        return expr_var(splitter->module, contraction->total);
    }
    if (!has_row && !has_column && expr->n_operands == 0 &&
        expr->var != contraction->counters[ROLE_DEPTH]) {
        return expr;
    }
    if (!has_total && !(has_row && has_column)) {
        return take_operand(splitter, has_column ? ROLE_COLUMN : ROLE_ROW, expr, is_sure);
    }
    Expr *copy = expr_clone(splitter->module, expr);
    bool chooses =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || op_info(expr->op)->sort == SORT_LOGIC);

    splitter->is_refused |= expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL;
    contraction->is_arithmetic &= expr->kind == EXPR_OP &&
                                  op_info(expr->op)->sort == SORT_ARITHMETIC &&
                                  expr->type == contraction->target->type;
    for (int i = 0; i < expr->n_operands && !splitter->is_refused; i++) {
        copy->operands[i] = split(splitter, expr->operands[i], is_sure && (i == 0 || !chooses));
    }
    return copy;
}

/* Turns `total + (x + y)` into `total + x + y`, so that each product can be fused with its sum. */
static const Expr *chain_sums(Module *module, const Expr *sum)
{
    const Expr *right =
        sum->kind == EXPR_OP && (sum->op == OP_ADD || sum->op == OP_SUB) ? sum->operands[1] : NULL;

    if (right == NULL || right->kind != EXPR_OP || right->op != OP_ADD) {
        return sum;
    }
    return chain_sums(module, expr_op(module, sum->op,
                                      chain_sums(module, expr_op(module, sum->op, sum->operands[0],
                                                                 right->operands[0], NULL)),
                                      right->operands[1], NULL));
}

static bool has_call(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL;
}

/* Returns what the statement's one store stores, with the values of the scalars before it put in.
 */
static const Expr *stored_value(Module *module, const Block *code, const Expr **target)
{
    const Stmt *store = code->pdata[code->len - 1];
    const Expr *value =
        store->kind == STMT_ASSIGN && store->target->kind == EXPR_ELEMENT && code->len <= MAX_LETS
            ? store->value
            : NULL;

    *target = store->target;
    for (guint i = code->len - 1; value != NULL && i-- > 0;) {
        const Stmt *let = code->pdata[i];
        bool is_let = let->kind == STMT_DECLARE && let->value != NULL &&
                      !walk_expr(let->value, has_call, NULL) && !expr_uses(*target, let->var);

        value = is_let ? expr_replace(module, value, expr_var(module, let->var), let->value) : NULL;
    }
    return value;
}

static const Expr *add_multiple(Module *module, const Expr *sum, isl_val *factor, const Expr *value)
{
    g_autoptr(isl_val) owned = factor;
    bool fits = isl_val_is_int(owned) == isl_bool_true && isl_val_cmp_si(owned, LONG_MAX / 4) < 0 &&
                isl_val_cmp_si(owned, LONG_MIN / 4) > 0;

    return sum != NULL && fits
               ? expr_binary(module, OP_ADD, sum,
                             expr_binary(module, OP_MUL,
                                         expr_i64(module, isl_val_get_num_si(owned)),
                                         expr_cast(module, TYPE_I64, value)))
               : NULL;
}

static bool add_limit(Module *module, const Statement *statement, Contraction *contraction,
                      isl_constraint *constraint)
{
    Limit *limit = module_allocate(module, sizeof *limit);
    const Expr *rest =
        add_multiple(module, expr_i64(module, 0), isl_constraint_get_constant_val(constraint),
                     expr_i64(module, 1));
    bool is_unit = true;

    for (int at = 0; at < isl_constraint_dim(constraint, isl_dim_param); at++) {
        g_autoptr(isl_id) id = isl_set_get_dim_id(statement->domain, isl_dim_param, (unsigned)at);

        rest = add_multiple(module, rest,
                            isl_constraint_get_coefficient_val(constraint, isl_dim_param, at),
                            isl_id_get_user(id));
    }
    for (int dim = 0; dim < statement->depth; dim++) {
        if (!(contraction->dims >> dim & 1)) {
            rest = add_multiple(module, rest,
                                isl_constraint_get_coefficient_val(constraint, isl_dim_set, dim),
                                expr_var(module, statement->loops[dim]->var));
        }
    }
    for (Role role = 0; role < N_ROLES; role++) {
        g_autoptr(isl_val) factor =
            isl_constraint_get_coefficient_val(constraint, isl_dim_set, contraction->dim[role]);

        limit->signs[role] = isl_val_sgn(factor);
        is_unit &= isl_val_cmp_si(factor, limit->signs[role]) == 0;
    }
    bool has_role = limit->signs[ROLE_ROW] != 0 || limit->signs[ROLE_COLUMN] != 0 ||
                    limit->signs[ROLE_DEPTH] != 0;

    limit->rest = rest;
    if (has_role) {
        g_ptr_array_add(contraction->limits, limit);
    }
    return !has_role ||
           (rest != NULL && is_unit && isl_constraint_is_equality(constraint) == isl_bool_false);
}

static bool find_limits(Module *module, const Statement *statement, Contraction *contraction)
{
    g_autoptr(isl_basic_set_list) pieces = isl_set_get_basic_set_list(statement->domain);
    g_autoptr(isl_basic_set) piece =
        isl_basic_set_list_size(pieces) == 1 ? isl_basic_set_list_get_at(pieces, 0) : NULL;
    g_autoptr(isl_constraint_list) constraints =
        piece != NULL && isl_basic_set_dim(piece, isl_dim_div) == 0
            ? isl_basic_set_get_constraint_list(piece)
            : NULL;
    bool ok = constraints != NULL;

    for (int i = 0; ok && i < isl_constraint_list_size(constraints); i++) {
        g_autoptr(isl_constraint) constraint = isl_constraint_list_get_at(constraints, i);

        ok = add_limit(module, statement, contraction, constraint);
    }
    return ok;
}

static Contraction *try_roles(const Nest *nest, const Statement *statement, const int *dims)
{
    Module *module = nest->module;
    Contraction *contraction = module_allocate(module, sizeof *contraction);
    const Expr *value = stored_value(module, statement->code, &contraction->target);
    Splitter splitter = { .module = module, .contraction = contraction };

    for (Role role = 0; role < N_ROLES; role++) {
        contraction->dim[role] = dims[role];
        contraction->dims |= 1U << dims[role];
        contraction->counters[role] = statement->loops[dims[role]]->var;
        if (value == NULL || statement->trips[dims[role]] < MIN_TRIPS ||
            expr_uses(contraction->target, contraction->counters[role]) != (role != ROLE_DEPTH)) {
            return NULL;
        }
    }
    contraction->total = var_new(module, "total", contraction->target->type);
    contraction->operands[ROLE_ROW] = module_list(module);
    contraction->operands[ROLE_COLUMN] = module_list(module);
    contraction->limits = module_list(module);
    contraction->is_arithmetic = type_size(contraction->target->type) >= 4;
    contraction->update = split(&splitter, value, true);
    if (nest->goal.may[MAY_REASSOCIATE] && type_is_real(contraction->target->type)) {
        contraction->update = chain_sums(module, contraction->update);
    }
    return !splitter.is_refused && !expr_may_trap(contraction->update) && splitter.has_total &&
                   splitter.spans[ROLE_ROW] && splitter.spans[ROLE_COLUMN] &&
                   contraction->target->type != TYPE_BOOL &&
                   statement->directions[dims[ROLE_DEPTH]] > 0 &&
                   find_limits(module, statement, contraction)
               ? contraction
               : NULL;
}

/* Long loops are best, and columns that step through the result. */
static double merit(const Statement *statement, const int *dims)
{
    const Stmt *store = statement->code->pdata[statement->code->len - 1];
    Stmt alone = *store;
    g_autoptr(GPtrArray) target = g_ptr_array_new();

    alone.value = NULL;
    g_ptr_array_add(target, &alone);
    return statement->trips[dims[ROLE_ROW]] * statement->trips[dims[ROLE_COLUMN]] *
           statement->trips[dims[ROLE_DEPTH]] *
           (1 + 0.1 * dims[ROLE_ROW] + 0.1 * dims[ROLE_DEPTH]) /
           (1 + 9 * loop_count_leaps(target, statement->loops[dims[ROLE_COLUMN]]->var));
}

const Contraction *contraction_find(const Nest *nest, const Statement *statement)
{
    const Contraction *best = NULL;
    double most = 0;
    int depth = statement->depth;

    for (int choice = 0; depth <= IR_MAX_RANK && choice < depth * depth * depth; choice++) {
        int dims[N_ROLES] = { choice % depth, choice / depth % depth, choice / depth / depth };
        bool differ = dims[0] != dims[1] && dims[0] != dims[2] && dims[1] != dims[2];
        const Contraction *found =
            differ && merit(statement, dims) > most ? try_roles(nest, statement, dims) : NULL;

        if (found != NULL) {
            best = found;
            most = merit(statement, dims);
        }
    }
    return best;
}

bool contraction_steps_along_depth(Module *module, const Contraction *contraction, Role side)
{
    Block *reads = module_list(module);

    for (guint i = 0; i < contraction->operands[side]->len; i++) {
        block_let(module, reads, "read",
                  ((const Operand *)contraction->operands[side]->pdata[i])->value);
    }
    return loop_count_leaps(reads, contraction->counters[ROLE_DEPTH]) <
           loop_count_leaps(reads, contraction->counters[side]);
}
