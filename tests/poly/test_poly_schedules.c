/* What `poly` makes of workloads: their values on each target, and the schedules that it explains.
 */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/poly/fixtures/"

/* Whether there are `count` cells, all right, and none says that a loop ran as it was written. */
static bool run_is_optimised(const Run *run, unsigned count)
{
    bool is = run_all_are(run, STATUS_OK, count);

    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        /* The greatest of many bytes is always the same, which makes a check weak. */
        is = ((cell->weak && !cell->partly_on_host) || text_matches(cell->reason, "", true)) && is;
    }
    return is;
}

static char *explanation(const char *variant, const char *path)
{
    g_autoptr(Run) run = breakeven("OMP_NUM_THREADS=2 explain --variant %s %s", variant, path);

    return g_strdup(run->outcome->out);
}

static void test_polybench_on_threads(void)
{
    g_autoptr(Run) run =
        breakeven("check polybench --size small --threads 2 --variant poly:target=cpu");

    CU_ASSERT(run_is_optimised(run, 30));
}

static void test_kernels_of_each_kind_on_a_device(void)
{
    g_autoptr(Run) run = breakeven("check symm lu atax floyd-warshall seidel-2d histogram --size "
                                   "small --variant poly:target=opencl:shape=[cpu,gpu]");

    CU_ASSERT(run_is_offloaded(run) && run->results->cells->len == 12);
}

/* These are the least at which tiles, wavefronts and pivots pay. */
static void test_large_stencils_and_factorisations(void)
{
    static const char *const cases[] = { "fdtd-2d --set tmax=19,nx=601,ny=703",
                                         "heat-3d --set tsteps=13,n=83",
                                         "seidel-2d --set tsteps=17,n=613",
                                         "cholesky ludcmp floyd-warshall nussinov --set n=331" };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("check %s --threads 3 --variant poly", cases[i]);

        CU_ASSERT(run_is_optimised(run, i + 1 < G_N_ELEMENTS(cases) ? 1 : 4));
    }
}

/* At these sizes GCC 12 stores whole vectors to the expanded scalars, on a CPU with AVX-512. */
static void test_arrays_on_the_stack_are_aligned(void)
{
    g_autoptr(Run) run = breakeven("check deriche --set w=67,h=71 --variant poly:target=cpu");

    CU_ASSERT(run_is_optimised(run, 1));
}

static void test_contractions_of_every_shape(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "contractions.c --set n=157,m=83 --variant "
                                   "poly:target=cpu,poly:target=opencl:shape=[cpu,gpu]");
    g_autofree char *text = explanation("poly", FIXTURES "contractions.c");
    g_auto(GStrv) products = g_strsplit(text, "as a contraction over k, from packed panels", -1);

    CU_ASSERT(run_is_optimised(run, 3));
    CU_ASSERT_EQUAL(g_strv_length(products), 1 + 6);
}

static void test_local_tiles_have_no_race(void)
{
    g_autoptr(Run) run =
        breakeven("check syr2k --set n=21,m=19 --sanitize --variant poly:target=opencl:shape=gpu");
    g_autofree char *text = explanation("poly:target=opencl:shape=gpu", "workloads/syr2k/syr2k.c");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_CONTAINS(text, "S2(i, k, j) as a contraction over k, through tiles in local memory");
}

static void test_ordinary_forms(void)
{
    g_autoptr(Run) large =
        breakeven("check " FIXTURES "forms.c --set n=307 --variant poly:target=[cpu,opencl]");
    g_autoptr(Run) least =
        breakeven("check " FIXTURES "forms.c --set n=5 --variant poly:target=cpu");

    CU_ASSERT(run_is_optimised(large, 2));
    CU_ASSERT(run_is_optimised(least, 1));
}

static void test_updates_that_only_look_like_reductions(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES
                                   "lookalikes.c --size 300007 --variant poly:target=[cpu,opencl]");

    CU_ASSERT(run_is_optimised(run, 2));
}

static void test_products_written_in_other_ways(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "idioms.c --size 131 --variant poly:target=cpu");
    g_autofree char *text = explanation("poly", FIXTURES "idioms.c");
    g_auto(GStrv) products = g_strsplit(text, "as a contraction", -1);

    CU_ASSERT(run_is_optimised(run, 1));
    CU_ASSERT_EQUAL(g_strv_length(products), 1 + 3);
}

