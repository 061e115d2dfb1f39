/* The translator `omp`: each test runs what it writes, and compares values. */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/omp/fixtures/"
#define BOTH_SHAPES " --variant omp:shape=[cpu,gpu]"

static void test_statements(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "statements.c --size 3,131" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
}

static void test_arithmetic(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "arithmetic.c --size 1000 --variant omp");

    CU_ASSERT(run_is_offloaded(run));
}

static void test_reductions_and_atomics(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "reductions.c --size 1,2,70,5003" BOTH_SHAPES);
    g_autoptr(Run) empty =
        breakeven("check " FIXTURES "reductions.c --set n=0,m=2 --size 1" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
    CU_ASSERT(run_all_are(empty, STATUS_OK, 2));
}

static void test_host_and_device_stay_coherent(void)
{
    g_autoptr(Run) copy = breakeven(
        "check " FIXTURES "coherence.c --size 1,2,64,131 --variant omp,omp:transfers=naive");
    g_autoptr(Run) shared =
        breakeven("check " FIXTURES "coherence.c --size 64,131 --variant omp --memory shared");

    CU_ASSERT(run_is_offloaded(copy));
    CU_ASSERT(run_is_offloaded(shared));
}

static void test_overlapping_arrays_fall_back_and_say_so(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "coherence.c -DIN_PLACE --size 37 --variant omp");
    const Result *cell = run_cell(run, "omp");

    CU_ASSERT(cell->status == STATUS_OK && cell->partly_on_host);
    ASSERT_TEXT(cell->reason, "coherence.c:4: warning: this loop runs on the host: 'from' and 'to' "
                              "overlap, and one is written");
}

static void test_kernels_are_clean_under_the_sanitizer(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "statements.c " FIXTURES "reductions.c " FIXTURES
                  "coherence.c " FIXTURES "forms.c " FIXTURES "structs.c " FIXTURES
                  "awkward.c --size 37 --rounds 1 --sanitize" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
}

static void test_pointers_take_shapes_and_a_static_entry_works(void)
{
    scratch_write("pointers.c",
                  "\xef\xbb\xbf#include <stddef.h>\r\n#define DEPTH 2\r\n#define LOCAL static\r\n"
                  "LOCAL void pointers(size_t n, size_t m, const float *a, float (*b)[n])\r\n{\r\n"
                  "#ifdef _OPENMP\r\n  # pragma  omp parallel for \\\r\n collapse(DEPTH) // "
                  "both\r\n#endif\r\n"
                  "    for (size_t i = 0; i < n; i++) for (size_t j = m; j > 0; j--)\r\n"
                  "        b[j - 1][i] = a[i * m + j - 1];\r\n}");
    g_autoptr(Run) run = breakeven("check @pointers.c --shape a[n][m] --shape b[m][n]" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
}

static void test_forms_of_openmp(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "forms.c --size 1,37,600" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
}

static void test_structs_and_awkward_loops(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "structs.c " FIXTURES "awkward.c --size 2,37" BOTH_SHAPES);

    CU_ASSERT(run_is_offloaded(run));
}

static void test_loops_that_are_rewritten_for_vectors(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "vectors.c --size 1,2,8,34,275 --variant omp:shape=cpu");
    g_autoptr(Run) threads =
        breakeven("check " FIXTURES "vectors.c --size 3,101 --variant poly:target=cpu");

    CU_ASSERT(run_is_offloaded(run));
    CU_ASSERT(run_all_are(threads, STATUS_OK, 2));
}

/* Each of these passes serves one of our workloads, and has to serve other programs too. */
static void test_the_special_passes_take_other_programs(void)
{
    static const char *const cases[][2] = { { "zbuffer", "after skip_idle_strips" },
                                            { "blanks", "after speculate" },
                                            { "gauss", "after vectorise_calls" } };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) traced =
            breakeven("translate " FIXTURES "%s.c --variant omp:shape=cpu:trace=yes", cases[i][0]);
        g_autoptr(Run) run =
            breakeven("check " FIXTURES "%s.c --size 131 --variant omp:shape=cpu", cases[i][0]);

        ASSERT_CONTAINS(traced->outcome->err, cases[i][1]);
        CU_ASSERT(run_is_offloaded(run));
    }
}

