/* Size expressions. */
#include "signature/base/formula.h"
#include "tests/support.h"

static bool n_is_twelve(const char *name G_GNUC_UNUSED, void *context G_GNUC_UNUSED, Number *value,
                        GError **error G_GNUC_UNUSED)
{
    *value = number_integer(12);
    return true;
}

/* Returns the value, or the error's message. */
static char *evaluate(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = formula_parse(text, &error);
    Number value;

    if (formula == NULL || !formula_evaluate(formula, n_is_twelve, NULL, &value, &error)) {
        return g_strdup(error->message);
    }
    return g_strdup(number_to_text(value).text);
}

static void test_arithmetic_is_that_of_c(void)
{
    static const char *const cases[][2] = {
        { "2 + 3 * n", "38" },
        { "n - 4 - 3", "5" },
        { "-7 / 2", "-3" },
        { "-7 % 4", "-3" },
        { "n / 8.0", "1.5" },
        { "1 << 4 + 1", "32" },
        { "n % 4 == 0 && n > 2", "1" },
        { "(n & (n - 1)) == 0", "0" },
        { "n < 5 ? 1 : n <= 12 ? 2 : 3", "2" },
        { "n == 12 || 1 / 0", "1" },
        { "min(n, 5) + max(1, 2) + isqrt(n * n - 1)", "18" },
        { "isqrt(9223372036854775807)", "3037000499" },
        { "0x10 + 010 + 1e3f + 2UL", "1028" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *value = evaluate(cases[i][0]);

        ASSERT_TEXT(value, cases[i][1]);
    }
}

static void test_errors_name_the_cause(void)
{
    static const char *const cases[][2] = {
        { "n / (n - 12)", "division by zero" },
        { "n * 4611686018427387904", "overflows" },
        { "1 << 63", "overflows" },
        { "99999999999999999999", "too large" },
        { "1e308 * 10", "not finite" },
        { "2.5 % 2", "need integers" },
        { "n +", "expected a number or a name at the end" },
        { "(n", "expected ')'" },
        { "n m", "expected an operator at 'm'" },
        { "10k", "plain number" },
        { "log(n)", "unknown function 'log'" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = evaluate(cases[i][0]);

        ASSERT_CONTAINS(message, cases[i][1]);
    }
}

static void test_nesting_is_limited(void)
{
    g_autofree char *deep = g_strnfill(1000000, '(');
    g_autofree char *message = evaluate(deep);

    ASSERT_CONTAINS(message, "limited to 256 terms");
}

SUITE(formula, TEST(test_arithmetic_is_that_of_c), TEST(test_errors_name_the_cause),
      TEST(test_nesting_is_limited));
