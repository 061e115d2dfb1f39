/* Evaluates size expressions. */
#include "signature/base/formula.h"

#include "signature/base/error.h"

#include <math.h>

static int64_t integer_square_root(int64_t value)
{
    int64_t root = (int64_t)sqrt((double)value);

    while (root > 0 && root > value / root) {
        root--;
    }
    return root;
}

static bool apply_to_integers(FormulaKind kind, int64_t a, int64_t b, int64_t *value,
                              GError **error)
{
    bool overflows = false;

    switch (kind) {
    case FORMULA_NEGATE:
        overflows = __builtin_sub_overflow(0, a, value);
        break;
    case FORMULA_ADD:
        overflows = __builtin_add_overflow(a, b, value);
        break;
    case FORMULA_SUB:
        overflows = __builtin_sub_overflow(a, b, value);
        break;
    case FORMULA_MUL:
        overflows = __builtin_mul_overflow(a, b, value);
        break;
    case FORMULA_SHL:
        overflows = b < 0 || b > 62 || __builtin_mul_overflow(a, INT64_C(1) << b, value);
        break;
    case FORMULA_SHR:
        overflows = b < 0 || b > 63;
        *value = overflows ? 0 : a >> b;
        break;
    case FORMULA_DIV:
    case FORMULA_REM:
        if (b == 0) {
            return signature_fail(error, "division by zero");
        }
        overflows = a == INT64_MIN && b == -1;
        if (!overflows) {
            *value = kind == FORMULA_DIV ? a / b : a % b;
        }
        break;
    case FORMULA_ISQRT:
        if (a < 0) {
            return signature_fail(error, "isqrt of a negative number");
        }
        *value = integer_square_root(a);
        break;
    default:
        *value = kind == FORMULA_BIT_AND ? a & b : a | b;
        break;
    }
    return !overflows || signature_fail(error, "the value overflows 64 bits");
}

static bool apply_to_reals(FormulaKind kind, double a, double b, double *value, GError **error)
{
    switch (kind) {
    case FORMULA_NEGATE:
        *value = -a;
        break;
    case FORMULA_ADD:
        *value = a + b;
        break;
    case FORMULA_SUB:
        *value = a - b;
        break;
    case FORMULA_MUL:
        *value = a * b;
        break;
    case FORMULA_DIV:
        *value = a / b;
        break;
    default:
        return signature_fail(error, "'%%', isqrt and the bit operators need integers");
    }
    return isfinite(*value) || signature_fail(error, "the value is not finite");
}

static int compare(Number a, Number b)
{
    if (a.is_real || b.is_real) {
        return (number_as_real(a) > number_as_real(b)) - (number_as_real(a) < number_as_real(b));
    }
    return (a.integer > b.integer) - (a.integer < b.integer);
}

static bool apply(FormulaKind kind, Number a, Number b, Number *value, GError **error)
{
    int order = compare(a, b);

    switch (kind) {
    case FORMULA_MIN:
    case FORMULA_MAX:
        *value = (order < 0) == (kind == FORMULA_MIN) ? a : b;
        return true;
    case FORMULA_LT:
    case FORMULA_GE:
        *value = number_integer((order < 0) == (kind == FORMULA_LT));
        return true;
    case FORMULA_GT:
    case FORMULA_LE:
        *value = number_integer((order > 0) == (kind == FORMULA_GT));
        return true;
    case FORMULA_EQ:
    case FORMULA_NE:
        *value = number_integer((order == 0) == (kind == FORMULA_EQ));
        return true;
    case FORMULA_NOT:
        *value = number_integer(number_as_real(a) == 0);
        return true;
    case FORMULA_AND:
    case FORMULA_OR: /* the first operand did not decide */
        *value = number_integer(number_as_real(b) != 0);
        return true;
    default:
        *value = (Number){ .is_real = a.is_real || b.is_real };
        return value->is_real
                   ? apply_to_reals(kind, number_as_real(a), number_as_real(b), &value->real, error)
                   : apply_to_integers(kind, a.integer, b.integer, &value->integer, error);
    }
}

bool formula_evaluate(const Formula *formula, FormulaLookup lookup, void *context, Number *value,
                      GError **error)
{
    Number a = { 0 };
    Number b = { 0 };

    if (formula->kind == FORMULA_NUMBER) {
        *value = formula->number;
        return true;
    }
    if (formula->kind == FORMULA_NAME) {
        return lookup(formula->name, context, value, error);
    }
    if (!formula_evaluate(formula->operands[0], lookup, context, &a, error)) {
        return false;
    }
    bool holds = number_as_real(a) != 0;
    if (formula->kind == FORMULA_CHOOSE) {
        return formula_evaluate(formula->operands[holds ? 1 : 2], lookup, context, value, error);
    }
    if (formula->kind == (holds ? FORMULA_OR : FORMULA_AND)) {
        *value = number_integer(holds);
        return true;
    }
    if (formula->operands[1] != NULL &&
        !formula_evaluate(formula->operands[1], lookup, context, &b, error)) {
        return false;
    }
    return apply(formula->kind, a, b, value, error);
}

bool formula_equal(const Formula *a, const Formula *b)
{
    if (a == NULL || b == NULL) {
        return a == b;
    }
    return a->kind == b->kind && compare(a->number, b->number) == 0 &&
           g_strcmp0(a->name, b->name) == 0 && formula_equal(a->operands[0], b->operands[0]) &&
           formula_equal(a->operands[1], b->operands[1]) &&
           formula_equal(a->operands[2], b->operands[2]);
}

bool formula_mentions(const Formula *formula, const char *name)
{
    if (formula == NULL) {
        return false;
    }
    return g_strcmp0(formula->name, name) == 0 || formula_mentions(formula->operands[0], name) ||
           formula_mentions(formula->operands[1], name) ||
           formula_mentions(formula->operands[2], name);
}

void formula_free(Formula *formula)
{
    if (formula == NULL) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(formula->operands); i++) {
        formula_free(formula->operands[i]);
    }
    g_free(formula->name);
    g_free(formula);
}