static void test_includes_are_found_by_the_compilers_flags(void)
{
    scratch_write("flagged/inc/size.h", "#define N 1000\n");
    scratch_write("flagged/prog.c", "#include \"size.h\"\nint a[N];\nvoid fill(void)\n{\n#pragma "
                                    "omp parallel for\nfor (int i = 0; i < N; i++) a[i] = i;\n}\n");
    g_autoptr(Run) run = breakeven("explain @flagged/prog.c -- -I @flagged/inc");

    ASSERT_CONTAINS(run->outcome->out, "must write a[0 .. 999]");
}

static void test_only_what_is_used_has_to_fit_the_device(void)
{
    scratch_write("vast.c",
                  "static char room[1L << 29];\nvoid vast(int n, int a[n])\n{\n"
                  "#pragma omp parallel for\nfor (int i = 0; i < n; i++) room[i] = (char)a[i];\n"
                  "#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] += room[i] + "
                  "room[(1L << 29) - 1 - i];\n}\n");
    g_autoptr(Run) run = breakeven("check @vast.c --size 37 --variant omp --device-memory 256M");
    const Result *cell = run_cell(run, "omp");

    CU_ASSERT(cell->status == STATUS_OK && cell->counters[COUNTER_LAUNCHES] == 1);
    ASSERT_CONTAINS(
        cell->reason,
        "vast.c:6: warning: this loop runs on the host: what one iteration uses is over the limit");
}

static void test_subscripts_that_are_too_much_for_isl_may_mean_anything(void)
{
    g_autoptr(GString) text =
        g_string_new("void tangle(int n, const int in[n], int out[n])\n{\n#pragma omp parallel "
                     "for\nfor (int i = 0; i < n; i++)\n"
                     "for (int j = 0; j < n; j++) for (int k = 0; k < j; k++) {\nint at0 = i;\n");

    for (int level = 0; level < 12; level++) {
        g_string_append_printf(
            text,
            "int at%1$d = (at%2$d * 3 + j) %% %3$d < k / %3$d ? (at%2$d + k) / 2 : at%2$d / 3;\n",
            level + 1, level, level + 5);
    }
    scratch_write("tangle.c", g_string_append(text, "out[i] += in[at12]; }\n}\n")->str);
    g_autoptr(Run) explained = breakeven("explain @tangle.c");
    g_autoptr(Run) run = breakeven("check @tangle.c --size 20 --variant omp");

    ASSERT_CONTAINS(explained->outcome->out, "reads      in, anywhere");
    CU_ASSERT(run_is_offloaded(run));
}

static void test_target_cpu_uses_threads(void)
{
    g_autoptr(Run) run = breakeven("check dot --size mini --variant omp:target=cpu");
    const Result *cell = run_cell(run, "omp:target=cpu");

    CU_ASSERT(cell->status == STATUS_OK && cell->counters[COUNTER_LAUNCHES] == 0);
    ASSERT_TEXT(cell->target, "cpu");
}

SUITE(omp, TEST(test_statements), TEST(test_arithmetic), TEST(test_reductions_and_atomics),
      TEST(test_host_and_device_stay_coherent), TEST(test_overlapping_arrays_fall_back_and_say_so),
      TEST(test_kernels_are_clean_under_the_sanitizer),
      TEST(test_pointers_take_shapes_and_a_static_entry_works), TEST(test_forms_of_openmp),
      TEST(test_structs_and_awkward_loops), TEST(test_includes_are_found_by_the_compilers_flags),
      TEST(test_only_what_is_used_has_to_fit_the_device),
      TEST(test_subscripts_that_are_too_much_for_isl_may_mean_anything),
      TEST(test_loops_that_are_rewritten_for_vectors),
      TEST(test_the_special_passes_take_other_programs), TEST(test_target_cpu_uses_threads));
