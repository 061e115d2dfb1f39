/* What a run calls, in what order, and what it records. No test here depends on a speed. */
#include "results/stats/stats.h"
#include "tests/support.h"

#include <math.h>
#include <string.h>

#define SCALE "tests/harness/fixtures/scale.c"

/* Each call logs its variant's letter, or 'R' in the reference. A first call starts a new line. */
static const char logger[] = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                             "void logger(int n, const int in[n], int out[n]) {\n"
                             "    static int calls;\n"
                             "    FILE *log = fopen(getenv(\"LOG\"), \"a\");\n"
                             "    fprintf(log, \"%s%s\", calls++ ? \"\" : \"\\n\", getenv(\"WHO\") "
                             "? getenv(\"WHO\") : \"R\");\n"
                             "    fclose(log);\n"
                             "    usleep(atoi(getenv(\"PAUSE\")));\n"
                             "    for (int i = 0; i < n; i++) out[i] += in[i];\n"
                             "}";

static Run *run_logged(const char *log, int pause_us, const char *flags)
{
    scratch_write("logger.c", logger);
    scratch_write("who.ini",
                  "[variant]\nname = who\nbuild = {cc} -shared -fPIC {source} -o {output}\n"
                  "[options]\nis = x\n[environment]\nWHO = {is}\n");
    return breakeven("LOG=@%s PAUSE=%d run @logger.c --size 10 --range in=0:99 --range out=0:99 "
                     "--variant @who.ini:is=[a,b,c] %s",
                     log, pause_us, flags);
}

static void test_variants_take_turns_after_one_reference(void)
{
    g_autoptr(Run) run = run_logged("turns", 200, "--processes 4 --warmup 1 --rounds 2");
    g_autoptr(Run) again = run_logged("again", 200, "--processes 4 --warmup 1 --rounds 2");
    g_autoptr(Run) other = run_logged("other", 200, "--processes 4 --warmup 1 --rounds 2 --seed 2");
    g_autofree char *log = read_text(scratch_path("turns"));
    g_autofree char *same_seed = read_text(scratch_path("again"));
    g_autofree char *other_seed = read_text(scratch_path("other"));

    CU_ASSERT(run_all_are(run, STATUS_OK, 3));
    /* The reference runs on both standing sets, and to see that `in` matters. Then come four
     * passes, each with a fresh set and three different processes of four calls. */
    CU_ASSERT(g_regex_match_simple(
        "^\nRR\nR(\nR\n(.)\\2{3}\n(?!\\2)(.)\\3{3}\n(?!\\2|\\3)(.)\\4{3}){4}$", log, 0, 0));
    ASSERT_TEXT(same_seed, log);
    CU_ASSERT_STRING_NOT_EQUAL(other_seed, log);
}

static void test_a_tight_budget_leaves_one_timed_call(void)
{
    g_autoptr(Run) run = run_logged("tight", 20000, "--budget 0.01");
    g_autofree char *log = read_text(scratch_path("tight"));
    const Result *cell = run_cell(run, "who:is=a");

    CU_ASSERT(g_regex_match_simple("^\nRR\nR\nR(\n..){3}$", log, 0, 0));
    CU_ASSERT(cell->over_budget && cell->processes == 1 && cell->warmup == 0 && cell->rounds == 1);
    CU_ASSERT(cell->median_ns >= 2e7 && isnan(cell->ci_low_ns));
    ASSERT_CONTAINS(run->outcome->out, "cut to fit --budget");
}

static double median_of(const json_t *list)
{
    double values[10];

    for (size_t i = 0; i < json_array_size(list) && i < G_N_ELEMENTS(values); i++) {
        values[i] = json_number_value(json_array_get(list, i));
    }
    return json_array_size(list) == G_N_ELEMENTS(values)
               ? stats_median(values, G_N_ELEMENTS(values))
               : NAN;
}

static void test_a_record_sums_up_its_processes(void)
{
    g_autofree char *text = read_text(SCALE);
    scratch_write("my files/scale.c", text);
    g_autoptr(Run) run =
        breakeven("run '@my files/scale.c' --variant serial,threads,omp --size 1000 --budget 1000");
    const Result *omp = run_cell(run, "omp");
    double medians[6];

    REQUIRE(run->status == 0 && run_all_are(run, STATUS_OK, 3) &&
            json_array_size(omp->samples_ns) == 6);
    for (size_t i = 0; i < G_N_ELEMENTS(medians); i++) {
        medians[i] = median_of(json_array_get(omp->samples_ns, i));
    }
    CU_ASSERT_DOUBLE_EQUAL(omp->median_ns, stats_median(medians, 6), 0.01);
    CU_ASSERT_DOUBLE_EQUAL(omp->ci_high_ns, stats_median_interval(medians, 6).high, 0.01);
    CU_ASSERT(omp->first_ns > 0 && omp->translate_ns > 0 && omp->compared == 1000 && !omp->cold);
    CU_ASSERT(omp->counters[COUNTER_BUILDS] == 0 && omp->counters[COUNTER_DOWNLOAD_BYTES] == 4000);
    ASSERT_TEXT(omp->target, "opencl");
    ASSERT_TEXT(run_cell(run, "threads")->target, "cpu");
    CU_ASSERT(run_cell(run, "serial")->counters[COUNTER_LAUNCHES] == 0);

    const json_t *line = json_array_get(run->results->runs, 0);
    CU_ASSERT(json_integer_value(json_object_get(line, "format")) == 1);
    ASSERT_CONTAINS(json_text_at(line, "command"), "--variant serial,threads,omp");
    ASSERT_CONTAINS(run->outcome->out, omp->device);
    CU_ASSERT_PTR_NULL(strpbrk(run->outcome->err, "\r\033"));
}

static void test_short_calls_are_batched(void)
{
    g_autoptr(Run) run =
        breakeven("run " SCALE " --variant serial --size 1 --processes 1 --warmup 50");

    CU_ASSERT(run_cell(run, "serial")->batch > 1);
}

static void test_a_check_that_proves_little_says_so(void)
{
    scratch_write("fixed.c",
                  "void fixed(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] = i; }");
    scratch_write("idle.c", "void idle(int n, int a[n]) {}");
    scratch_write("nans.c", "void nans(int n, float a[n]) { a[0] = a[1] / 0.0f; }");
    g_autoptr(Run) run =
        breakeven("check @fixed.c @idle.c @nans.c " SCALE " --size 9 --variant serial");

    ASSERT_CONTAINS(run->outcome->err, "fixed n=9: weak check: 'a' does not depend on the inputs");
    ASSERT_CONTAINS(run->outcome->err,
                    "idle n=9: weak check: the reference's output equals its input");
    ASSERT_CONTAINS(run->outcome->err,
                    "nans n=9: weak check: the reference leaves NaN or infinity in 'a'");
    CU_ASSERT_PTR_NULL(strstr(run->outcome->err, "warning: scale"));
}

SUITE(measuring, TEST(test_variants_take_turns_after_one_reference),
      TEST(test_a_tight_budget_leaves_one_timed_call), TEST(test_a_record_sums_up_its_processes),
      TEST(test_short_calls_are_batched), TEST(test_a_check_that_proves_little_says_so));
