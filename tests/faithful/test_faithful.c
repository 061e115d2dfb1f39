/* A translated program prints what its plain build prints: one test for each way in which it might
 * not. */
#include "devices/base/protocol.h"
#include "tests/support.h"

#include <string.h>

#define THREADED "poly:target=cpu"
#define OFFLOADED "poly:target=opencl"

static const char script[] = "set -e\n"
                             "export PKG_CONFIG_PATH=\"$PWD/build/lib/pkgconfig\"\n"
                             "top=$PWD fixture=$2 variant=$3\n"
                             "cd \"$1\" && shift 3\n"
                             "cp \"$top\"/harness/recipes/fuzz/other.[ch] .\n"
                             "case $variant:$fixture in\n"
                             "omp*.cpp) cc='c++ -fopenmp' suffix=cpp package=breakeven ;;\n"
                             "image*) cc=c++ suffix=cpp package=breakeven ;;\n"
                             "poly*) cc=cc suffix=c package=breakeven-poly ;;\n"
                             "*) cc='cc -fopenmp' suffix=c package=breakeven ;;\n"
                             "esac\n"
                             "cp \"$top/tests/faithful/fixtures/$fixture\" in.$suffix\n"
                             "$cc -O1 -w \"$@\" in.$suffix other.c -o plain -lm\n"
                             "\"$top/build/bin/breakeven\" translate --variant \"$variant\" "
                             "in.$suffix -o out.$suffix -- \"$@\"\n"
                             "eval \"$cc -O1 -w $* out.$suffix other.c -o translated -lm "
                             "$(pkg-config --cflags --libs $package)\"\n";

/*
 * Returns what the translator and the program had to say, or NULL if the two builds differ.
 * `flags` are the compiler's.
 */
static char *notes_if_same(const char *fixture, const char *variant, const char *flags)
{
    scratch_write("both.sh", script);
    g_autoptr(Outcome) built = run_program("sh @both.sh @ %s %s %s", fixture, variant, flags);
    g_autoptr(Outcome) plain = run_program("env OMP_NUM_THREADS=2 @plain");
    g_autoptr(Outcome) translated = run_program("env OMP_NUM_THREADS=2 @translated");
    g_autofree char *notes = g_strconcat(built->err, translated->err, NULL);

    if (!outcome_succeeded(built) || !outcome_succeeded(translated) || *plain->out == '\0') {
        printf("\n%s through %s failed:\n%s\n", fixture, variant, notes);
        return NULL;
    }
    return text_matches(translated->out, plain->out, true) ? g_steal_pointer(&notes) : NULL;
}

/* Whether they print the same, and the host has run just so many loops for want of a translation.
 */
static bool agrees(const char *fixture, const char *variant, const char *flags, guint n_on_host)
{
    g_autofree char *notes = notes_if_same(fixture, variant, flags);
    g_auto(GStrv) pieces = g_strsplit(notes != NULL ? notes : "", MARK_ON_HOST, -1);
    guint count = MAX(g_strv_length(pieces), 1) - 1;

    if (notes != NULL && count != n_on_host) {
        printf("\n%s through %s leaves %u to the host:\n%s\n", fixture, variant, count, notes);
    }
    return notes != NULL && count == n_on_host;
}

static void test_footprints_reach_through_calls(void)
{
    CU_ASSERT(agrees("calls.c", "omp", "", 0));
    CU_ASSERT(agrees("calls.c", OFFLOADED, "", 0));
}

static void test_declared_extents_bound_nothing(void)
{
    CU_ASSERT(agrees("extents.c", "omp", "", 2));
    CU_ASSERT(agrees("extents.c", THREADED, "", 6));
    CU_ASSERT(agrees("extents.c", OFFLOADED, "", 6));
}

static void test_bytes_that_a_loop_skips_are_left_alone(void)
{
    CU_ASSERT(agrees("bytes.c", "omp", "", 1));
    CU_ASSERT(agrees("bytes.c", THREADED, "", 1));
    CU_ASSERT(agrees("bytes.c", OFFLOADED, "", 2));
    CU_ASSERT(agrees("bytes.c", "image", "", 2));
}

static void test_results_reach_whoever_can_see_them(void)
{
    CU_ASSERT(agrees("seen.c", "omp", "", 0));
    CU_ASSERT(agrees("seen.c", "omp", "-DENDS_ITS_THREAD", 0));
    CU_ASSERT(agrees("seen.c", OFFLOADED, "", 0));
    CU_ASSERT(agrees("seen.c", "image", "", 0));
    CU_ASSERT(agrees("stream.c", "omp", "", 0));
}

