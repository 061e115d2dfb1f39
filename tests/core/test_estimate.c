/* The estimate of a block's work, evaluated at given sizes. */
#include "tests/support.h"
#include "translators/core/analysis/work.h"
#include "translators/core/ir/text.h"

#include <math.h>

typedef struct {
    double operations;
    double slow_operations;
    double accessed_bytes;
    double iterations;
} Counts;

/* Whatever an estimate should not hold is NAN, an integer operation among it. */
static double evaluate(const Expr *expr, double n, double m)
{
    double values[3] = { 0 };

    for (int i = 0; i < expr->n_operands; i++) {
        values[i] = evaluate(expr->operands[i], n, m);
    }
    if (expr->kind == EXPR_VAR) {
        return g_str_equal(expr->var->name, "n") ? n : g_str_equal(expr->var->name, "m") ? m : NAN;
    }
    if (expr->kind != EXPR_OP) {
        return expr->kind == EXPR_CAST ? values[0] : expr->kind == EXPR_CONSTANT ? expr->real : NAN;
    }
    switch (type_is_integer(expr->type) ? N_OPS : expr->op) {
    case OP_ADD:
        return values[0] + values[1];
    case OP_SUB:
        return values[0] - values[1];
    case OP_MUL:
        return values[0] * values[1];
    case OP_DIV:
        return values[1] != 0 ? values[0] / values[1] : NAN;
    case OP_LT:
        return values[0] < values[1];
    case OP_GT:
        return values[0] > values[1];
    case OP_SELECT:
        return values[0] != 0 ? values[1] : values[2];
    default:
        return NAN;
    }
}

static Counts count(const char *helpers, const char *body, double n, double m)
{
    g_autofree char *text = g_strconcat(
        helpers, "host $f(%n: i32, %m: i32, %a: f32[i64(%n)], %at: i32[i64(%n)]): void {\n", body,
        "}\n", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Module) module = module_from_text(text, &error);

    if (!text_matches(error != NULL ? error->message : "", "", true)) {
        return (Counts){ NAN, NAN, NAN, NAN };
    }
    const Function *function = module_entry(module);
    Work work = work_estimate(module, function->body);

    return (Counts){ evaluate(work.operations, n, m), evaluate(work.slow_operations, n, m),
                     evaluate(work.accessed_bytes, n, m), evaluate(work.iterations, n, m) };
}

static void test_the_mix_is_multiplied_by_the_trips(void)
{
    static const char body[] = "for %i: i32 = 0 lt %n step 1 parallel {\n"
                               "for %j: i32 = %m ge 1 step -2 {\n"
                               "set %a[%i] = add(sqrt(%a[add(%i, %j)]), 1.0:f32)\n}\n}\n";
    Counts counts = count("", body, 100, 10);

    CU_ASSERT_EQUAL(counts.operations, 100 * (1 + 5 * 2));
    CU_ASSERT_EQUAL(counts.slow_operations, 500);
    CU_ASSERT_EQUAL(counts.accessed_bytes, 500 * 8);
    CU_ASSERT_EQUAL(counts.iterations, 100);
    CU_ASSERT_EQUAL(count("", body, -100, -10).operations, 0);
    CU_ASSERT(count("", body, 2e9, 2e9).slow_operations > 1e18);
}

static void test_a_triangle_is_half_a_square_and_a_branch_counts_half(void)
{
    Counts counts = count("",
                          "for %i: i32 = 0 lt %n step 1 {\nlet %end: i32 = add(%i, 1)\n"
                          "for %j: i32 = 0 lt %end step 1 {\n"
                          "if lt(%j, %m) {\nset %a[%j] = 0.0:f32\n}\n}\n}\n",
                          100, 0);

    CU_ASSERT_EQUAL(counts.accessed_bytes, 5050 * 2);
    CU_ASSERT_EQUAL(counts.iterations, 0);
}

static void test_helpers_are_looked_through(void)
{
    Counts counts = count(
        "helper $power(%x: f32, %times: i32): f32 {\nlet %y: f32 = %x\n"
        "for %k: i32 = 0 lt %times step 1 {\nset %y = exp(%y)\n}\nreturn %y\n}\n",
        "for %i: i32 = 0 lt %n step 1 {\nset %a[%i] = $power(%a[%i], mul(%m, 2))\n}\n", 10, 7);

    CU_ASSERT_EQUAL(counts.slow_operations, 140);
}

static void test_what_cannot_be_known_or_would_trap_is_still_a_number(void)
{
    Counts loaded = count(
        "", "for %i: i32 = 0 lt %at[0] step 1 parallel {\nset %a[%i] = 0.0:f32\n}\n", 100, 100);
    Counts changed = count("",
                           "set %m = %at[0]\nfor %i: i32 = 0 lt %m step 1 parallel {\n"
                           "set %a[%i] = 0.0:f32\n}\n",
                           100, 100);
    Counts divided = count(
        "", "for %i: i32 = 0 lt div(%n, %m) step %m parallel {\nset %a[%i] = 0.0:f32\n}\n", 100, 0);

    CU_ASSERT_EQUAL(loaded.iterations, 16);
    CU_ASSERT_EQUAL(changed.iterations, 16);
    CU_ASSERT_EQUAL(divided.iterations, 100);
}

SUITE(estimate, TEST(test_the_mix_is_multiplied_by_the_trips),
      TEST(test_a_triangle_is_half_a_square_and_a_branch_counts_half),
      TEST(test_helpers_are_looked_through),
      TEST(test_what_cannot_be_known_or_would_trap_is_still_a_number));
