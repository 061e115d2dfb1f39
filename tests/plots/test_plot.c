/* The figure of normalised times. */
#include "tests/support.h"

static void copy_results(const char *name, const char *variant)
{
    g_autofree char *text = read_text("tests/results/format-1/results.jsonl");
    g_autoptr(GString) renamed = g_string_new(text);

    g_string_replace(renamed, "mine", variant, 0);
    g_string_replace(renamed, "alpha", "100%d_a", 0);
    scratch_write(name, renamed->str);
}

static void test_bars_are_times_over_serial(void)
{
    copy_results("plot/results.jsonl", "mine");
    g_autoptr(Run) run = breakeven("plot @plot");
    g_autofree char *data = read_text(scratch_path("plot/normalised.dat"));
    g_autofree char *picture = read_text(scratch_path("plot/normalised.svg"));

    CU_ASSERT_EQUAL(run->status, 0);
    ASSERT_CONTAINS(data, " 0.125 0.1125 0.15 \"100%d_a\"");
    ASSERT_CONTAINS(data, " 2 1.8 2.4 \"beta\"");
    ASSERT_CONTAINS(picture, ">wrong<");
    ASSERT_CONTAINS(picture, "device: Some GPU (gpu), memory: copy");
}

static void test_names_stay_text(void)
{
    copy_results("names/results.jsonl", "`touch ran`@x_1 <\\\"'\xc3\xa9");
    g_autoptr(Run) run = breakeven("plot @names");
    g_autofree char *picture = read_text(scratch_path("names/normalised.svg"));

    ASSERT_CONTAINS(picture, "`touch ran`@x_1 &lt;\"'\xc3\xa9");
    ASSERT_CONTAINS(picture, ">100%d_a<");
    CU_ASSERT_FALSE(g_file_test(scratch_path("names/ran"), G_FILE_TEST_EXISTS));
}

static void test_every_format_is_drawn(void)
{
    copy_results("formats/results.jsonl", "mine");
    g_autoptr(Run) pdf = breakeven("plot @formats --format pdf");
    g_autoptr(Run) png = breakeven("plot @formats --format png --baseline threads");
    g_autofree char *document = read_text(scratch_path("formats/normalised.pdf"));
    g_autofree char *image = read_text(scratch_path("formats/normalised.png"));

    CU_ASSERT(pdf->status == 0 && g_str_has_prefix(document, "%PDF"));
    CU_ASSERT(png->status == 0 && g_str_has_prefix(image, "\x89PNG"));
}

static void test_what_is_missing_is_named(void)
{
    copy_results("bare/results.jsonl", "mine");
    g_autoptr(Run) no_gnuplot = breakeven("PATH=/nonexistent plot @bare");
    g_autoptr(Run) no_baseline = breakeven("plot @bare --baseline polly");
    g_autoptr(Run) no_results = breakeven("plot @nowhere");

    ASSERT_CONTAINS(no_gnuplot->outcome->err, "install the package gnuplot-nox");
    CU_ASSERT(g_file_test(scratch_path("bare/normalised.gp"), G_FILE_TEST_EXISTS));
    ASSERT_CONTAINS(no_baseline->outcome->err, "the baseline 'polly' has no timing");
    CU_ASSERT(no_baseline->status == 2 && no_results->status == 2);
}

SUITE(plot, TEST(test_bars_are_times_over_serial), TEST(test_names_stay_text),
      TEST(test_every_format_is_drawn), TEST(test_what_is_missing_is_named));