/* Each is something that the schedule has, and has not without the option. */
static void test_each_optimisation_is_an_option(void)
{
    static const char *const cases[][3] = {
        { "expand", "symm", "contraction over k" },
        { "distribute", "gemm", "contraction" },
        { "fuse", "mvt", "S1(i, j)\n        S2(i, j)" },
        { "interchange", "gemver", "reducing x" },
        { "tile", "adi", "in tiles" },
        { "skew", "jacobi-2d", "wavefront of t in tiles of 8 and 2 t + i" },
        { "pack", "syrk", "packed panels" },
        { "vectorise", "atax", "in vectors" },
        { "parallel", "trmm", "in parallel" },
        { "reassociate", "durbin", "reassociated" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *variant = g_strdup_printf(
            "%s:%s=no", g_str_equal(cases[i][0], "reassociate") ? "poly" : "poly:reassociate=yes",
            cases[i][0]);
        g_autofree char *path = g_strdup_printf("workloads/%s/%s.c", cases[i][1], cases[i][1]);
        g_autofree char *with = explanation("poly:reassociate=yes", path);
        g_autofree char *without = explanation(variant, path);
        g_autoptr(Run) run = breakeven("check %s --size small --variant %s", cases[i][1], variant);

        ASSERT_CONTAINS(with, cases[i][2]);
        ASSERT_CONTAINS(without, "Schedule:");
        CU_ASSERT(strstr(without, cases[i][2]) == NULL);
        CU_ASSERT(run_is_optimised(run, 1));
    }
}

/* The reference has no fused multiply-add, and nor has a sum alone. */
static void test_without_reassociation_a_sum_is_exact(void)
{
    scratch_write("sums.c",
                  "void sums(int n, const float a[n][n], float rows[n], float all[1])\n{\n"
                  "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {\nrows[i] += "
                  "a[i][j];\nall[0] += a[i][j];\n}\n}\n");
    g_autoptr(Run) run = breakeven("check @sums.c --size 700 --variant poly:reassociate=[no,yes]");

    CU_ASSERT(run_cell(run, "poly:reassociate=no")->status == STATUS_OK &&
              run_cell(run, "poly:reassociate=no")->max_error == 0);
    CU_ASSERT(run_cell(run, "poly:reassociate=yes")->max_error > 0);
}

static void test_explain_uses_the_names_of_the_source(void)
{
    g_autofree char *text = explanation("poly:reassociate=yes", "workloads/trisolv/trisolv.c");

    ASSERT_CONTAINS(text, "in trisolv(), if n = 2000, on 2 threads:\n  Statements:\n    S1(i) at "
                          "line 16, writes x\n");
    ASSERT_CONTAINS(text, "    S2 -> S2: reduction on x; same i, later j\n");
    ASSERT_CONTAINS(text, "    S3 -> S2: flow on x; later i\n");
    ASSERT_CONTAINS(
        text, "    for i\n      for j, in vectors, reassociated\n        S2(i, j)\n      S3(i)\n");
}

static void test_what_is_not_affine_stays_in_place(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "leftovers.c --size 300 --variant poly:target=opencl");
    g_autoptr(Run) strict = breakeven("translate --strict --variant poly " FIXTURES "leftovers.c");
    g_autofree char *text = explanation("poly", FIXTURES "leftovers.c");
    const Result *cell = run_cell(run, "poly:target=opencl");

    CU_ASSERT(cell->status == STATUS_OK && g_str_equal(cell->target, "opencl"));
    ASSERT_CONTAINS(cell->reason,
                    "the loop of line 16 runs on the host: its iterations are not an affine");
    ASSERT_CONTAINS(
        cell->reason,
        "leftovers.c:23:18: warning: the loop of line 22 runs on the host: it calls 'snprintf'");
    ASSERT_CONTAINS(text, "leftovers.c:8: this loop stays as it is, around others");
    CU_ASSERT_EQUAL(strict->status, 3);
}

static void test_arrays_stay_on_the_device_between_nests(void)
{
    g_autoptr(Run) few =
        breakeven("check " FIXTURES "resident.c --set n=90,limit=4 --variant poly:target=opencl");
    g_autoptr(Run) many =
        breakeven("check " FIXTURES "resident.c --set n=90,limit=40 --variant poly:target=opencl");
    const Result *a = run_cell(few, "poly:target=opencl");
    const Result *b = run_cell(many, "poly:target=opencl");

    CU_ASSERT(run_is_offloaded(few) && run_is_offloaded(many));
    CU_ASSERT(b->counters[COUNTER_LAUNCHES] >= 10 * a->counters[COUNTER_LAUNCHES]);

    /* Each further step moves only the one number that decides whether to go on. */
    CU_ASSERT(b->counters[COUNTER_UPLOAD_BYTES] - a->counters[COUNTER_UPLOAD_BYTES] <=
              36 * sizeof(double));
    CU_ASSERT(b->counters[COUNTER_DOWNLOAD_BYTES] - a->counters[COUNTER_DOWNLOAD_BYTES] ==
              36 * sizeof(double));
}

