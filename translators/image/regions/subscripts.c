/*
 * Turns subscripts in bytes into subscripts in elements, in the form that the model reads as a row
 * and a column.
 *
 *     before:  a[16 * (y * pitch) + 16 * pitch + 16 * x + 4]
 *     after:   a[(y + 1) * pitch * 4 + 4 * x + 1]
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

typedef struct {
    Region *region;
    Mode *mode;
    const Var *array;
    const Expr *stride; /* NULL if its subscripts have none */
    int64_t factor;     /* that all multiples of the stride share */
} Shaping;

static bool is_product(const Expr *expr)
{
    return expr->kind == EXPR_OP && expr->op == OP_MUL;
}

/* A pitch in bytes is a whole number of elements in any image that can be read. */
static const Expr *divide_atom(const Expr *atom, int64_t divisor, void *context)
{
    const Shaping *shaping = context;
    Module *module = shaping->region->module;
    const Expr *by = expr_i64(module, divisor);

    if (region_keeps(shaping->region, atom) && !is_product(atom) && !expr_may_trap(atom)) {
        mode_add_guard(
            shaping->region, shaping->mode,
            expr_binary(module, OP_EQ, expr_binary(module, OP_REM, atom, by), expr_i64(module, 0)),
            region_unsupported(
                shaping->region,
                module_printf(module, "the rows of '%s' are not a whole number of elements apart",
                              label_of(shaping->array))));
        return expr_binary(module, OP_DIV, atom, by);
    }
    for (int side = 0; is_product(atom) && side < 2; side++) {
        const Expr *part = region_keeps(shaping->region, atom->operands[side]) &&
                                   !region_keeps(shaping->region, atom->operands[1 - side])
                               ? divide_atom(atom->operands[side], divisor, context)
                               : NULL;

        if (part != NULL) {
            return expr_binary(module, OP_MUL, atom->operands[1 - side], part);
        }
    }
    return NULL;
}

static const Expr *count_in_elements(Module *module, const Expr *expr, void *context)
{
    Shaping shaping = *(const Shaping *)context;
    const Origin *origin = expr->kind == EXPR_ELEMENT ? expr->var->origin : NULL;

    if (origin == NULL) {
        return expr;
    }
    int64_t size = (int64_t)(origin->part >= N_TYPES ? sizeof(void *) : type_size(expr->type));

    shaping.array = expr->var;
    const Expr *index = expr_divided(module, expr->operands[0], size, divide_atom, &shaping);

    return expr_element(
        module, expr->var,
        index != NULL ? index
                      : expr_binary(module, OP_DIV, expr->operands[0], expr_i64(module, size)));
}

static bool has_stride(const Expr *atom, void *region)
{
    return is_product(atom) &&
           region_keeps(region, atom->operands[0]) != region_keeps(region, atom->operands[1]);
}

static bool find_stride(const Expr *expr, void *context)
{
    Shaping *shaping = context;
    const Expr *product = expr->var == shaping->array
                              ? expr_find_atom(shaping->region->module, expr->operands[0],
                                               has_stride, shaping->region)
                              : NULL;

    if (product != NULL) {
        shaping->stride = product->operands[region_keeps(shaping->region, product->operands[1])];
    }
    return product != NULL;
}

static bool find_factor(const Expr *expr, void *context)
{
    Shaping *shaping = context;
    Module *module = shaping->region->module;
    const Expr *rest = NULL;

    if (expr->var == shaping->array) {
        const Expr *rows = expr_factor_out(module, expr->operands[0], shaping->stride, &rest);

        shaping->factor = common_divisor(shaping->factor, expr_common_factor(module, rows));
    }
    return false;
}

