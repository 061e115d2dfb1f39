/* Generated programs: a slice for each of our translators, and faults that they have to find. */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/fuzz/fixtures/"
#define CHEAPLY " --cflags=-O0 --out @found "

/* Returns a column of the variant's row, counted from `programs`; or -1. */
static int count_in(const Run *run, const char *variant, int column)
{
    g_autofree char *start = g_strdup_printf("\n%s ", variant);
    const char *row = strstr(run->outcome->out, start);
    char *at = row != NULL ? (char *)row + strlen(start) : NULL;
    gint64 count = -1;

    for (int i = 0; at != NULL && i <= column; i++) {
        count = g_ascii_strtoll(at, &at, 10);
    }
    return (int)count;
}

enum { PROGRAMS, OK, OFFLOADED, WITH_SEVERAL, REFUSED, FAILED };

static void test_our_translators_pass_a_slice(void)
{
    g_autoptr(Run) checked =
        breakeven("fuzz --programs 6 --sanitize --variant omp,cil,poly:target=opencl" CHEAPLY);
    g_autoptr(Run) drawn = breakeven("fuzz --programs 6 --variant image" CHEAPLY);

    CU_ASSERT(checked->status == 0 || text_matches(checked->outcome->out, "", true));
    CU_ASSERT(drawn->status == 0 || text_matches(drawn->outcome->out, "", true));
    CU_ASSERT(count_in(checked, "omp", OFFLOADED) == 6 && count_in(checked, "cil", OFFLOADED) == 6);
    CU_ASSERT(count_in(checked, "poly:target=opencl", OFFLOADED) >= 4);
    CU_ASSERT(count_in(drawn, "image", OFFLOADED) >= 4);
}

static void test_our_translators_pass_some_whole_programs(void)
{
    g_autoptr(Run) checked = breakeven(
        "fuzz --whole --programs 16 --sanitize --variant omp,cil,poly:target=opencl" CHEAPLY);
    g_autoptr(Run) drawn = breakeven("fuzz --whole --programs 6 --variant image" CHEAPLY);

    CU_ASSERT(checked->status == 0 || text_matches(checked->outcome->out, "", true));
    CU_ASSERT(drawn->status == 0 || text_matches(drawn->outcome->out, "", true));
    CU_ASSERT(count_in(checked, "omp", OFFLOADED) >= 4 && count_in(checked, "cil", OFFLOADED) >= 6);
    CU_ASSERT(count_in(checked, "poly:target=opencl", OFFLOADED) >= 4);
    CU_ASSERT(count_in(drawn, "image", OFFLOADED) >= 4);
}

static void test_threads_take_turns_under_the_sanitizer(void)
{
    scratch_write("teams.c",
                  "#include <omp.h>\nvoid teams(int n, int a[2][n]) {\n"
                  "for (int step = 0; step < 200; step++) {\n"
                  "#pragma omp parallel\n{\n"
                  "int from = n * omp_get_thread_num() / omp_get_num_threads();\n"
                  "int to = n * (omp_get_thread_num() + 1) / omp_get_num_threads();\n"
                  "for (int i = from; i < to; i++) a[1][i] ^= a[0][i] + step;\n}\n}\n}\n");
    g_autoptr(Run) run =
        breakeven("check @teams.c --size 512 --threads 2 --variant omp --sanitize");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) && run_is_offloaded(run));
}

/* No function's arrays show this fault: only a second thread does. */
static void test_whole_programs_show_a_store_of_stale_bytes(void)
{
    g_autoptr(Run) run =
        breakeven("fuzz --whole --programs 24 --batch 8 --max-failures 1 --no-shrink "
                  "--sanitize --variant " FIXTURES "planted.ini:fault=hull" CHEAPLY);

    CU_ASSERT_EQUAL(run->status, 1);
    ASSERT_CONTAINS(run->outcome->out, "counts of the second thread that are off");
}

