/* Math and MathF, and the same functions where later .NET also has them, as in `float.Sqrt`. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/analysis/intervals.h"

#include <math.h>

#define MAX_OPERANDS 3
#define AWAY_FROM_ZERO 1 /* of MidpointRounding, after ToEven */

/* For reals. The other names are the IR's, with a capital. */
static const struct {
    const char *name;
    Op op;
} renamed[] = {
    { "Abs", OP_FABS },         { "Ceiling", OP_CEIL },         { "Truncate", OP_TRUNC },
    { "Round", OP_RINT },       { "FusedMultiplyAdd", OP_FMA }, { "IEEERemainder", OP_REMAINDER },
    { "IsInfinity", OP_ISINF }, { "IsNegative", OP_SIGNBIT },
};

static const Expr *apply(Module *module, Op op, const Expr *a, const Expr *b)
{
    return expr_op(module, op, a, b, NULL);
}

static const Expr *choose(Module *module, const Expr *condition, const Expr *yes, const Expr *no)
{
    return expr_op(module, OP_SELECT, condition, yes, no);
}

/* NaN wins, unlike in C's fmin() and fmax(). */
static const Expr *extreme(Lifter *lifter, bool is_max, const Expr *a, const Expr *b)
{
    Module *module = lifter->module;

    if (!type_is_real(a->type)) {
        return expr_binary(module, is_max ? OP_MAX : OP_MIN, a, b);
    }
    a = lift_hold(lifter, a);
    b = lift_hold(lifter, b);
    const Expr *wins = apply(module, OP_OR, apply(module, is_max ? OP_GT : OP_LT, a, b),
                             apply(module, OP_ISNAN, a, NULL));

    if (lifter->metadata->orders_zeros) {
        wins = apply(module, OP_OR, wins,
                     apply(module, OP_AND, apply(module, OP_EQ, a, b),
                           apply(module, OP_SIGNBIT, is_max ? b : a, NULL)));
    }
    return choose(module, wins, a, b);
}

static const Expr *clamp(Lifter *lifter, const Expr *const *operands)
{
    Module *module = lifter->module;
    const Expr *value = lift_hold(lifter, operands[0]);
    const Expr *low = lift_hold(lifter, operands[1]);
    const Expr *high = lift_hold(lifter, operands[2]);
    const Expr *clamped =
        type_is_real(value->type)
            ? choose(module, apply(module, OP_LT, value, low), low,
                     choose(module, apply(module, OP_GT, value, high), high, value))
            : expr_binary(module, OP_MIN, expr_binary(module, OP_MAX, value, low), high);

    return check_require(module, clamped, expr_not(module, expr_binary(module, OP_GT, low, high)),
                         FAULT_ARGUMENT);
}

static const Expr *sign(Lifter *lifter, const Expr *value)
{
    Module *module = lifter->module;
    const Expr *zero = expr_integer(module, value->type, 0);
    const Expr *result = expr_binary(module, OP_SUB, expr_binary(module, OP_GT, value, zero),
                                     expr_binary(module, OP_LT, value, zero));

    return type_is_real(value->type)
               ? check_require(module, result, apply(module, OP_EQ, value, value), FAULT_ARITHMETIC)
               : result;
}

static const Expr *magnitude(Module *module, const Expr *integer)
{
    const Expr *least =
        expr_integer(module, integer->type, (int64_t)interval_of_type(integer->type).low);
    const Expr *zero = expr_integer(module, type_promote(integer->type), 0);
    const Expr *result =
        choose(module, expr_binary(module, OP_LT, integer, zero),
               expr_binary(module, OP_SUB, zero, integer), expr_cast(module, zero->type, integer));

    return check_require(module, result, expr_binary(module, OP_NE, integer, least),
                         FAULT_OVERFLOW);
}

static const Expr *rotate(Lifter *lifter, bool is_left, const Expr *word, const Expr *count)
{
    Module *module = lifter->module;
    const Expr *mask = expr_integer(module, TYPE_I32, 8 * (int64_t)type_size(word->type) - 1);

    word = lift_hold(lifter, expr_cast(module, type_with_sign(word->type, false), word));
    count = lift_hold(lifter, count);
    return apply(module, OP_BIT_OR,
                 expr_binary(module, is_left ? OP_SHL : OP_SHR, word,
                             apply(module, OP_BIT_AND, count, mask)),
                 expr_binary(module, is_left ? OP_SHR : OP_SHL, word,
                             apply(module, OP_BIT_AND, apply(module, OP_NEG, count, NULL), mask)));
}

/* There is none to the base 1; nor, except of 1, to the bases 0 and infinity. */
static const Expr *logarithm(Lifter *lifter, const Expr *value, const Expr *base)
{
    Module *module = lifter->module;
    const Expr *one = expr_real(module, value->type, 1);

    value = lift_hold(lifter, value);
    base = lift_hold(lifter, base);
    const Expr *divisor = apply(module, OP_LOG, base, NULL);
    const Expr *has_none = apply(module, OP_OR, apply(module, OP_EQ, base, one),
                                 apply(module, OP_AND, apply(module, OP_NE, value, one),
                                       apply(module, OP_ISINF, divisor, NULL)));

    return choose(module, has_none, expr_real(module, value->type, NAN),
                  apply(module, OP_DIV, apply(module, OP_LOG, value, NULL), divisor));
}

