/* The arithmetic of dividing a step, on made-up costs. */
#include "devices/split/balance.h"
#include "tests/support.h"

#include <math.h>

static void test_one_device_gets_what_the_papers_formula_says(void)
{
    Costs costs = { .iterations = 1000, .iteration_ns = 80, .workers = 3, .n_devices = 1 };
    double alphas[MAX_DEVICES];

    costs.devices[0] = (DeviceCost){ 5000, 20 };
    balance_divide(&costs, alphas);
    CU_ASSERT_DOUBLE_EQUAL(alphas[0], (1000 * 80 - 3 * 5000) / (20.0 * 3 + 80), 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(balance_time_ns(&costs, alphas), 5000 + 20 * alphas[0], 1e-6);

    costs.devices[0].fixed_ns = 26630; /* α is 0.79 */
    balance_divide(&costs, alphas);
    CU_ASSERT_EQUAL(alphas[0], 0);
    costs.devices[0].fixed_ns = 26600; /* and here 1.43 */
    balance_divide(&costs, alphas);
    CU_ASSERT(alphas[0] > 1);
}

static void test_all_sides_end_together_and_a_late_device_is_left_out(void)
{
    Costs costs = { 900, 60, 2, 3, { { 100, 10 }, { 1e6, 1 }, { 400, 45 } } };
    double alphas[MAX_DEVICES];

    balance_divide(&costs, alphas);
    double host_ns = (900 - alphas[0] - alphas[2]) * 60 / 2;

    CU_ASSERT_EQUAL(alphas[1], 0);
    CU_ASSERT_DOUBLE_EQUAL(100 + 10 * alphas[0], host_ns, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(400 + 45 * alphas[2], host_ns, 1e-6);
}

static void test_a_core_manages_only_a_real_accelerator_and_only_among_three(void)
{
    CU_ASSERT_EQUAL(balance_workers(2, true), 2);
    CU_ASSERT_EQUAL(balance_workers(3, true), 2);
    CU_ASSERT_EQUAL(balance_workers(8, false), 8);
}

static double curve(double x)
{
    return 0.46 - 2e-5 * x - 4e-9 * x * x;
}

static void test_a_fit_finds_a_quadratic_or_what_fewer_points_settle(void)
{
    Fit many = { 0 };
    Fit two = { 0 };
    Fit one = { 0 };

    for (int x = 1; x < 8192; x += 7) {
        fit_add(&many, x, curve(x), x);
        fit_add(&two, x % 2 == 0 ? 100 : 300, x % 2 == 0 ? 0.2 : 0.6, 1);
        fit_add(&one, 500, x % 2 == 0 ? 0.25 : 0.75, 1);
    }
    CU_ASSERT_DOUBLE_EQUAL(fit_at(&many, 5000), curve(5000), 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(fit_at(&two, 200), 0.4, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(fit_at(&one, 9), 0.5, 1e-3);
}

SUITE(balance, TEST(test_one_device_gets_what_the_papers_formula_says),
      TEST(test_all_sides_end_together_and_a_late_device_is_left_out),
      TEST(test_a_core_manages_only_a_real_accelerator_and_only_among_three),
      TEST(test_a_fit_finds_a_quadratic_or_what_fewer_points_settle));
