/* `compare`, of two folders and of two variants. */
#include "tests/sample.h"
#include "tests/support.h"

static bool has_row(const Run *run, const char *pattern)
{
    return g_regex_match_simple(pattern, run->outcome->out, G_REGEX_MULTILINE, 0) ||
           text_matches(run->outcome->out, pattern, false);
}

static void test_folders_are_matched_cell_by_cell(void)
{
    sample_write("before", sample_run("one", 2));
    sample_write_cell("before", sample_cell("same", "omp", 10, 1000));
    sample_write_cell("before", sample_cell("slowed", "omp", 10, 1000));
    sample_write_cell("before", sample_cell("broken", "omp", 10, 1000));
    sample_write_cell("before", sample_cell("resized", "omp", 10, 1000));
    sample_write("after", sample_run("two", 2));
    sample_write_cell("after", sample_cell("same", "omp", 10, 1010));
    sample_write_cell("after", sample_cell("same", "poly", 10, 500));
    sample_write_cell("after", sample_cell("slowed", "omp", 10, 4000));
    sample_write_cell("after", sample_fail(sample_cell("broken", "omp", 10, 1), STATUS_CRASH));
    sample_write_cell("after", sample_cell("resized", "omp", 20, 1000));
    g_autoptr(Run) run = breakeven("compare @before @after");
    g_autoptr(Run) itself = breakeven("compare @before @before");

    CU_ASSERT(has_row(run, "^same +n=10 +omp .* 1.01x +0.985x .. 1.04x +level$"));
    CU_ASSERT(has_row(run, "^slowed .* 4.00x +3.90x .. 4.10x +slower$"));
    CU_ASSERT(has_row(
        run, "^B takes 2.01x the time of A \\(geometric mean of 2\\): faster in 0, slower in 1$"));
    CU_ASSERT(has_row(run, "^same +n=10 +poly +- +ok +appeared$"));
    CU_ASSERT(has_row(run, "^broken .* ok +crash +no longer works$"));
    CU_ASSERT(has_row(run, "^resized +n=10 .* vanished$"));
    ASSERT_CONTAINS(run->outcome->err, "the machines differ: A has 'machine: one");
    ASSERT_CONTAINS(run->outcome->err, "the sizes differ: only B has 'resized' at n=20");
    ASSERT_TEXT(itself->outcome->err, "");
}

static void test_two_variants_are_compared_within_one_machine(void)
{
    sample_write("mixed", sample_run("one", 2));
    sample_write_cell("mixed", sample_cell("here", "serial", 10, 1000));
    sample_write_cell("mixed", sample_cell("here", "omp", 10, 250));
    sample_write_cell("mixed", sample_cell("apart", "serial", 10, 1000));
    sample_write("mixed", sample_run("two", 2));
    sample_write_cell("mixed", sample_cell("apart", "omp", 10, 1));
    g_autoptr(Run) run = breakeven("compare @mixed serial omp");
    g_autoptr(Run) flagged = breakeven("compare @mixed --variant serial,omp");
    g_autoptr(Run) lonely = breakeven("compare @mixed");

    CU_ASSERT(has_row(run, "^here .* 0.250x .* faster$"));
    CU_ASSERT(has_row(run, "geometric mean of 1\\)"));
    ASSERT_TEXT(flagged->outcome->out, run->outcome->out);
    CU_ASSERT_EQUAL(lonely->status, 2);
}

static void test_generated_code_stands_side_by_side(void)
{
    g_autoptr(Run) run = breakeven(
        "check heat --set n=20,steps=4 --size mini --variant serial,omp,omp:transfers=naive");
    g_autoptr(Run) code = breakeven("compare '%s' omp omp:transfers=naive --code", run->out);
    g_autoptr(Run) plain = breakeven("compare '%s' serial omp --code", run->out);
    g_autoptr(Run) report = breakeven("PATH=/nonexistent report '%s' -o @beside.html", run->out);
    g_autofree char *page = read_text(scratch_path("beside.html"));

    CU_ASSERT(has_row(code, "^omp: 1 launch, 4.36 KiB up, 1.40 KiB down +\\| "
                            "omp:transfers=naive: 8 launches, 31.2 KiB up"));
    CU_ASSERT(
        has_row(code, "^#include <breakeven-steps.h> {50} \\| #include <breakeven-steps.h>$"));
    CU_ASSERT(has_row(plain, "^\\(it generates no code\\) +\\| --- breakeven-omp.c$"));
    ASSERT_CONTAINS(page, "heat, omp beside omp:transfers=naive");
    ASSERT_CONTAINS(page, "omp:transfers=naive: 8 launches, 31.2 KiB up");
}

SUITE(comparison, TEST(test_generated_code_stands_side_by_side),
      TEST(test_folders_are_matched_cell_by_cell),
      TEST(test_two_variants_are_compared_within_one_machine));
