/* Other compilers' OpenMP and OpenACC, as the meter sees them. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <math.h>

#define FIXTURES "tests/devices/fixtures/"
#define MAPS FIXTURES "maps.c --size 1000 "
#define QUICK " --processes 1 --warmup 0 --rounds 2"

/* What the comments in maps.c add up to. */
static bool counts_the_maps(const Result *cell)
{
    const double *got = cell->counters;

    return got[COUNTER_LAUNCHES] == 3 && got[COUNTER_UPLOADS] == 4 &&
           got[COUNTER_UPLOAD_BYTES] == 4000 + 4000 + 40 + 4000 && got[COUNTER_DOWNLOADS] == 3 &&
           got[COUNTER_DOWNLOAD_BYTES] == 400 + 4000 + 4000;
}

static void test_clang_s_maps_are_counted_exactly(void)
{
    g_autoptr(Run) run = breakeven("run " MAPS "--variant clang-offload" QUICK);
    const Result *cell = run_cell(run, "clang-offload");

    CU_ASSERT(run_is_offloaded(run) && counts_the_maps(cell));
    ASSERT_TEXT(cell->target, "openmp");
    ASSERT_TEXT(cell->device_kind, "cpu");
    CU_ASSERT(cell->device_bytes >= 12000 && cell->device_bytes < 12100);
    CU_ASSERT(cell->phases_ns[PHASE_UPLOAD] > 0 && cell->phases_ns[PHASE_KERNEL] > 0 &&
              cell->phases_ns[PHASE_DOWNLOAD] > 0);
}

static void test_an_output_that_is_only_mapped_to_the_device_is_wrong(void)
{
    g_autoptr(Run) run = breakeven("check " MAPS "-DBACK=to --variant threads,clang-offload");

    CU_ASSERT_EQUAL(run_cell(run, "threads")->status, STATUS_OK);
    CU_ASSERT_EQUAL(run_cell(run, "clang-offload")->status, STATUS_WRONG);
}

/* GCC's own run time drives a device of ours. */
static void test_gcc_s_maps_are_counted_exactly(void)
{
    g_autofree char *image = paths_absolute(FIXTURES "gomp_image.c");
    g_autofree char *manifest = g_strdup_printf("[variant]\nname = gcc\ntarget = openmp\nbuild = "
                                                "gcc -fopenmp -foffload=disable {cppflags} -shared "
                                                "-fPIC {source} '%s' -o {output}\n",
                                                image);
    scratch_write("gcc.ini", manifest);
    g_autoptr(Outcome) built =
        run_program("gcc -shared -fPIC " FIXTURES "gomp_plugin.c -o @libgomp-plugin-nvptx.so.1");
    g_autoptr(Run) run = breakeven("LD_LIBRARY_PATH=@ check " MAPS "--variant @gcc.ini");
    g_autoptr(Run) wrong =
        breakeven("LD_LIBRARY_PATH=@ check " MAPS "-DBACK=to --variant @gcc.ini");

    CU_ASSERT(outcome_succeeded(built) && run_is_offloaded(run));
    CU_ASSERT(counts_the_maps(run_cell(run, "gcc")));
    CU_ASSERT_EQUAL(run_cell(wrong, "gcc")->status, STATUS_WRONG);
}

static bool has_fallen_back(const Result *cell)
{
    return cell->status == STATUS_OK && cell->partly_on_host &&
           cell->counters[COUNTER_LAUNCHES] == 0 && text_matches(cell->target, "cpu", true) &&
           text_matches(cell->reason, "its run time has no device", false);
}

static void test_a_fall_back_to_the_host_is_reported(void)
{
    scratch_write("twice.c", "void twice(int n, const float a[n], float b[n]) {\n"
                             "#pragma acc parallel loop copyin(a[:n]) copyout(b[:n])\n"
                             "    for (int i = 0; i < n; i++) b[i] = 2 * a[i];\n}");
    g_autoptr(Run) openmp =
        breakeven("OMP_TARGET_OFFLOAD=disabled check " MAPS "--variant clang-offload,gcc-offload ");
    g_autoptr(Run) openacc =
        breakeven("ACC_DEVICE_TYPE=host check @twice.c --size 9 --variant acc");

    CU_ASSERT(has_fallen_back(run_cell(openmp, "clang-offload")));
    CU_ASSERT(has_fallen_back(run_cell(openmp, "gcc-offload")));
    CU_ASSERT(has_fallen_back(run_cell(openacc, "acc")));
}

static void test_a_whole_program_is_metered(void)
{
    g_autoptr(Run) run = breakeven("check --program " FIXTURES "maps.c --variant clang-offload");

    CU_ASSERT(run_is_offloaded(run) && counts_the_maps(run_cell(run, "clang-offload")));
}

static void test_our_plan_is_built_by_another_variant_and_gated(void)
{
    g_autoptr(Run) gate =
        breakeven("gate heat --size mini --base omp:emit=target:build=clang-offload --candidate "
                  "omp:emit=target:transfers=naive:build=clang-offload --margin 9000 --out @gate");
    g_autoptr(Run) bad = breakeven("check heat --variant omp:build=poly");

    CU_ASSERT_EQUAL(gate->status, 1);
    ASSERT_CONTAINS(gate->outcome->out, "bytes uploaded rose from ");
    ASSERT_CONTAINS(bad->outcome->err,
                    "needs a translate step in the first, and none in the second");
}

SUITE(offloading, TEST(test_clang_s_maps_are_counted_exactly),
      TEST(test_an_output_that_is_only_mapped_to_the_device_is_wrong),
      TEST(test_gcc_s_maps_are_counted_exactly), TEST(test_a_fall_back_to_the_host_is_reported),
      TEST(test_a_whole_program_is_metered),
      TEST(test_our_plan_is_built_by_another_variant_and_gated));
