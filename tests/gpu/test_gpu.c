/* What can be shown about kernels and transfers for a GPU without one. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/gpu/fixtures/"
#define FOR_GPU " --variant omp:shape=gpu,poly:target=opencl:shape=gpu"
#define AS_GPU "LP_CL=1 RUSTICL_DEVICE_TYPE=gpu RUSTICL_ENABLE=llvmpipe "

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

static unsigned count_of(const char *text, const char *part)
{
    unsigned count = 0;

    for (const char *at = text; (at = strstr(at, part)) != NULL; at++) {
        count++;
    }
    return count;
}

static void test_rows_that_a_group_fetches_keep_their_order(void)
{
    g_autoptr(Run) explained = breakeven("explain --variant omp " FIXTURES "rows.c");
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "rows.c --set n=35,m=131 --tolerance 0 --cflags "
                  "'-O2 -ffp-contract=off' --rounds 1 --sanitize" FOR_GPU);
    g_autoptr(Run) narrow =
        breakeven("check " FIXTURES "rows.c --set n=3,m=31 --rounds 1 --sanitize"
                  " --variant omp:shape=gpu");

    CU_ASSERT_EQUAL(count_of(explained->outcome->out, ", 0 bytes of local memory"), 2);
    CU_ASSERT(run_is_offloaded(run) && run_is_offloaded(narrow));
}

static void test_a_long_section_is_reduced_by_columns_where_that_is_right(void)
{
    g_autoptr(Run) explained = breakeven("explain --variant omp " FIXTURES "sections.c");
    g_autoptr(Run) run = breakeven("check " FIXTURES "sections.c --set n=33,m=67 --rounds 1 "
                                   "--sanitize --variant omp:shape=gpu");

    CU_ASSERT_EQUAL(count_of(explained->outcome->out, "reads  partials"), 2 * 3);
    CU_ASSERT(run_is_offloaded(run));
}

static void test_launches_of_a_factorisation_grow_with_its_size(void)
{
    g_autoptr(Run) run = breakeven("check lu cholesky ludcmp --size 20 --rounds 1 --sanitize "
                                   "--variant poly:target=opencl:shape=gpu");

    CU_ASSERT(run_is_offloaded(run));
    for (guint i = 0; i < run->results->cells->len; i++) {
        CU_ASSERT(((const Result *)run->results->cells->pdata[i])->counters[COUNTER_LAUNCHES] <=
                  8 * 20);
    }
}

static void test_explain_shows_leaps_and_few_work_items(void)
{
    scratch_write("leaps.c",
                  "void leaps(double a[64][100], const int at[64], double b[64]) {\n"
                  "#pragma omp parallel for\n"
                  "for (int i = 0; i < 64; i++) a[i][0] = b[at[i]] + b[63 - i] + b[0];\n}\n");
    g_autoptr(Run) run = breakeven("explain @leaps.c");

    ASSERT_CONTAINS(run->outcome->out, "kernel 1: 64 work-items, 0 bytes of local memory\n");
    ASSERT_CONTAINS(run->outcome->out, "writes a, stride 100\n");
    ASSERT_CONTAINS(run->outcome->out, "reads  b, stride by data, -1, 0\n");
}

/* Returns what explain says of a workload's kernels, but for those of its initialiser. */
static char *kernels_of(const char *name, const char *variant)
{
    g_autoptr(Run) run =
        breakeven("explain --variant %s:shape=gpu workloads/%s/%s.c", variant, name, name);
    const char *end = strstr(run->outcome->out, "_init()");

    CU_ASSERT(run->status == 0 || run->status == 3);
    return g_strndup(run->outcome->out,
                     end != NULL ? (size_t)(end - run->outcome->out) : strlen(run->outcome->out));
}

