/* A whole program through `poly`: what it prints, what it compiles, and what its cache survives. */
#include "tests/support.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

/* Builds the fixture as it is, and translated by `variant`. The compiler `counted` keeps a log. */
static bool build(const char *variant)
{
    g_chmod(scratch_write("counted",
                          "#!/bin/sh\necho >>\"$(dirname \"$0\")/compilations\"\nexec cc \"$@\"\n"),
            0700);
    scratch_write("whole.sh", "export PKG_CONFIG_PATH=\"$PWD/build/lib/pkgconfig\"\n"
                              "cc tests/poly/fixtures/whole.c -lm -o \"$1/before\" &&\n"
                              "build/bin/breakeven translate --variant \"$2\" "
                              "tests/poly/fixtures/whole.c -o \"$1/out.c\" &&\n"
                              "cd \"$1\" && rm -rf cache && : >compilations &&\n"
                              "eval \"cc -O1 -Wall -Wextra -Werror out.c -lm -o after $(pkg-config "
                              "--cflags --libs breakeven-poly)\"\n");
    g_autoptr(Outcome) built = run_program("sh @whole.sh @. %s", variant);

    return outcome_succeeded(built) || text_matches(built->err, "", true);
}

static size_t count_compilations(void)
{
    g_autofree char *log = read_text(scratch_path("compilations"));

    return strlen(log);
}

/* Returns what the translated program says on stderr, or NULL unless it prints what the other does.
 */
static char *run_both(const char *settings, const char *what)
{
    g_autoptr(Outcome) before = run_program("@before %s", what);
    g_autoptr(Outcome) after = run_program(
        "env OMP_NUM_THREADS=2 BREAKEVEN_CACHE_DIR=@cache BREAKEVEN_CC=@counted %s @after %s",
        settings, what);

    return outcome_succeeded(after) && g_str_has_prefix(before->out, "1\n") &&
                   text_matches(after->out, before->out, true)
               ? g_strdup(after->err)
               : NULL;
}

static bool agrees(const char *settings, const char *what, const char *complaint)
{
    g_autofree char *said = run_both(settings, what);

    return text_matches(said, complaint, *complaint == '\0');
}

static void test_a_hit_loads_neither_the_optimiser_nor_a_driver(void)
{
    REQUIRE(build("poly"));
    CU_ASSERT(agrees("", "loaded", "core 1, driver 0\n"));
    CU_ASSERT(agrees("", "loaded", "core 0, driver 0\n"));
    CU_ASSERT_EQUAL(count_compilations(), 1);

    /* The key covers the threads and the compiler. */
    CU_ASSERT(agrees("OMP_NUM_THREADS=3", "loaded", "core 1"));
    g_utime(scratch_path("counted"), NULL);
    CU_ASSERT(agrees("", "loaded", "core 1"));
}

static void test_changing_sizes_get_a_parametric_version(void)
{
    static const char *const variants[] = { "poly:trace=yes", "poly:trace=yes:target=opencl" };

    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        REQUIRE(build(variants[i]));
        g_autofree char *said = run_both("", "sizes");

        ASSERT_CONTAINS(said, "a version for any sizes");
        ASSERT_CONTAINS(said,
                        "runs on the host: at these sizes, two subscripts may name one element");
        CU_ASSERT(count_compilations() >= 4 && count_compilations() <= 6);
    }
}

static void test_overlap_rounding_threads_and_fork(void)
{
    REQUIRE(build("poly:target=cpu"));
    CU_ASSERT(agrees("", "overlap", "overlap, and one is written"));
    CU_ASSERT(agrees("", "rounding", "do not round as this one does"));
    CU_ASSERT(agrees("", "threads", "threads cannot be used after fork()"));
    CU_ASSERT_EQUAL(count_compilations(), 1);
}

