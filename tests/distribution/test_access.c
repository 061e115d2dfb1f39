/* Access descriptions, annotations, and the placement that follows from them. */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/distribution/fixtures/"

static void test_the_papers_programs_are_described(void)
{
    static const char *const names[] = { "dot",  "average",   "vector-sum",  "ripple",
                                         "heat", "histogram", "convolution", "strided" };
    g_autoptr(GString) tables = g_string_new(NULL);
    g_autoptr(GRegex) table =
        g_regex_new("^.*\\b(Pattern|linear|complex|arbitrary)  .*\n", G_REGEX_MULTILINE, 0, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Run) run = breakeven("explain workloads/%1$s/%1$s.c", names[i]);
        g_autoptr(GMatchInfo) match = NULL;

        g_string_append_printf(tables, "%s\n", names[i]);
        for (g_regex_match(table, run->outcome->out, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *line = g_match_info_fetch(match, 0);

            g_string_append(tables, line);
        }
    }
    CU_ASSERT(matches_golden(tables->str, FIXTURES "described.txt"));
}

static void test_ranges_let_a_sparse_product_be_streamed(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "sparse.c --size 20000 --device-memory 128K "
                                   "--variant omp,omp:target=split:balance=0.5,cil");

    CU_ASSERT(run_is_offloaded(run));
}

static void test_check_catches_a_false_annotation(void)
{
    g_autoptr(Run) run = breakeven("check " FIXTURES "sparse.c --size 100 -DMORE=1 --variant omp");

    CU_ASSERT_EQUAL(run->status, 1);
    ASSERT_CONTAINS(run_cell(run, "omp")->reason, "sparse.c:11: error: this annotation is false");
}

static void test_a_bad_annotation_is_an_error_at_its_line(void)
{
    static const char *const cases[][2] = {
        { "", "starts with the name of an array" },
        { "a pattern=wavy", "unknown pattern 'wavy'" },
        { "a stride=0", "stride takes numbers from 1" },
        { "a range=i", "FIRST:END" },
        { "c pattern=linear", "'c' is not an array that the loop uses" },
        { "b access=read-only", "contradicts the code" },
        { "a stride=3", "contradicts the code" },
        { "a range=i:i + 1", "uses an element outside it" },
        { "a range=q:i", "'q' is not" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("void bad(int n, const int a[n + 1], int b[n])\r\n{\r\n"
                            "#pragma breakeven access %s\r\n#pragma omp parallel for\r\n"
                            "for (int i = 0; i < n; i++) b[i] = a[i + 1];\r\n}\r\n",
                            cases[i][0]);

        scratch_write("bad.c", text);
        g_autoptr(Run) run = breakeven("translate --variant omp @bad.c -o @out.c");

        CU_ASSERT_NOT_EQUAL(run->status, 0);
        ASSERT_CONTAINS(run->outcome->err, "bad.c:3:");
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
}

static void test_each_placement_is_right_and_free_of_races(void)
{
    g_autoptr(Run) run = breakeven("check convolution --size 19 --sanitize --variant "
                                   "omp:shape=gpu:placement=[host,constant,local,image]");

    CU_ASSERT(run_is_offloaded(run));
    for (guint i = 0; i < run->results->cells->len; i++) {
        ASSERT_TEXT(((const Result *)run->results->cells->pdata[i])->reason, "");
    }
}

static void test_a_placement_that_does_not_fit_falls_back_and_says_so(void)
{
    g_autoptr(Run) run = breakeven(
        "check vector-sum --size 9000000 --rounds 1 --variant omp:placement=[constant,local]");

    CU_ASSERT(run_is_offloaded(run));
    ASSERT_CONTAINS(run_cell(run, "omp:placement=constant")->reason, "constant memory");
    ASSERT_CONTAINS(run_cell(run, "omp:placement=local")->reason, "no array that can be put in");
}

SUITE(access, TEST(test_the_papers_programs_are_described),
      TEST(test_ranges_let_a_sparse_product_be_streamed),
      TEST(test_check_catches_a_false_annotation),
      TEST(test_a_bad_annotation_is_an_error_at_its_line),
      TEST(test_each_placement_is_right_and_free_of_races),
      TEST(test_a_placement_that_does_not_fit_falls_back_and_says_so));