static void test_the_suites_suit_a_gpu(void)
{
    /* Their matrices are read side by side, by many work-items. */
    static const char *const regular[] = { "atax", "bicg",      "mvt",     "gemver",  "gesummv",
                                           "gemm", "2mm",       "3mm",     "matmul",  "heat",
                                           "life", "jacobi-2d", "heat-3d", "fdtd-2d", NULL };
    g_autoptr(GPtrArray) names = paths_list("workloads");

    for (guint i = 0; i < 2 * names->len; i++) {
        const char *name = names->pdata[i / 2];
        g_autofree char *path = g_strdup_printf("workloads/%s/%s.c", name, name);
        g_autofree char *text = g_file_test(path, G_FILE_TEST_EXISTS)
                                    ? kernels_of(name, i % 2 == 0 ? "omp" : "poly")
                                    : g_strdup("");
        bool suits = !matches("\\b([3-9]|\\d\\d)-way bank", text) &&
                     !matches("\\d{9} work-items", text) &&
                     !matches("\\b([4-9]\\d|\\d{3,})\\d{3} bytes of local", text) &&
                     (!g_strv_contains(regular, name) ||
                      (matches("\\d{5} work-items", text) &&
                       !matches("(reads |writes) \\w+, stride .*(\\d\\d|by data)", text)));

        CU_ASSERT(suits || text_matches(text, "", true));
    }
}

static void test_a_long_line_of_pixels_is_one_dispatch(void)
{
    scratch_write("line/line.c", "void line(int n, const float a[n], float b[n])\n"
                                 "{ for (int i = 0; i < n; i++) b[i] = 1 - a[i]; }\n");
    scratch_write("line/line.cpp", "extern \"C\" void line(int n, const float *a, float *b)\n"
                                   "{ for (int i = 0; i < n; i++) b[i] = 1 - a[i]; }\n");
    g_autoptr(Run) run = breakeven("check @line/line.c --size 2073600 --rounds 1 --variant image");

    CU_ASSERT(run_is_offloaded(run) && run_cell(run, "image")->counters[COUNTER_LAUNCHES] == 1);
}

static void test_a_section_of_variable_length_compiles_for_a_gpu(void)
{
    g_autoptr(Run) run =
        breakeven("translate --variant omp:emit=target " FIXTURES "sections.c -o @target.c");
    g_autoptr(Outcome) compiled = run_program(
        "clang-" BREAKEVEN_LLVM_VERSION " -fopenmp --offload-arch=sm_80 -nogpulib -nogpuinc "
        "--offload-device-only -S -emit-llvm @target.c -o @target.ll");
    g_autoptr(Run) checked =
        breakeven("check " FIXTURES "sections.c --size 37 --variant omp:emit=target");
    g_autofree char *text = read_text(scratch_path("target.c"));

    CU_ASSERT_EQUAL(count_of(text, "omp target teams"), 4);
    ASSERT_TEXT(compiled->err, "");
    CU_ASSERT(run_all_are(checked, STATUS_OK, 1));
}

static void test_staged_transfers_give_the_same_values_and_counters(void)
{
    static const char *const ways[] = { "never", "always", "measured" };
    double uploads[G_N_ELEMENTS(ways)];

    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(Run) run = breakeven("BREAKEVEN_STAGING=%s check " FIXTURES "blur.c --set "
                                       "n=600001,steps=5 --rounds 2 --variant omp",
                                       ways[i]);
        const double *counters = run_cell(run, "omp")->counters;

        uploads[i] = counters[COUNTER_UPLOAD_BYTES] + counters[COUNTER_UPLOADS];
        CU_ASSERT(run_is_offloaded(run) && uploads[i] == uploads[0]);
    }
    g_autoptr(Run) mixed =
        breakeven("BREAKEVEN_STAGING=always check tests/omp/fixtures/coherence.c "
                  "--size 131 --variant omp,omp:transfers=naive");

    CU_ASSERT(run_is_offloaded(mixed));
}

