/* Statistics, against values from tables of the binomial distribution. */
#include "results/stats/stats.h"
#include "tests/support.h"

#include <math.h>

static void test_medians_and_means(void)
{
    CU_ASSERT(stats_median((double[]){ 9, 1, 4 }, 3) == 4);
    CU_ASSERT(stats_median((double[]){ 9, 1, 4, 2 }, 4) == 3);
    CU_ASSERT(isnan(stats_median(NULL, 0)));
    CU_ASSERT_DOUBLE_EQUAL(stats_geometric_mean((double[]){ 2, 4, 27 }, 3), 6, 1e-12);
}

static void test_intervals_are_order_statistics(void)
{
    static const double cases[][4] = {
        /* count, low, high, level */
        { 3, 1, 3, 0.75 },     { 6, 1, 6, 0.9688 },     { 10, 2, 9, 0.9785 },
        { 20, 6, 15, 0.9586 }, { 100, 40, 61, 0.9648 },
    };
    double values[100];

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t count = (size_t)cases[i][0];

        for (size_t k = 0; k < count; k++) {
            values[k] = (double)(count - k);
        }
        Interval interval = stats_median_interval(values, count);
        CU_ASSERT(interval.low == cases[i][1] && interval.high == cases[i][2]);
        CU_ASSERT_DOUBLE_EQUAL(interval.level, cases[i][3], 1e-4);
    }
    CU_ASSERT(isnan(stats_median_interval(values, 2).low));
}

SUITE(stats, TEST(test_medians_and_means), TEST(test_intervals_are_order_statistics));