/* The model would take one side of such a product for a stride. The host works it out instead. */
static const Expr *derive_product(Module *module, const Expr *expr, void *context)
{
    const Shaping *shaping = context;
    Block *derived = shaping->mode->derived;

    if (!is_product(expr) || expr->operands[0]->kind == EXPR_CONSTANT ||
        expr->operands[1]->kind == EXPR_CONSTANT || !region_keeps(shaping->region, expr) ||
        expr_may_trap(expr)) {
        return expr;
    }
    for (guint i = 0; i < derived->len; i++) {
        if (expr_equal(((const Stmt *)derived->pdata[i])->value, expr)) {
            return expr_var(module, ((const Stmt *)derived->pdata[i])->var);
        }
    }
    const Expr *product = block_let(module, derived, "product", expr);

    g_ptr_array_add(shaping->region->lowered->function->params, product->var);
    return product;
}

static bool is_fixed_product(const Expr *atom, void *region)
{
    return is_product(atom) && region_keeps(region, atom);
}

static const Expr *without_products(const Shaping *shaping, const Expr *expr)
{
    Module *module = shaping->region->module;
    const Expr *product = NULL;

    expr = expr_gathered(module, expr);
    for (int i = 0;
         i < LINEAR_MAX_TERMS &&
         (product = expr_find_atom(module, expr, is_fixed_product, shaping->region)) != NULL;
         i++) {
        expr = expr_replace(module, expr, product,
                            derive_product(module, product, (Shaping *)shaping));
    }
    return expr;
}

/* As the column of `y * width + (width - 1 - x)` does, once its `width` has gone to the row. */
static bool counts_backwards(Module *module, const Expr *column)
{
    Linear sum = linear_of(module, column);
    bool does = sum.constant < 0;

    for (int i = 0; i < sum.count; i++) {
        does &= sum.terms[i].coefficient < 0;
    }
    return does;
}

static const Expr *put_rows_first(Module *module, const Expr *expr, void *context)
{
    const Shaping *shaping = context;
    const Expr *rest = NULL;

    if (expr->var != shaping->array) {
        return expr;
    }
    if (shaping->stride == NULL || shaping->factor == 0) {
        return expr_element(module, expr->var, without_products(shaping, expr->operands[0]));
    }
    const Expr *rows =
        expr_divided(module, expr_factor_out(module, expr->operands[0], shaping->stride, &rest),
                     shaping->factor, NULL, NULL);

    if (rows == NULL) {
        return expr;
    }
    if (counts_backwards(module, rest)) {
        rows = expr_difference(module, rows, expr_i64(module, 1));
        rest = expr_binary(
            module, OP_ADD, rest,
            expr_binary(module, OP_MUL, shaping->stride, expr_i64(module, shaping->factor)));
    }
    rows = without_products(shaping, rows);
    return expr_element(
        module, expr->var,
        expr_binary(module, OP_ADD,
                    expr_binary(module, OP_MUL, expr_binary(module, OP_MUL, rows, shaping->stride),
                                expr_i64(module, shaping->factor)),
                    without_products(shaping, rest)));
}

bool subscripts_to_elements(Region *region, Mode *mode)
{
    Module *module = region->module;
    Block *body = mode->function->body;
    g_autoptr(GPtrArray) used = block_free_vars(body);

    for (guint i = 0; i < used->len; i++) {
        const Var *var = used->pdata[i];

        if (storage_of(var) != NULL && ((const Origin *)var->origin)->part >= N_TYPES) {
            return mode_refuse(region, mode, "it reads or stores pointers in the array '%s'",
                               label_of(var));
        }
    }
    rewrite_exprs(module, body, count_in_elements, &(Shaping){ .region = region, .mode = mode });
    for (guint i = 0; i < used->len; i++) {
        Shaping shaping = { region, mode, used->pdata[i], NULL, 0 };

        if (storage_of(shaping.array) != NULL) {
            if (walk_exprs(body, find_stride, &shaping)) {
                walk_exprs(body, find_factor, &shaping);
            }
            rewrite_exprs(module, body, put_rows_first, &shaping);
        }
    }
    return true;
}
