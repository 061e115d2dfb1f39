/* The exports, against golden files and against the tools that read them. */
#include "results/export/export.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <string.h>

#define ODD "=1+1,\"a\"|<b>&_%#@$\\\xc3\xa9"

static void write_sample(const char *folder, double mine_ns)
{
    sample_write(folder, sample_run("here", 2));
    sample_write_cell(folder, sample_cell("alpha", "serial", 100, 8000));
    sample_write_cell(folder, sample_cell("alpha", "mine", 100, mine_ns));
    sample_write_cell(folder, sample_cell(ODD, "serial", 200, 4e9));
    sample_write_cell(folder, sample_cell(ODD, "mine", 200, 8e9));
    sample_write_cell(folder, sample_fail(sample_cell("-gamma", "serial", 300, 1), STATUS_WRONG));
    sample_write_cell(folder,
                      sample_fail(sample_cell("-gamma", "mine", 300, 1), STATUS_UNSUPPORTED));
}

static void test_each_format_matches_its_golden_file(void)
{
    write_sample("formats", 1000);
    for (const ExportFormat *format = export_formats; format->name != NULL; format++) {
        g_autoptr(Run) run = breakeven("export @formats --format %s", format->name);
        g_autofree char *path = g_strconcat("tests/results/golden/export.", format->name, NULL);

        CU_ASSERT(run->status == 0 &&
                  (format->write == export_gbench || matches_golden(run->outcome->out, path)));
        CU_ASSERT((strstr(run->outcome->err, "2 cells have no timing") != NULL) ==
                  format->holds_only_timings);
    }
}

static void test_a_formula_stays_text(void)
{
    write_sample("sheet", 1000);
    g_autoptr(Run) run = breakeven("export @sheet --variant serial --columns workload,median_ns");

    ASSERT_TEXT(run->outcome->out, "workload,median_ns\nalpha,8000\n\"'=1+1,\"\"a\"\"|<b>&_%#@$"
                                   "\\\xc3\xa9\",4000000000\n\"'-gamma\",\n");
}

static void test_junit_is_well_formed(void)
{
    write_sample("junit", 1000);
    g_autoptr(Run) run = breakeven("export @junit --format junit -o @junit/all.xml");
    g_autoptr(Outcome) name =
        run_program("xmllint --xpath 'string(//testcase[3]/attribute::classname)' @junit/all.xml");

    ASSERT_TEXT(name->out, ODD "\n");
}

static void test_google_benchmark_compares_two_exports(void)
{
    write_sample("old", 1000);
    write_sample("new", 1500);
    g_autoptr(Run) old = breakeven("export @old --format gbench -o @old.json");
    g_autoptr(Run) new = breakeven("export @new --format gbench -o @new.json");
    g_autoptr(Outcome) compared =
        run_program("env PATH=/usr/bin:build/conda/bin python3 -B /usr/share/benchmark/compare.py "
                    "--no-color benchmarks @old.json @new.json");

    CU_ASSERT(outcome_succeeded(compared) || text_matches(compared->err, "", true));
    CU_ASSERT(g_regex_match_simple("^alpha/mine/n=100 +\\+0.5000 +\\+0.5000 +1000 +1500 ",
                                   compared->out, G_REGEX_MULTILINE, 0));
    CU_ASSERT(g_regex_match_simple("^alpha/mine/n=100_pvalue +0.00\\d+ .* Repetitions: 6 vs 6",
                                   compared->out, G_REGEX_MULTILINE, 0));
    CU_ASSERT_PTR_NULL(strstr(compared->out, "gamma"));
}

SUITE(export, TEST(test_each_format_matches_its_golden_file), TEST(test_a_formula_stays_text),
      TEST(test_junit_is_well_formed), TEST(test_google_benchmark_compares_two_exports));