static void test_planted_faults_are_found(void)
{
    g_autoptr(Run) run =
        breakeven("fuzz --programs 32 --batch 4 --max-failures 1 --no-shrink --sanitize "
                  "--variant " FIXTURES "planted.ini:fault=[stale,filled,signed]" CHEAPLY);

    CU_ASSERT_EQUAL(run->status, 1);
    for (const char *const *fault = (const char *const[]){ "stale", "filled", "signed", NULL };
         *fault != NULL; fault++) {
        g_autofree char *label = g_strconcat("planted:fault=", *fault, NULL);
        g_autofree char *line = g_strdup_printf("%s, program \\d+: wrong", label);

        CU_ASSERT_EQUAL(count_in(run, label, FAILED), 1);
        CU_ASSERT(g_regex_match_simple(line, run->outcome->out, G_REGEX_RAW, 0));
    }
}

static void test_a_failure_is_shrunk_and_can_be_repeated(void)
{
    g_autoptr(Run) run =
        breakeven("fuzz --batch 4 --max-failures 1 --variant " FIXTURES "careless.ini" CHEAPLY);
    g_auto(GStrv) parts = g_regex_split_simple("wrong, in (.*)\n(?s:.*)reproduce with: (.*)",
                                               run->outcome->out, G_REGEX_RAW, 0);

    REQUIRE(run->status == 1 && g_strv_length(parts) > 3);
    g_autofree char *path = g_build_filename(parts[1], "fuzzed.c", NULL);
    g_autofree char *source = read_text(path);
    g_auto(GStrv) around =
        g_regex_split_simple("program_0\\(int.*\n(?s)(.*?)\n}", source, G_REGEX_RAW, 0);
    g_autoptr(Outcome) again = run_program("%s --out @again", parts[2]);

    REQUIRE(g_strv_length(around) > 2);
    CU_ASSERT(strlen(around[1]) < 250 || text_matches(around[1], "a few lines", true));
    ASSERT_CONTAINS(around[1], "<=");
    ASSERT_CONTAINS(again->out, "wrong");
}

static void test_refusals_are_counted_and_bad_usage_is_named(void)
{
    scratch_write(
        "picky.ini",
        "[variant]\nname = picky\n"
        "translate = sh -c '! grep -q collapse \"$0\" || { echo no >&2; exit 3; }' {source}\n"
        "build = {cc} -shared -fPIC {source} -o {output} {libs}\n");
    g_autoptr(Run) run = breakeven("fuzz --programs 4 --variant @picky.ini" CHEAPLY);
    g_autoptr(Run) native = breakeven("fuzz --variant opencl");
    g_autoptr(Run) none = breakeven("fuzz --variant omp --programs 0");

    CU_ASSERT(run->status == 0 && count_in(run, "picky", REFUSED) > 0 &&
              count_in(run, "picky", OK) > 0);
    CU_ASSERT(native->status == 2 && none->status == 2);
    ASSERT_CONTAINS(native->outcome->err, "only in C, C# and C++");
    ASSERT_CONTAINS(none->outcome->err, "--programs must be from 1");
}

/* If one were not well defined, a translator could be blamed for it. */
static void test_the_programs_have_no_undefined_behaviour(void)
{
    scratch_write(
        "strict.ini",
        "[variant]\nname = strict\nbuild = {cc} -fopenmp -shared -fPIC {source} -o {output} {libs} "
        "-fsanitize=undefined,float-cast-overflow,bounds-strict "
        "-fsanitize-undefined-trap-on-error\n");
    g_autoptr(Run) run =
        breakeven("fuzz --programs 32 --batch 32 --seed 2 --variant @strict.ini" CHEAPLY);

    CU_ASSERT(count_in(run, "strict", OK) == 32 || text_matches(run->outcome->out, "", true));
}

SUITE(fuzz, TEST(test_our_translators_pass_a_slice),
      TEST(test_our_translators_pass_some_whole_programs),
      TEST(test_threads_take_turns_under_the_sanitizer),
      TEST(test_whole_programs_show_a_store_of_stale_bytes), TEST(test_planted_faults_are_found),
      TEST(test_a_failure_is_shrunk_and_can_be_repeated),
      TEST(test_refusals_are_counted_and_bad_usage_is_named),
      TEST(test_the_programs_have_no_undefined_behaviour));
