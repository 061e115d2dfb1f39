/* The exports, against golden files and against the tools that read them. */
#include "results/export/export.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <math.h>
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

/* Returns the text of the pages, or NULL if TeX fails or has anything stick out. */
static char *typeset(const char *name)
{
    g_autofree char *document =
        g_strdup_printf("\\documentclass[twocolumn]{article}\\usepackage{booktabs}\n"
                        "\\begin{document}See Table~\\ref{tab:ours}.\\input{%s}\\end{document}\n",
                        name);

    scratch_write("paper.tex", document);
    scratch_write("typeset.sh", "cd \"$1\" && for pass in 1 2; do pdflatex "
                                "-interaction=nonstopmode -halt-on-error paper >&2 || exit; done\n"
                                "! grep Overfull paper.log >&2 && pdftotext -layout paper.pdf -\n");
    g_autoptr(Outcome) found = run_program("pdflatex --version");
    g_autoptr(Outcome) made = run_program("sh @typeset.sh @");

    return outcome_succeeded(found) &&
                   (outcome_succeeded(made) || text_matches(made->err, "", true))
               ? g_strdup(made->out)
               : NULL;
}

static void test_latex_compiles_and_fits_a_two_column_page(void)
{
    write_sample("narrow", 1000);
    sample_write("wide", sample_run("here", 2));
    for (int i = 0; i < 3 * 14; i++) {
        g_autofree char *workload = g_strdup_printf("floyd-warshall-%d", i % 3);
        g_autofree char *variant = g_strdup_printf("mine:target=opencl:WIDTH=%d", i / 3);

        sample_write_cell("wide",
                          sample_cell(workload, i < 3 ? "serial" : variant, 100, pow(1.7, 42 - i)));
    }
    g_autoptr(Run) narrow =
        breakeven("export @narrow --format latex --workload alpha --label tab:ours --label "
                  "'mine=Ours & co' --caption '100%% \\faster' -o @narrow.tex");
    g_autoptr(Run) wide = breakeven("export @wide --format latex --label tab:ours -o @wide.tex");
    g_autoptr(Run) odd = breakeven("export @narrow --format latex -o @odd.tex");
    g_autoptr(Run) bad = breakeven("export @narrow --format latex --label 'a}b'");
    g_autofree char *source = read_text(scratch_path("narrow.tex"));
    g_autofree char *of_narrow = typeset("narrow");
    g_autofree char *of_wide = typeset("wide");
    g_autofree char *of_odd = typeset("odd");

    ASSERT_CONTAINS(source, "\\begin{table}\n");
    ASSERT_CONTAINS(source, "alpha & 8.00$^{+0.20}_{-0.20}$ & \\textbf{8.00}$^{+");
    ASSERT_CONTAINS(of_narrow, "Table 1: 100% \\faster");
    ASSERT_CONTAINS(of_narrow, "See Table 1.");
    ASSERT_CONTAINS(of_narrow, "Ours & co");
    ASSERT_CONTAINS(of_wide, "WIDTH=13");
    ASSERT_CONTAINS(of_odd, "geometric mean");
    ASSERT_CONTAINS(bad->outcome->err, "may have letters, digits");
}

SUITE(export, TEST(test_latex_compiles_and_fits_a_two_column_page),
      TEST(test_each_format_matches_its_golden_file), TEST(test_a_formula_stays_text),
      TEST(test_junit_is_well_formed), TEST(test_google_benchmark_compares_two_exports));
