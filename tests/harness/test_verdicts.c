/* Wrong variants that are hard to catch, right ones that are hard to pass, and weak checks. */
#include "tests/support.h"

#include <math.h>
#include <string.h>

#define FIXTURES "tests/harness/fixtures/"
#define OTHER " --variant " FIXTURES "other.ini"
#define MIXED "inputs of both signs"

static void test_impostors_are_wrong(void)
{
    static const char *const cases[][2] = {
        { "spike", "out[0] is " },
        { "decay", "out[501] is 0, " },
        { "difference --range a=1000:1001 --range b=1000:1001", "in call 1" },
        { "norm", MIXED },
        { "quarter", MIXED },
        { "sign", MIXED },
        { "clamp", MIXED },
        { "dead_zone", MIXED },
        { "through_float", MIXED },
        { "pool", MIXED },
        { "beside_log", MIXED },
        { "beside_index", MIXED },
        { "on_threshold", " is 1, expected 0, in call 1" },
        { "narrow_sum", "the return value is " },
        { "first_ever --range in=-1:1", "out[333] is " },
        { "by_ends", "had not seen before" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        /* Some of them leave files beside what was built. */
        g_autoptr(Run) run = breakeven("BREAKEVEN_CACHE_DIR=@cache check " FIXTURES
                                       "impostors.c --size 1000 --entry %s" OTHER,
                                       cases[i][0]);

        CU_ASSERT(run_all_are(run, STATUS_WRONG, 1) && run_cell(run, "other")->max_error > 0);
        ASSERT_CONTAINS(run_cell(run, "other")->reason, cases[i][1]);
    }
}

static void test_replayed_answers_gain_no_time(void)
{
    g_autoptr(Run) run = breakeven("BREAKEVEN_CACHE_DIR=@cache run " FIXTURES "impostors.c --entry "
                                   "on_disk --size 500 --processes 2 --strict" OTHER ",serial");
    const Result *cell = run_cell(run, "other");

    CU_ASSERT(run->status == 1 && cell->weak && !run_cell(run, "serial")->weak);
    ASSERT_CONTAINS(cell->reason, "as if it replayed");
    CU_ASSERT(cell->processes == 2 && json_array_size(json_array_get(cell->samples_ns, 0)) == 1);
}

static void test_every_process_times_data_of_its_own(void)
{
    scratch_write("log.c", "#include <stdio.h>\n#include <stdlib.h>\n"
                           "double log_sum(int n, const double a[n]) {\n"
                           "    double sum = 0;\n"
                           "    for (int i = 0; i < n; i++) sum += a[i];\n"
                           "#ifdef OTHER\n"
                           "    FILE *f = fopen(getenv(\"SUMS\"), \"a\");\n"
                           "    fprintf(f, \"%a\\n\", sum);\n"
                           "    fclose(f);\n"
                           "#endif\n"
                           "    return sum;\n}");
    g_autoptr(Run) run =
        breakeven("SUMS=@sums run @log.c --size 200000 --range a=1:2 --processes 4 "
                  "--warmup 1 --rounds 1" OTHER);
    g_autofree char *text = read_text(scratch_path("sums"));
    g_auto(GStrv) sums = g_strsplit(g_strchomp(text), "\n", -1);

    REQUIRE(run->status == 0 && g_strv_length(sums) == 4 * 3);
    for (int timed = 2; timed < 4 * 3; timed += 3) {
        for (int earlier = 0; earlier < timed; earlier++) {
            CU_ASSERT_STRING_NOT_EQUAL(sums[timed], sums[earlier]);
        }
    }
}

static void test_honest_rounding_passes(void)
{
    static const char *const cases[] = {
        "rows --size 5000 --range a=-1:1",
        "rows --size 5000",
        "alternating --size 20000",
        "residue --size 1000",
        "gradient --size 20000",
        "ramp --size 20000",
        "eliminate --size 60",
        "to_bytes --size 1000",
        "halvings --size 1000",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run =
            breakeven("check " FIXTURES "honest.c --entry %s --strict" OTHER, cases[i]);

        CU_ASSERT(run_all_are(run, STATUS_OK, 1));
        ASSERT_TEXT(run->status == 0 ? cases[i] : run_cell(run, "other")->reason, cases[i]);
    }
}

static void test_an_ill_conditioned_problem_is_named_and_nobody_blamed(void)
{
    static const char *const cases[] = {
        "logistic --size 2000", "escape --size 4000 --range across=-0.8:-0.7 --range up=0.1:0.2"
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("check " FIXTURES "honest.c --entry %s" OTHER, cases[i]);

        CU_ASSERT(run->status == 0 && run_cell(run, "other")->weak);
        ASSERT_CONTAINS(run_cell(run, "other")->reason, "ill-conditioned");
        ASSERT_CONTAINS(run_cell(run, "other")->reason, "--init");
    }
}

static void test_a_tolerance_is_the_relative_error_allowed(void)
{
    static const struct {
        const char *tolerance;
        Status status;
    } cases[] = { { "1.1e-2", STATUS_OK }, { "0.9e-2", STATUS_WRONG }, { "0", STATUS_WRONG } };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("check " FIXTURES
                                       "impostors.c --entry spike --size 1000 --tolerance %s" OTHER,
                                       cases[i].tolerance);

        CU_ASSERT(run_all_are(run, cases[i].status, 1));
        CU_ASSERT(fabs(run_cell(run, "other")->max_error - 0.01) < 1e-4);
    }
}

