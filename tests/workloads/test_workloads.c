/* Our workloads under our variants. */
#include "tests/support.h"

#include <string.h>

static void test_core_is_right_on_the_host(void)
{
    g_autoptr(Run) run = breakeven("check core --variant serial,threads");
    g_autoptr(Run) blas = breakeven("check matmul --variant blas");

    CU_ASSERT(run_all_are(run, STATUS_OK, 40) && run_all_are(blas, STATUS_OK, 2));
    CU_ASSERT_PTR_NULL(strstr(run->outcome->err, "warning"));
}

static void test_core_is_offloaded_in_both_shapes_and_memory_modes(void)
{
    g_autoptr(Run) copy =
        breakeven("check core --variant opencl:shape=[cpu,gpu],omp:shape=[cpu,gpu]");
    g_autoptr(Run) shared =
        breakeven("check core --variant opencl,omp --memory shared --size small");

    CU_ASSERT(run_is_offloaded(copy) && copy->results->cells->len == 80);
    CU_ASSERT(run_is_offloaded(shared));
}

static void test_core_is_right_at_the_smallest_sizes(void)
{
    g_autoptr(Run) run = breakeven("check core --variant opencl:shape=[cpu,gpu],omp --size 0,1,4");

    CU_ASSERT(run_all_are(run, STATUS_OK, 90));
}

static void test_native_kernels_are_clean_under_the_sanitizer(void)
{
    g_autoptr(Run) run =
        breakeven("check core --variant opencl:shape=[cpu,gpu] --size mini --rounds 1 --sanitize");

    CU_ASSERT(run_is_offloaded(run));
}

static void test_doing_nothing_is_wrong_on_every_workload(void)
{
    g_autoptr(Run) run =
        breakeven("check core --variant tests/harness/fixtures/nothing.ini --size mini,medium");

    CU_ASSERT(run_all_are(run, STATUS_WRONG, 20));
    CU_ASSERT_PTR_NULL(strstr(run->outcome->err, "warning"));
}

static void test_blas_ignores_the_core_type_in_the_environment(void)
{
    scratch_write("core/which.c", "int which(const int a[1]) { return a[0]; }");
    scratch_write(
        "core/which.blas.c",
        "#include <string.h>\nchar *openblas_get_corename(void);\n"
        "int which(int *a) { return strcmp(openblas_get_corename(), \"Nehalem\") ? *a : -1; }");
    g_autoptr(Run) run = breakeven("OPENBLAS_CORETYPE=Nehalem check @core/which.c --variant blas");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
}

SUITE(workloads, TEST(test_core_is_right_on_the_host),
      TEST(test_core_is_offloaded_in_both_shapes_and_memory_modes),
      TEST(test_core_is_right_at_the_smallest_sizes),
      TEST(test_native_kernels_are_clean_under_the_sanitizer),
      TEST(test_doing_nothing_is_wrong_on_every_workload),
      TEST(test_blas_ignores_the_core_type_in_the_environment));
