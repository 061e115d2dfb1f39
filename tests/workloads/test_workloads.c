/* Our workloads under our variants, and under the compilers that we ship manifests for. */
#include "harness/catalog/catalog.h"
#include "tests/support.h"

#include <string.h>

/* Those of `fields` and `held-out` are files, which have no names. */
#define N_OF_OTHER_FIELDS 20

/* Whether the run passed, and a cell is not `ok` only where its workload has nothing for the
 * variant. */
static bool passes(const Run *run)
{
    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        /* At a tiny size there may be too little work to tell from none. */
        bool is_trivial =
            cell->weak && cell->compared < 200 && strstr(cell->reason, "would pass") != NULL;
        bool has_no_input =
            cell->status == STATUS_UNSUPPORTED &&
            g_regex_match_simple("beside the workload|it has no '#pragma omp", cell->reason, 0, 0);

        if (!has_no_input && !is_trivial && !text_matches(cell->reason, "", true)) {
            return false;
        }
    }
    return run->status == 0;
}

static unsigned count_workloads(void)
{
    g_autoptr(GPtrArray) names = catalog_names(CATALOG_WORKLOAD);

    return names->len + N_OF_OTHER_FIELDS;
}

static void test_all_are_right_on_the_host(void)
{
    g_autoptr(Run) run = breakeven("check all --variant serial,threads");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2 * count_workloads() * 2));
    CU_ASSERT_PTR_NULL(strstr(run->outcome->err, "warning"));
}

static void test_other_compilers_and_blas_agree(void)
{
    g_autoptr(Run) run =
        breakeven("check histogram matmul lu-kij 3mm --variant clang,polly,graphite");
    g_autoptr(Run) blas = breakeven("check all --variant blas");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2 * 4 * 3));
    CU_ASSERT(passes(blas));
}

static void test_halide_agrees_under_both_schedules(void)
{
    g_autoptr(Run) run =
        breakeven("check images heat jacobi-2d heat-3d --variant halide,halide:schedule=hand");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2 * 7 * 2));
}

static void test_core_is_offloaded_in_both_shapes_and_memory_modes(void)
{
    g_autoptr(Run) copy =
        breakeven("check core --variant opencl:shape=[cpu,gpu],omp:shape=[cpu,gpu]");
    g_autoptr(Run) shared =
        breakeven("check core --variant opencl,omp --memory shared --size small");

    CU_ASSERT(run_is_offloaded(copy));
    CU_ASSERT(run_is_offloaded(shared));
}

/* PoCL takes a second or two to compile a kernel, so most of these go to Oclgrind. */
static void test_the_other_suites_are_right_on_the_device(void)
{
    g_autoptr(Run) native = breakeven("check polybench patterns --variant opencl");
    g_autoptr(Run) translated = breakeven(
        "check polybench patterns --variant omp:shape=cpu --size 11 --rounds 1 --sanitize");

    CU_ASSERT(passes(native));
    CU_ASSERT(passes(translated));
}

static void test_native_kernels_are_right_at_the_smallest_sizes(void)
{
    g_autoptr(Run) core = breakeven("check core --variant opencl:shape=[cpu,gpu],omp --size 0,1,4");
    g_autoptr(Run) others = breakeven("check polybench patterns --variant opencl:shape=[cpu,gpu] "
                                      "--size 1,3 --rounds 1 --sanitize");

    CU_ASSERT(run_all_are(core, STATUS_OK, MAX(core->results->cells->len, 1)));
    CU_ASSERT(passes(others));
}

static void test_native_kernels_are_clean_under_the_sanitizer(void)
{
    g_autoptr(Run) run =
        breakeven("check all --variant opencl:shape=[cpu,gpu] --size mini --rounds 1 --sanitize");

    CU_ASSERT(passes(run));
}

static void test_doing_nothing_is_wrong_on_every_workload(void)
{
    g_autoptr(Run) run =
        breakeven("check all --variant tests/harness/fixtures/nothing.ini --size mini,medium");

    CU_ASSERT(run_all_are(run, STATUS_WRONG, 2 * count_workloads()));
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

SUITE(workloads, TEST(test_all_are_right_on_the_host),
      TEST(test_core_is_offloaded_in_both_shapes_and_memory_modes),
      TEST(test_blas_ignores_the_core_type_in_the_environment));

SUITE(all_kernels, TEST(test_the_other_suites_are_right_on_the_device),
      TEST(test_native_kernels_are_right_at_the_smallest_sizes));

SUITE(all_checks, TEST(test_other_compilers_and_blas_agree),
      TEST(test_halide_agrees_under_both_schedules),
      TEST(test_native_kernels_are_clean_under_the_sanitizer),
      TEST(test_doing_nothing_is_wrong_on_every_workload));