static void test_a_nest_inside_the_users_threads_does_not_wait_for_their_function(void)
{
    scratch_write("inside.c", "#include <stdio.h>\nvoid inside(int n, int m, int a[n][m])\n{\n"
                              "for (int i = 0; i < n; i++) a[i][0]++;\n"
                              "#pragma omp parallel for\nfor (int i = 0; i < n; i++) {\n"
                              "if (n > m) puts(\"no nest holds this\");\n"
                              "for (int j = 1; j < m; j++) a[i][j] += a[i][0];\n}\n}\n");
    g_autoptr(Run) run = breakeven("check @inside.c --size 3 --timeout 30 "
                                   "--variant poly:target=opencl");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) &&
              run_cell(run, "poly:target=opencl")->counters[COUNTER_LAUNCHES] > 1);
}

static void test_a_missing_or_broken_compiler_is_named(void)
{
    REQUIRE(build("poly"));
    CU_ASSERT(
        agrees("BREAKEVEN_CC=no-such-cc", "", "there is no C compiler 'no-such-cc'; install one"));
    CU_ASSERT(agrees("BREAKEVEN_CC=false", "", "false' did not compile it"));
    CU_ASSERT(agrees("TMPDIR=@nowhere", "", "runs on the host: "));
    CU_ASSERT(agrees("", "", ""));
}

static void test_a_bad_cache_costs_only_time(void)
{
    static const char *const harms[] = {
        "for f in *; do truncate -s 900 $f; done",
        "for f in *; do printf damage | dd of=$f bs=1 seek=4200 conv=notrunc; done",
        "set -- *; mv $1 kept; mv $2 $1; mv kept $2",
    };

    REQUIRE(build("poly"));
    CU_ASSERT(agrees("", "", "") && agrees("OMP_NUM_THREADS=3", "", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        scratch_write("harm.sh", harms[i]);
        g_autoptr(Outcome) harmed = run_program("env -C @cache/programs sh @harm.sh");

        CU_ASSERT(outcome_succeeded(harmed));
        CU_ASSERT(agrees("", "", "") && agrees("OMP_NUM_THREADS=3", "", ""));
        CU_ASSERT_EQUAL(count_compilations(), 2 * i + 4);
    }
    CU_ASSERT(agrees("BREAKEVEN_CACHE_DIR=@before/under-a-file", "", ""));
}

static void test_the_cache_is_shared_and_limited(void)
{
    REQUIRE(build("poly"));
    scratch_write(
        "crowd.sh",
        "cd \"$1\"; for i in 1 2 3 4; do BREAKEVEN_CACHE_DIR=cache ./after >crowd$i & done; wait\n"
        "for i in 1 2 3 4; do ./before | cmp - crowd$i || exit; done; ls cache/programs | wc -l\n");
    g_autoptr(Outcome) crowd = run_program("sh @crowd.sh @.");

    ASSERT_TEXT(crowd->out, "1\n");
    CU_ASSERT(agrees("BREAKEVEN_CACHE_LIMIT=1K OMP_NUM_THREADS=5", "", ""));
    g_autoptr(Outcome) left = run_program("ls @cache/programs");

    ASSERT_TEXT(left->out, "");
}

/* The loop adds to its array, so a run on the user's own would show. */
static void test_tuning_works_on_copies_and_is_kept(void)
{
    REQUIRE(build("poly:tune=yes:trace=yes"));
    CU_ASSERT(agrees("", "", "Candidate 4 took"));
    size_t count = count_compilations();

    CU_ASSERT(count >= 2 && count <= 6);
    CU_ASSERT(agrees("", "loaded", "core 0"));
    CU_ASSERT_EQUAL(count_compilations(), count);
}

SUITE(poly_programs, TEST(test_a_hit_loads_neither_the_optimiser_nor_a_driver),
      TEST(test_changing_sizes_get_a_parametric_version),
      TEST(test_overlap_rounding_threads_and_fork),
      TEST(test_a_nest_inside_the_users_threads_does_not_wait_for_their_function),
      TEST(test_a_missing_or_broken_compiler_is_named), TEST(test_a_bad_cache_costs_only_time),
      TEST(test_the_cache_is_shared_and_limited), TEST(test_tuning_works_on_copies_and_is_kept));