static void test_rows_are_found_wherever_they_lie(void)
{
    CU_ASSERT(agrees("rows.c", "omp", "", 0));
    CU_ASSERT(agrees("rows.c", "poly", "", 5));
}

static void test_an_error_path_does_what_it_does_in_the_plain_build(void)
{
    CU_ASSERT(agrees("errors.c", "omp", "-DBAD=-1", 1));
    CU_ASSERT(agrees("errors.c", "omp", "-DBAD=8", 1));
}

static void test_threads_keep_their_numbers_and_their_own_variables(void)
{
    CU_ASSERT(agrees("threads.c", "omp", "", 1));
}

static void test_cpp_is_offloaded(void)
{
    CU_ASSERT(agrees("objects.cpp", "omp", "", 0));
}

static void test_the_process_stays_the_users(void)
{
    CU_ASSERT(agrees("process.c", "omp", "", 1));
    CU_ASSERT(agrees("process.c", "image", "", 1));
    CU_ASSERT(agrees("process.c", "omp", "-DLOOKS", 3));
    CU_ASSERT(agrees("process.c", OFFLOADED, "-DLOOKS", 3));
}

static void test_reals_are_rounded_as_the_users_build_rounds_them(void)
{
    CU_ASSERT(agrees("rounding.c", "poly", "", 2));
    CU_ASSERT(agrees("rounding.c", THREADED, "", 2));
    CU_ASSERT(agrees("rounding.c", OFFLOADED, "", 2));
}

static void test_the_compilers_flags_may_allow_more(void)
{
    static const char source[] = "void total(int n, const float a[n], float sum[1])\n"
                                 "{\nfor (int i = 0; i < n; i++) sum[0] += a[i];\n}\n";

    scratch_write("total.c", source);
    g_autoptr(Run) strict = breakeven("check @total.c --size 300000 --variant " THREADED);
    g_autoptr(Run) lax =
        breakeven("check @total.c --size 300000 '--cflags=-O2 -ffast-math' --variant " THREADED);

    CU_ASSERT(run_all_are(strict, STATUS_OK, 1) && run_cell(strict, THREADED)->max_error == 0);
    CU_ASSERT(run_cell(lax, THREADED)->max_error > 0);
}

static void test_shaders_compute_as_c_does_over_each_whole_domain(void)
{
    CU_ASSERT(agrees("mathematics.cpp", "image", "-DREAL=float", 2));
    CU_ASSERT(agrees("mathematics.cpp", "image", "-DREAL=double", 2));
}

static void test_kernels_for_a_gpu_keep_whole_results_exact(void)
{
    CU_ASSERT(agrees("whole.c", "omp:shape=gpu", "", 0));
}

static void test_pointers_that_a_time_loop_moves_end_where_they_should(void)
{
    g_autoptr(Run) run = breakeven("explain --variant poly tests/faithful/fixtures/rotations.c");

    ASSERT_CONTAINS(run->outcome->out, "in swap_globals(), if steps");
    ASSERT_CONTAINS(run->outcome->out, "in rotate_three(), if steps");
    CU_ASSERT(agrees("rotations.c", "omp", "", 0));
    CU_ASSERT(agrees("rotations.c", THREADED, "", 1));
}

static void test_a_pipeline_does_without_only_the_arrays_that_nothing_reads_later(void)
{
    g_autoptr(Run) run =
        breakeven("OMP_NUM_THREADS=2 explain --variant poly tests/faithful/fixtures/pipelines.c");
    g_auto(GStrv) nests = g_strsplit(run->outcome->out, "pipelines.c:", -1);

    REQUIRE(g_strv_length(nests) > 6);
    for (char **nest = nests; *nest != NULL; nest++) {
        CU_ASSERT_EQUAL(strstr(*nest, "overlapped tiles") != NULL,
                        strstr(*nest, "in fused_") != NULL);
    }
    CU_ASSERT(agrees("pipelines.c", THREADED, "", 0));
}

