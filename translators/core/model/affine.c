/*
 * Turns integer expressions into affine functions. Adding and multiplying commute with wrapping
 * round, so an unsigned value is followed modulo its width, and has to be shown to be in range only
 * where it is compared, divided or widened.
 */
#include "translators/core/model/affine.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

#include <isl/id.h>
#include <isl/val.h>
#include <string.h>

/* No size or counter is larger, so 64-bit arithmetic on them does not overflow. */
#define LARGEST_VALUE (INT64_C(1) << 62)
#define LARGEST_FACTOR (INT64_C(1) << 31)

#define MAX_CHOICE_NODES 24

static const Stride unit = { .coefficient = 1 };

static bool convert(Affine *affine, isl_set *domain, const Expr *expr, Terms *terms);

static int64_t least_of(Type type)
{
    return !type_is_signed(type)  ? 0
           : type_size(type) == 8 ? -LARGEST_VALUE
                                  : -(INT64_C(1) << (8 * type_size(type) - 1));
}

static int64_t greatest_of(Type type)
{
    return type_size(type) == 8 ? INT64_MAX
                                : (INT64_C(1) << (8 * type_size(type) - type_is_signed(type))) - 1;
}

static bool keeps_value(Type from, Type to)
{
    return type_is_integer(from) && type_is_integer(to) && least_of(to) <= least_of(from) &&
           greatest_of(from) <= greatest_of(to);
}

static bool varies(const Expr *expr, void *context)
{
    Affine *affine = context;

    return --affine->budget <= 0 || expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_VAR && !g_hash_table_contains(affine->invariants, expr->var)) ||
           (expr->kind == EXPR_OP && op_info(expr->op)->symbol == NULL && expr->op != OP_MIN &&
            expr->op != OP_MAX);
}

static bool is_invariant(Affine *affine, const Expr *expr)
{
    return !walk_expr(expr, varies, affine);
}

/* Returns the index of the parameter that stands for `expr`. */
static guint parameter_for(Affine *affine, const Expr *expr)
{
    guint index = 0;

    while (expr->kind == EXPR_CAST && keeps_value(expr->operands[0]->type, expr->type)) {
        expr = expr->operands[0];
    }
    while (index < affine->parameters->len && !expr_equal(affine->parameters->pdata[index], expr)) {
        index++;
    }
    if (index == affine->parameters->len) {
        g_ptr_array_add(affine->parameters, (Expr *)expr);
    }
    return index;
}

/* The code may divide under a condition, but a parameter is worked out in any case. */
static const Expr *guard_division(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    if (expr->kind != EXPR_OP || (expr->op != OP_DIV && expr->op != OP_REM) ||
        type_is_real(expr->type) ||
        (expr->operands[1]->kind == EXPR_CONSTANT && expr->operands[1]->integer > 0)) {
        return expr;
    }
    return expr_op(module, OP_SELECT, expr_cast(module, TYPE_BOOL, expr->operands[1]), expr,
                   expr_integer(module, expr->type, 0));
}

static const Expr *parameter_value(const Affine *affine, guint index)
{
    Module *module = affine->module;
    const Expr *value =
        rewrite_expr(module, affine->parameters->pdata[index], guard_division, NULL);

    if (value->type == TYPE_U64) {
        value = expr_binary(module, OP_MIN, value, expr_integer(module, TYPE_U64, LARGEST_VALUE));
    }
    return expr_cast(module, TYPE_I64, value);
}

static isl_id *parameter_id(Affine *affine, guint index)
{
    while (affine->ids->len <= index) {
        g_autofree char *name = g_strdup_printf("p%u", affine->ids->len);

        g_ptr_array_add(
            affine->ids,
            isl_id_alloc(affine->isl, name, (Expr *)parameter_value(affine, affine->ids->len)));
    }
    return isl_id_copy(affine->ids->pdata[index]);
}