/* Wherever isl stops, what is left is right, and says what became of it. */
static void test_isl_gives_up_in_any_phase(void)
{
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(Run) run = breakeven(
        "check lu --set n=150 --variant poly:target=cpu:isl=[100,10000,20000,40000,80000]");
    g_autoptr(Run) refused = breakeven("check lu --size mini --variant poly:isl=lots");

    for (int limit = 5000; limit < 200000; limit += limit / 4) {
        g_autofree char *variant = g_strdup_printf("poly:isl=%d", limit);
        g_autofree char *text = explanation(variant, "workloads/lu/lu.c");

        g_string_append(said, text);
    }
    CU_ASSERT(run_all_are(run, STATUS_OK, 5));
    ASSERT_CONTAINS(run_cell(run, "poly:target=cpu:isl=100")->reason,
                    "this nest, as it was written, runs on the host: isl gave up on");
    ASSERT_CONTAINS(said->str, "It runs as written: isl gave up on its accesses");
    ASSERT_CONTAINS(said->str, "Note: isl gave up on the schedule, so a simpler one is used");
    ASSERT_CONTAINS(refused->outcome->out, "'isl' is a count from 1 up, not 'lots'");
}

static void test_the_scheduler_may_choose_the_device(void)
{
    scratch_write("gpu.ini", "[device]\nkind = gpu\noperations_per_ns = 1e5\nbytes_per_ns = "
                             "1e5\ntransfer_bytes_per_ns = 1e5\nsetup_ns = 1\n");
    g_autoptr(Run) fast =
        breakeven("BREAKEVEN_CALIBRATION=@gpu.ini check gemm --size medium --variant poly");
    g_autoptr(Run) real = breakeven("check gemm --size medium --variant poly");

    CU_ASSERT(run_is_offloaded(fast));
    CU_ASSERT(run_is_optimised(real, 1));
    ASSERT_TEXT(run_cell(real, "poly")->target, "cpu");
}

static void test_omp_tiles_its_regions_too(void)
{
    g_autoptr(Run) run = breakeven("check syrk adi --variant omp:shape=[cpu,gpu]");
    g_autofree char *with = explanation("omp", "workloads/syrk/syrk.c");
    g_autofree char *without = explanation("omp:locality=no", "workloads/syrk/syrk.c");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_CONTAINS(with, "| is tiled for a CPU\n      | is tiled for a GPU\n");
    CU_ASSERT(strstr(without, "is offloaded") != NULL && strstr(without, "tiled") == NULL);
}

static void test_kernels_of_other_fields(void)
{
    g_autoptr(Run) host = breakeven("check fields held-out --size small --variant poly:target=cpu");
    g_autoptr(Run) device = breakeven(
        "check fields held-out --size mini --variant omp:shape=cpu --rounds 1 --sanitize");
    g_autofree char *filter = explanation("omp", "workloads/fields/fir.c");
    g_autofree char *tree = explanation("poly", "workloads/fields/binomial.c");

    CU_ASSERT(run_all_are(host, STATUS_OK, 20) && run_is_offloaded(device));
    ASSERT_CONTAINS(filter, "| is tiled for a CPU\n      | on a GPU");
    CU_ASSERT(g_regex_match_simple("for j\\n +S2", tree, 0, 0));
}

SUITE(poly_schedules, TEST(test_kernels_of_other_fields), TEST(test_polybench_on_threads),
      TEST(test_kernels_of_each_kind_on_a_device), TEST(test_large_stencils_and_factorisations),
      TEST(test_arrays_on_the_stack_are_aligned), TEST(test_contractions_of_every_shape),
      TEST(test_local_tiles_have_no_race), TEST(test_ordinary_forms),
      TEST(test_updates_that_only_look_like_reductions), TEST(test_products_written_in_other_ways),
      TEST(test_each_optimisation_is_an_option), TEST(test_without_reassociation_a_sum_is_exact),
      TEST(test_explain_uses_the_names_of_the_source), TEST(test_what_is_not_affine_stays_in_place),
      TEST(test_arrays_stay_on_the_device_between_nests), TEST(test_isl_gives_up_in_any_phase),
      TEST(test_the_scheduler_may_choose_the_device), TEST(test_omp_tiles_its_regions_too));