static void test_walking_pointers_end_where_they_should(void)
{
    g_autoptr(Run) run = breakeven("explain --variant poly tests/faithful/fixtures/walkers.c");

    ASSERT_CONTAINS(run->outcome->out, "as a contraction over k");
    CU_ASSERT(agrees("walkers.c", "omp", "", 0));
    CU_ASSERT(agrees("walkers.c", "omp:shape=gpu", "", 0));
    CU_ASSERT(agrees("walkers.c", THREADED, "", 0));
}

static void test_teams_and_declared_reductions_are_kept(void)
{
    CU_ASSERT(agrees("teams.c", "omp", "", 1));
}

static void test_awkward_cpp_gives_valid_output(void)
{
    CU_ASSERT(agrees("awkward.cpp", "image", "", 0));
    CU_ASSERT(agrees("awkward.cpp", "image:stage=fragment", "", 0));
}

static void test_a_cache_that_cannot_be_written_is_named(void)
{
    REQUIRE(agrees("calls.c", "omp", "", 0));
    g_autoptr(Outcome) outcome =
        run_program("env POCL_CACHE_DIR=@plain/cache OCL_ICD_VENDORS=pocl.icd @translated");

    CU_ASSERT(outcome_succeeded(outcome));
    ASSERT_CONTAINS(outcome->err, "it needs a cache folder that it can write");
}

static void test_a_few_iterations_are_never_a_launch(void)
{
    scratch_write("few.c", "void few(const float a[4], float sum[1])\n"
                           "{\nfor (int i = 0; i < 4; i++) sum[0] += a[i];\n}\n");
    g_autoptr(Run) run = breakeven("check @few.c --variant " OFFLOADED);

    CU_ASSERT(run_cell(run, OFFLOADED)->status == STATUS_OK &&
              run_cell(run, OFFLOADED)->counters[COUNTER_LAUNCHES] == 0);
}

static void test_a_brief_nest_is_not_launched_without_end(void)
{
    scratch_write("brief.c",
                  "void brief(int n, unsigned a[n])\n{\nint left = 50000;\n"
                  "while (left-- > 0) for (int i = 0; i < n; i++) a[i] += left ^ i;\n}\n");
    g_autoptr(Run) run = breakeven("check @brief.c --size 100 --variant " OFFLOADED);

    CU_ASSERT(run_cell(run, OFFLOADED)->status == STATUS_OK &&
              run_cell(run, OFFLOADED)->counters[COUNTER_LAUNCHES] == 1000);
}

/* The limit is ten times what it takes, and a small part of what its square would. */
static void test_a_long_function_is_translated(void)
{
    g_autoptr(GString) source = g_string_new("void f(int n, float a[n], float b[n])\n{\n");

    for (int i = 0; i < 1500; i++) {
        g_string_append_printf(source, "for (int i = 0; i < n; i++) a[i] += b[i] * %d;\n", i);
    }
    scratch_write("long.c", g_string_append(source, "}\n")->str);
    g_autoptr(Outcome) outcome = run_program(
        "prlimit --cpu=40 build/bin/breakeven translate --strict --variant poly @long.c -o @out.c");

    CU_ASSERT(outcome_succeeded(outcome));
}

SUITE(faithful, TEST(test_footprints_reach_through_calls),
      TEST(test_declared_extents_bound_nothing), TEST(test_bytes_that_a_loop_skips_are_left_alone),
      TEST(test_results_reach_whoever_can_see_them), TEST(test_rows_are_found_wherever_they_lie),
      TEST(test_an_error_path_does_what_it_does_in_the_plain_build),
      TEST(test_threads_keep_their_numbers_and_their_own_variables), TEST(test_cpp_is_offloaded),
      TEST(test_the_process_stays_the_users),
      TEST(test_reals_are_rounded_as_the_users_build_rounds_them),
      TEST(test_the_compilers_flags_may_allow_more),
      TEST(test_shaders_compute_as_c_does_over_each_whole_domain),
      TEST(test_kernels_for_a_gpu_keep_whole_results_exact),
      TEST(test_pointers_that_a_time_loop_moves_end_where_they_should),
      TEST(test_a_pipeline_does_without_only_the_arrays_that_nothing_reads_later),
      TEST(test_walking_pointers_end_where_they_should),
      TEST(test_teams_and_declared_reductions_are_kept), TEST(test_awkward_cpp_gives_valid_output),
      TEST(test_a_cache_that_cannot_be_written_is_named),
      TEST(test_a_few_iterations_are_never_a_launch),
      TEST(test_a_brief_nest_is_not_launched_without_end),
      TEST(test_a_long_function_is_translated));