static isl_set *universe(isl_set *domain)
{
    return isl_set_universe(isl_set_get_space(domain));
}

static isl_pw_aff *constant(isl_set *domain, int64_t value)
{
    return isl_pw_aff_val_on_domain(universe(domain),
                                    isl_val_int_from_si(isl_set_get_ctx(domain), value));
}

/* Returns the points of `set` at which each parameter holds a value of its type. */
static isl_set *with_typed_parameters(const Affine *affine, isl_set *set)
{
    for (guint i = 0; i < affine->ids->len; i++) {
        int at =
            set != NULL ? isl_set_find_dim_by_id(set, isl_dim_param, affine->ids->pdata[i]) : -1;
        Type type = ((const Expr *)affine->parameters->pdata[i])->type;

        if (at >= 0) {
            set = isl_set_lower_bound_val(set, isl_dim_param, (unsigned)at,
                                          isl_val_int_from_si(affine->isl, least_of(type)));
            set = isl_set_upper_bound_val(
                set, isl_dim_param, (unsigned)at,
                isl_val_int_from_si(affine->isl,
                                    type == TYPE_BOOL ? 1 : MIN(greatest_of(type), LARGEST_VALUE)));
        }
    }
    return set;
}

bool affine_may_hold(const Affine *affine, isl_set *set)
{
    g_autoptr(isl_set) possible = with_typed_parameters(affine, set);

    return isl_set_is_empty(possible) != isl_bool_true;
}

isl_pw_aff *set_coordinate(isl_set *set, int dim)
{
    return isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(set)), isl_dim_set,
                                    (unsigned)dim);
}

bool affine_is_within(const Affine *affine, isl_set *domain, isl_pw_aff *value, int64_t low,
                      int64_t high)
{
    isl_set *outside = isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant(domain, low));

    if (high < INT64_MAX) {
        outside = isl_set_union(outside,
                                isl_pw_aff_gt_set(isl_pw_aff_copy(value), constant(domain, high)));
    }
    return !affine_may_hold(affine, isl_set_intersect(outside, isl_set_copy(domain)));
}

bool stride_multiply(Affine *affine, Stride *stride, const Expr *factor)
{
    while (factor->kind == EXPR_CAST &&
           (keeps_value(factor->operands[0]->type, factor->type) ||
            (factor->type == TYPE_U64 && factor->operands[0]->type <= TYPE_I64) ||
            (factor->type == TYPE_I64 && factor->operands[0]->type == TYPE_U64))) {
        factor = factor->operands[0];
    }
    if (factor->kind == EXPR_CONSTANT) {
        return factor->integer > 0 &&
               !__builtin_mul_overflow(stride->coefficient, factor->integer, &stride->coefficient);
    }
    if (factor->kind == EXPR_OP && factor->op == OP_MUL) {
        return --affine->budget > 0 && stride_multiply(affine, stride, factor->operands[0]) &&
               stride_multiply(affine, stride, factor->operands[1]);
    }
    if (stride->n_factors == IR_MAX_RANK || !is_invariant(affine, factor)) {
        return false;
    }
    guint index = parameter_for(affine, factor);
    int at = stride->n_factors++;

    for (; at > 0 && stride->factors[at - 1] > index; at--) {
        stride->factors[at] = stride->factors[at - 1];
    }
    stride->factors[at] = index;
    return true;
}

bool stride_equal(const Stride *a, const Stride *b)
{
    return a->coefficient == b->coefficient && a->n_factors == b->n_factors &&
           memcmp(a->factors, b->factors, (size_t)a->n_factors * sizeof *a->factors) == 0;
}

const Expr *stride_value(const Affine *affine, const Stride *stride)
{
    const Expr *value = expr_i64(affine->module, stride->coefficient);

    for (int i = 0; i < stride->n_factors; i++) {
        value =
            expr_binary(affine->module, OP_MUL, value, parameter_value(affine, stride->factors[i]));
    }
    return value;
}

