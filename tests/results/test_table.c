/* The table, and the means in it. */
#include "results/base/columns.h"
#include "results/text/table.h"
#include "tests/support.h"

static void test_means_cover_the_common_set(void)
{
    g_autoptr(Results) results = results_load("tests/results/format-1", NULL);

    REQUIRE(results != NULL);
    g_autoptr(Grid) grid = grid_new(results);
    Mean native = grid_mean_speedup(grid, "opencl", "serial");
    /* 8 and 2. Its 300 on gamma does not count, because `mine` failed there. */
    CU_ASSERT_DOUBLE_EQUAL(native.mean, 4, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(native.without_best, 2, 1e-12);
    ASSERT_TEXT(native.best, "alpha");
    CU_ASSERT_EQUAL(grid_coverage(grid, "mine"), 2);

    g_autofree char *table = table_of_timings(grid, "serial");
    CU_ASSERT(matches_golden(table, "tests/results/format-1/table.txt"));
}

static void test_glsl_cells_are_not_credited_to_the_opencl_device(void)
{
    g_autoptr(Results) results = results_load("tests/results/format-1", NULL);

    REQUIRE(results != NULL);
    Result *cell = results->cells->pdata[1];
    g_free(cell->target);
    g_free(cell->device);
    cell->target = g_strdup("glsl");
    cell->device = g_strdup("a renderer");

    g_autoptr(Grid) grid = grid_new(results);
    g_autofree char *table = table_of_timings(grid, "serial");
    CU_ASSERT(strstr(table, "\nGLSL renderer: a renderer\n") != NULL);
}

static void test_quantities_have_three_digits(void)
{
    ASSERT_TEXT(quantity_time(12.34).text, "12.3 ns");
    ASSERT_TEXT(quantity_time(999.7).text, "1.00 us");
    ASSERT_TEXT(quantity_time(9996000).text, "10.0 ms");
    ASSERT_TEXT(quantity_bytes(1536).text, "1.50 KiB");
    ASSERT_TEXT(quantity_ratio(0.01234).text, "0.0123x");
}

SUITE(table, TEST(test_means_cover_the_common_set),
      TEST(test_glsl_cells_are_not_credited_to_the_opencl_device),
      TEST(test_quantities_have_three_digits));