/* The arrays are several times the ring. Rows that are apart go as rectangles. */
static void test_chunks_count_as_one_transfer(void)
{
    static const char *const ways[] = { "never", "always" };
    static const char *const work[] = {
        "vector-sum --size 5000011 --variant omp",
        "heat --set n=1201,steps=2 --variant omp:target=split:balance=0.5",
        "blend --size 701 --variant image"
    };

    for (size_t i = 0; i < G_N_ELEMENTS(work); i++) {
        double counters[G_N_ELEMENTS(ways)][N_COUNTERS];

        for (size_t k = 0; k < G_N_ELEMENTS(ways); k++) {
            g_autoptr(Run) run =
                breakeven("BREAKEVEN_STAGING=%s check %s --rounds 1", ways[k], work[i]);

            CU_ASSERT_FATAL(run_all_are(run, STATUS_OK, 1));
            memcpy(counters[k], ((const Result *)run->results->cells->pdata[0])->counters,
                   sizeof counters[k]);
        }
        for (int counter = 0; counter < N_COUNTERS; counter++) {
            CU_ASSERT_EQUAL(counters[0][counter], counters[1][counter]);
        }
    }
}

static void test_launches_that_go_untimed_are_counted(void)
{
    g_autoptr(Run) run = breakeven(
        AS_GPU
        "check life --device rusticl --set height=9,width=16,steps=300 --rounds 1 --variant omp");

    CU_ASSERT(run_is_offloaded(run) && run_cell(run, "omp")->counters[COUNTER_LAUNCHES] == 600);
}

static void test_long_recurrences_run_as_wavefronts(void)
{
    g_autoptr(Run) run = breakeven(
        "check seidel-2d --set tsteps=9,n=150 --rounds 1 --variant poly:target=opencl:shape=gpu");

    CU_ASSERT_FATAL(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT_EQUAL(((const Result *)run->results->cells->pdata[0])->counters[COUNTER_LAUNCHES],
                    4 * 8 + 3 * 147 + 1);
}

/* On a CPU the whole loop is tiled, unless the arrays do not fit. */
static void test_only_a_cpu_takes_a_time_loop_whole(void)
{
    g_autoptr(Run) run = breakeven("check jacobi-1d --set tsteps=64,n=900 --rounds 1 --variant "
                                   "omp,omp:shape=gpu,omp:locality=no");
    g_autoptr(Run) cramped = breakeven(
        "check jacobi-1d --set tsteps=3,n=90000 --rounds 1 --variant omp --device-memory 1M");

    CU_ASSERT(run_is_offloaded(run) && run_is_offloaded(cramped));
    CU_ASSERT(run_cell(run, "omp")->counters[COUNTER_LAUNCHES] <= 6);
    CU_ASSERT_EQUAL(run_cell(run, "omp:shape=gpu")->counters[COUNTER_LAUNCHES], 128);
    CU_ASSERT_EQUAL(run_cell(run, "omp:locality=no")->counters[COUNTER_LAUNCHES], 128);
}

static void test_a_gpu_without_doubles_costs_only_their_cells(void)
{
    g_autoptr(Run) run = breakeven(AS_GPU "check life gemm --device rusticl --size mini --rounds 1 "
                                          "--variant opencl,omp,poly:target=opencl");

    CU_ASSERT_EQUAL(run->status, 0);
    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        CU_ASSERT(g_str_equal(cell->workload, "life")
                      ? cell->status == STATUS_OK && cell->counters[COUNTER_LAUNCHES] > 0
                      : text_matches(cell->reason, "has no fp64", false));
    }
}

SUITE(gpu, TEST(test_rows_that_a_group_fetches_keep_their_order),
      TEST(test_a_long_section_is_reduced_by_columns_where_that_is_right),
      TEST(test_launches_of_a_factorisation_grow_with_its_size),
      TEST(test_explain_shows_leaps_and_few_work_items), TEST(test_the_suites_suit_a_gpu),
      TEST(test_a_long_line_of_pixels_is_one_dispatch),
      TEST(test_a_section_of_variable_length_compiles_for_a_gpu),
      TEST(test_staged_transfers_give_the_same_values_and_counters),
      TEST(test_chunks_count_as_one_transfer), TEST(test_launches_that_go_untimed_are_counted),
      TEST(test_long_recurrences_run_as_wavefronts), TEST(test_only_a_cpu_takes_a_time_loop_whole),
      TEST(test_a_gpu_without_doubles_costs_only_their_cells));