bool terms_add(Terms *terms, const Stride *stride, isl_pw_aff *part)
{
    for (int i = 0; i < terms->count; i++) {
        if (stride_equal(&terms->strides[i], stride)) {
            terms->parts[i] = isl_pw_aff_add(terms->parts[i], part);
            return terms->parts[i] != NULL;
        }
    }
    if (part == NULL || terms->count == AFFINE_MAX_TERMS) {
        isl_pw_aff_free(part);
        return false;
    }
    terms->strides[terms->count] = *stride;
    terms->parts[terms->count++] = part;
    return true;
}

void terms_clear(Terms *terms)
{
    while (terms->count > 0) {
        isl_pw_aff_free(terms->parts[--terms->count]);
    }
}

static bool is_plain(const Terms *terms)
{
    return terms->count == 1 && stride_equal(&terms->strides[0], &unit);
}

/* There is no telling the range of a sum with strides until the loop is reached. */
static bool fits(Affine *affine, isl_set *domain, const Terms *terms, Type type)
{
    if (is_plain(terms)) {
        return affine_is_within(affine, domain, terms->parts[0], least_of(type), greatest_of(type));
    }
    affine->has_assumed_32_bits |= type_size(type) == 4;
    return type_size(type) >= 4;
}

static bool add_parameter(Affine *affine, isl_set *domain, const Expr *expr, Terms *terms)
{
    terms_clear(terms);
    return is_invariant(affine, expr) &&
           terms_add(terms, &unit,
                     isl_pw_aff_param_on_domain_id(
                         universe(domain), parameter_id(affine, parameter_for(affine, expr))));
}

bool affine_terms(Affine *affine, isl_set *domain, const Expr *expr, Terms *terms)
{
    bool may_wrap =
        !type_is_signed(expr->type) && (expr->kind == EXPR_OP || expr->kind == EXPR_CAST);

    return (convert(affine, domain, expr, terms) &&
            (!may_wrap || fits(affine, domain, terms, expr->type))) ||
           add_parameter(affine, domain, expr, terms);
}

isl_pw_aff *affine_value(Affine *affine, isl_set *domain, const Expr *expr)
{
    g_auto(Terms) terms = { 0 };

    return affine_terms(affine, domain, expr, &terms) &&
                   (is_plain(&terms) || add_parameter(affine, domain, expr, &terms))
               ? isl_pw_aff_copy(terms.parts[0])
               : NULL;
}

static isl_set *compare(Affine *affine, isl_set *domain, const Expr *expr)
{
    static isl_set *(*const sets[N_OPS])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LT] = isl_pw_aff_lt_set, [OP_LE] = isl_pw_aff_le_set, [OP_GT] = isl_pw_aff_gt_set,
        [OP_GE] = isl_pw_aff_ge_set, [OP_EQ] = isl_pw_aff_eq_set, [OP_NE] = isl_pw_aff_ne_set,
    };
    const Expr *left = expr->operands[0];

    if (expr->op == OP_NE && left->kind == EXPR_CAST && left->operands[0]->type == TYPE_BOOL &&
        expr_is_integer(expr->operands[1], 0)) {
        return affine_condition(affine, domain, left->operands[0]);
    }
    return type_is_real(left->type)
               ? NULL
               : sets[expr->op](affine_value(affine, domain, left),
                                affine_value(affine, domain, expr->operands[1]));
}

/* The second operand counts only where the first has not decided the answer. */
static isl_set *combine_conditions(Affine *affine, isl_set *domain, const Expr *expr)
{
    isl_set *first = affine_condition(affine, domain, expr->operands[0]);

    if (first == NULL || expr->op == OP_NOT) {
        return isl_set_complement(first);
    }
    g_autoptr(isl_set) open = (expr->op == OP_AND ? isl_set_intersect : isl_set_subtract)(
        isl_set_copy(domain), isl_set_copy(first));

    return (expr->op == OP_AND ? isl_set_intersect : isl_set_union)(
        first, affine_condition(affine, open, expr->operands[1]));
}