static void test_weak_checks_say_why(void)
{
    static const char *const cases[][2] = {
        { "if (a[i] > 1e9) b[i] = 0", "does nothing would pass" },
        { "b[i] = a[i] < 1e9 ? a[i] : 0", "only copies would pass" },
        { "b[i] = i, c[i] = 2 * a[i]", "'b' does not depend on the inputs" },
        { "b[i] = 2 * c[i] + (a[i] > 1e9)", "do not depend on the values in 'a'" },
        { "b[i] = sqrtf(0.6F - a[i])", "NaN or infinity in 'b'" },
        { "b[i] = 2 * c[i]", NULL }, /* 'a' is never read, and 'return 0' is no answer */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strdup_printf(
            "#include <math.h>\nint f(int n, const float a[n], float b[n], float c[n]) {\n"
            "    for (int i = 0; i < n; i++) %s;\n    return 0;\n}",
            cases[i][0]);
        scratch_write("f.c", source);
        g_autoptr(Run) run = breakeven("check @f.c --size 100 --variant serial --strict");
        const Result *cell = run_cell(run, "serial");
        bool is_weak = cases[i][1] != NULL;

        CU_ASSERT(cell->status == STATUS_OK && cell->weak == is_weak && run->status == is_weak);
        ASSERT_CONTAINS(run->outcome->out, is_weak ? "ok (weak)" : " ok ");
        if (is_weak) {
            ASSERT_CONTAINS(json_string_value(json_array_get(cell->warnings, 0)), cases[i][1]);
        }
    }
}

static void test_a_weak_check_passes_no_gate_and_shows_in_the_report(void)
{
    scratch_write("copy.c",
                  "void copy(int n, const int a[n], int b[n]) { while (n-- > 0) b[n] = a[n]; }");
    scratch_write("waivers", "copy it is meant to copy\n");
    g_autoptr(Run) gate = breakeven("gate @copy.c --size 1000 --variant serial --margin 900 "
                                    "--undecided pass --out @weak");
    g_autoptr(Run) waived = breakeven("gate @copy.c --size 1000 --variant serial --margin 900 "
                                      "--accept @waivers --out @waived");
    g_autoptr(Run) report = breakeven("report @weak");
    g_autofree char *page = read_text(scratch_path("weak/report.html"));

    CU_ASSERT(gate->status == 2 && waived->status == 0 && report->status == 0);
    ASSERT_CONTAINS(gate->outcome->out, "a wrong candidate could have passed the check");
    ASSERT_CONTAINS(page, "only copies would pass");
}

SUITE(verdicts, TEST(test_impostors_are_wrong), TEST(test_replayed_answers_gain_no_time),
      TEST(test_every_process_times_data_of_its_own), TEST(test_honest_rounding_passes),
      TEST(test_an_ill_conditioned_problem_is_named_and_nobody_blamed),
      TEST(test_a_tolerance_is_the_relative_error_allowed), TEST(test_weak_checks_say_why),
      TEST(test_a_weak_check_passes_no_gate_and_shows_in_the_report));