static const Expr *of_integers(Lifter *lifter, const char *name, guint count,
                               const Expr *const *operands)
{
    Module *module = lifter->module;
    Type type = operands[0]->type;

    if (count == 1 && g_str_equal(name, "Abs") && type_is_signed(type)) {
        return magnitude(module, lift_hold(lifter, operands[0]));
    }
    if (count == 1 && g_str_equal(name, "PopCount") && type_size(type) >= 4) {
        return apply(module, OP_POPCOUNT, operands[0], NULL);
    }
    if (count == 2 && g_str_equal(name, "BigMul") && type == TYPE_I32 &&
        operands[1]->type == type) {
        return expr_binary(module, OP_MUL, expr_cast(module, TYPE_I64, operands[0]), operands[1]);
    }
    if (count == 2 && g_str_has_prefix(name, "Rotate") && type_size(type) >= 4 &&
        operands[1]->type == TYPE_I32) {
        return rotate(lifter, g_str_equal(name, "RotateLeft"), operands[0], operands[1]);
    }
    return NULL;
}

static const Expr *of_reals(Lifter *lifter, const CilMethod *method, const Expr *const *operands)
{
    Module *module = lifter->module;
    const char *name = method->name;
    guint count = method->params->len;
    const CilType *last = method->params->pdata[count - 1];
    g_autofree char *plain = g_ascii_strdown(name, -1);
    Op op = OP_NEG;

    if (count == 2 && g_str_equal(name, "Round") &&
        g_str_equal(last->name, "System.MidpointRounding")) {
        return expr_is_integer(operands[1], 0) || expr_is_integer(operands[1], AWAY_FROM_ZERO)
                   ? apply(module, operands[1]->integer == AWAY_FROM_ZERO ? OP_ROUND : OP_RINT,
                           operands[0], NULL)
                   : NULL;
    }
    if (count == 1 &&
        (g_str_equal(name, "IsPositiveInfinity") || g_str_equal(name, "IsNegativeInfinity"))) {
        return apply(module, OP_EQ, operands[0],
                     expr_real(module, last->scalar, name[2] == 'P' ? INFINITY : -INFINITY));
    }
    if (count == 2 && g_str_equal(name, "Log") && operands[0]->type == operands[1]->type) {
        return logarithm(lifter, operands[0], operands[1]);
    }
    op_by_name(plain, &op);
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
        op = g_str_equal(name, renamed[i].name) ? renamed[i].op : op;
    }
    const OpInfo *info = op_info(op);

    if (op == OP_HYPOT &&
        method->code != NULL) { /* that is plain arithmetic, and so gives the host's bits */
        return NULL;
    }

    return (info->sort == SORT_MATH || info->sort == SORT_CLASS) && info->arity == (int)count &&
                   last == method->params->pdata[0] && operands[count / 2]->type == last->scalar
               ? expr_op(module, op, operands[0], operands[1], operands[2])
               : NULL;
}

static const Expr *lift_known(Lifter *lifter, const CilMethod *method, const Expr *const *operands)
{
    const char *name = method->name;
    guint count = method->params->len;
    bool is_uniform = operands[count - 1]->type == operands[0]->type &&
                      operands[count / 2]->type == operands[0]->type;

    if (count == 2 && is_uniform && (g_str_equal(name, "Min") || g_str_equal(name, "Max"))) {
        return extreme(lifter, g_str_equal(name, "Max"), operands[0], operands[1]);
    }
    if (count == 3 && is_uniform && g_str_equal(name, "Clamp")) {
        return clamp(lifter, operands);
    }
    if (count == 1 && g_str_equal(name, "Sign")) {
        return sign(lifter, lift_hold(lifter, operands[0]));
    }
    return type_is_real(operands[0]->type) ? of_reals(lifter, method, operands)
                                           : of_integers(lifter, name, count, operands);
}

const Expr *lift_math_call(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments)
{
    static const char *const owners[] = { "System.Math", "System.MathF",
                                          "System.Numerics.BitOperations", NULL };
    const Expr *operands[MAX_OPERANDS] = { NULL };

    if ((method->owner->kind != KIND_NUMBER && !g_strv_contains(owners, method->owner->name)) ||
        arguments->len == 0 || arguments->len > MAX_OPERANDS ||
        method->result->kind != KIND_NUMBER) {
        return NULL;
    }
    for (guint i = 0; i < arguments->len; i++) {
        const CilType *type = method->params->pdata[i];

        if (type->kind != KIND_NUMBER || type->scalar == TYPE_BOOL) {
            return NULL;
        }
        operands[i] = lift_fit(lifter, value_number(lifter, arguments->pdata[i]), type->scalar);
    }
    for (guint i = arguments->len; i < MAX_OPERANDS; i++) {
        operands[i] = operands[0]; /* never read */
    }
    const Expr *result = lift_known(lifter, method, operands);

    return result != NULL ? lift_fit(lifter, result, method->result->scalar) : NULL;
}