isl_set *affine_condition(Affine *affine, isl_set *domain, const Expr *expr)
{
    OpSort sort = expr->kind == EXPR_OP ? op_info(expr->op)->sort : SORT_SELECT;
    isl_set *set = NULL;

    if (--affine->budget <= 0 || domain == NULL) {
        return NULL;
    }
    if (expr->kind == EXPR_CONSTANT) {
        return (expr->integer != 0 ? isl_set_universe : isl_set_empty)(isl_set_get_space(domain));
    }
    if (sort == SORT_LOGIC || sort == SORT_COMPARISON) {
        set = (sort == SORT_LOGIC ? combine_conditions : compare)(affine, domain, expr);
    }
    if (set == NULL && is_invariant(affine, expr)) {
        set = isl_pw_aff_pos_set(isl_pw_aff_param_on_domain_id(
            universe(domain), parameter_id(affine, parameter_for(affine, expr))));
    }
    return set;
}

static bool convert_cast(Affine *affine, isl_set *domain, const Expr *cast, Terms *terms)
{
    const Expr *operand = cast->operands[0];
    bool widens = type_size(cast->type) > type_size(operand->type);

    if (!type_is_integer(operand->type) ||
        !(widens ? affine_terms : convert)(affine, domain, operand, terms)) {
        return false;
    }
    return keeps_value(operand->type, cast->type) || cast->type >= TYPE_U32 ||
           fits(affine, domain, terms, cast->type);
}

/* Adds `expr` times a constant, and times `factor` unless that is NULL. */
static bool add_multiple(Affine *affine, isl_set *domain, const Expr *expr, int64_t times,
                         const Expr *factor, Terms *terms)
{
    g_auto(Terms) own = { 0 };
    bool ok = ABS(times) <= LARGEST_FACTOR && convert(affine, domain, expr, &own);

    for (int i = 0; ok && i < own.count; i++) {
        Stride stride = own.strides[i];
        bool is_in_stride = stride.n_factors > 0 && times > 0;

        ok = (factor == NULL || stride_multiply(affine, &stride, factor)) &&
             (!is_in_stride || stride_multiply(affine, &stride, expr_i64(affine->module, times))) &&
             terms_add(
                 terms, &stride,
                 isl_pw_aff_scale_val(isl_pw_aff_copy(own.parts[i]),
                                      isl_val_int_from_si(affine->isl, is_in_stride ? 1 : times)));
    }
    return ok;
}

static bool convert_product(Affine *affine, isl_set *domain, const Expr *product, Terms *terms)
{
    const Expr *const *sides = product->operands;
    int fixed = sides[0]->kind == EXPR_CONSTANT ||
                        (sides[1]->kind != EXPR_CONSTANT && is_invariant(affine, sides[0]) &&
                         !is_invariant(affine, sides[1]))
                    ? 0
                    : 1;

    if (sides[fixed]->kind == EXPR_CONSTANT) {
        return sides[fixed]->integer > INT64_MIN &&
               add_multiple(affine, domain, sides[1 - fixed], sides[fixed]->integer, NULL, terms);
    }
    return add_multiple(affine, domain, sides[1 - fixed], 1, sides[fixed], terms);
}

static isl_pw_aff *convert_choice(Affine *affine, isl_set *domain, const Expr *choice)
{
    g_autoptr(isl_set) holds = affine_condition(affine, domain, choice->operands[0]);
    g_autoptr(isl_set) yes = isl_set_intersect(isl_set_copy(domain), isl_set_copy(holds));
    g_autoptr(isl_set) no = isl_set_subtract(isl_set_copy(domain), isl_set_copy(holds));

    if (yes == NULL || no == NULL) {
        return NULL;
    }
    return isl_pw_aff_cond(isl_set_indicator_function(isl_set_copy(holds)),
                           affine_value(affine, yes, choice->operands[1]),
                           affine_value(affine, no, choice->operands[2]));
}

static isl_pw_aff *convert_division(Affine *affine, isl_set *domain, const Expr *expr)
{
    const Expr *right = expr->operands[1];
    bool is_shift = expr->op == OP_SHR;

    if (right->kind != EXPR_CONSTANT || right->integer <= 0 || (is_shift && right->integer > 31)) {
        return NULL;
    }
    isl_pw_aff *value = affine_value(affine, domain, expr->operands[0]);
    isl_pw_aff *divisor =
        constant(domain, is_shift ? INT64_C(1) << right->integer : right->integer);

    return is_shift ? isl_pw_aff_floor(isl_pw_aff_div(value, divisor))
                    : (expr->op == OP_DIV ? isl_pw_aff_tdiv_q : isl_pw_aff_tdiv_r)(value, divisor);
}

static bool convert_op(Affine *affine, isl_set *domain, const Expr *expr, Terms *terms)
{
    const Expr *const *operands = expr->operands;

    switch (expr->op) {
    case OP_NEG:
        return add_multiple(affine, domain, operands[0], -1, NULL, terms);
    case OP_ADD:
    case OP_SUB:
        return add_multiple(affine, domain, operands[0], 1, NULL, terms) &&
               add_multiple(affine, domain, operands[1], expr->op == OP_ADD ? 1 : -1, NULL, terms);
    case OP_MUL:
        return convert_product(affine, domain, expr, terms);
    case OP_SHL:
        return operands[1]->kind == EXPR_CONSTANT && (uint64_t)operands[1]->integer < 31 &&
               add_multiple(affine, domain, operands[0], INT64_C(1) << operands[1]->integer, NULL,
                            terms);
    case OP_DIV:
    case OP_REM:
    case OP_SHR:
        return terms_add(terms, &unit, convert_division(affine, domain, expr));
    case OP_MIN:
    case OP_MAX:
        return terms_add(terms, &unit,
                         (expr->op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max)(
                             affine_value(affine, domain, operands[0]),
                             affine_value(affine, domain, operands[1])));
    case OP_SELECT:
        return terms_add(terms, &unit, convert_choice(affine, domain, expr));
    default:
        return false;
    }
}

static bool convert_counter(const Affine *affine, isl_set *domain, const Var *var, Terms *terms)
{
    for (int dim = affine->depth; dim-- > 0;) {
        if (affine->loops[dim]->var == var) {
            return terms_add(terms, &unit, set_coordinate(domain, dim));
        }
    }
    return false;
}

/* Each choice doubles a function's pieces, and generated code nests dozens in a loop's bounds. */
static bool is_better_whole(Affine *affine, const Expr *expr)
{
    return expr->kind == EXPR_OP && expr->op == OP_SELECT && !expr_fits(expr, MAX_CHOICE_NODES) &&
           is_invariant(affine, expr);
}

/* `terms` is empty. */
static bool convert(Affine *affine, isl_set *domain, const Expr *expr, Terms *terms)
{
    bool ok = false;

    if (--affine->budget <= 0 || domain == NULL || !type_is_integer(expr->type)) {
        return false;
    }
    if (expr->kind == EXPR_CONSTANT) {
        ok = (expr->type != TYPE_U64 || expr->integer >= 0) &&
             terms_add(terms, &unit, constant(domain, expr->integer));
    } else if (expr->kind == EXPR_VAR) {
        ok = convert_counter(affine, domain, expr->var, terms);
    } else if ((expr->kind == EXPR_CAST || expr->kind == EXPR_OP) &&
               !is_better_whole(affine, expr)) {
        ok = (expr->kind == EXPR_CAST ? convert_cast : convert_op)(affine, domain, expr, terms);
    }
    return ok || add_parameter(affine, domain, expr, terms);
}
