/* The report, as text and in a real browser. */
#include "tests/sample.h"
#include "tests/support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HOSTILE "</td><script>alert(1)</script>\"'`_@\xc3\xa9"

static void write_sample(const char *folder)
{
    sample_write(folder, sample_run("here", 2));
    sample_write_cell(folder, sample_cell("w10", "serial", 1, 9e5));
    sample_write_cell(folder, sample_fail(sample_cell("w10", HOSTILE, 1, 1), STATUS_WRONG));
    sample_write_cell(folder, sample_cell("w9", "serial", 1, 2e9));
    sample_write_cell(folder, sample_cell("w9", HOSTILE, 1, 3e6));
}

static void test_verdicts_come_first_and_text_stays_text(void)
{
    write_sample("page");
    g_autoptr(Run) run = breakeven("report @page");
    g_autofree char *page = read_text(scratch_path("page/report.html"));

    CU_ASSERT_EQUAL(run->status, 0);
    ASSERT_CONTAINS(run->outcome->out, "page/report.html\n");
    CU_ASSERT(g_regex_match_simple("Some cells failed: 3 ok, 1 wrong.*>667x<.*reproduce with: "
                                   "breakeven run it.*<img.*Every cell.*Some CPU",
                                   page, G_REGEX_DOTALL, 0));
    ASSERT_CONTAINS(page, "&lt;/td&gt;&lt;script&gt;alert(1)&lt;/script&gt;&quot;'`_@\xc3\xa9");
    CU_ASSERT_FALSE(
        g_regex_match_simple("<script>alert|(src|href)=\"(?!data:|#)|url\\(|@import", page, 0, 0));
}

static void test_kernels_stand_beside_their_source(void)
{
    g_autoptr(Run) run = breakeven("check dot --size mini --variant serial,opencl,omp");
    g_autoptr(Run) report =
        breakeven("PATH=/nonexistent report '%s' -o @kernels/page.html", run->out);
    g_autofree char *page = read_text(scratch_path("kernels/page.html"));
    g_autofree char *script = g_build_filename(run->out, "status.gp", NULL);

    CU_ASSERT(g_regex_match_simple(
        "dot, opencl<.*#pragma omp.*>dot.cl<.*kernel void.*dot, omp<.*#pragma omp.*kernel void",
        page, G_REGEX_DOTALL, 0));
    CU_ASSERT(report->status == 0 && g_file_test(script, G_FILE_TEST_EXISTS));
    ASSERT_CONTAINS(report->outcome->err, "install the package gnuplot-nox");
}

static void test_a_cut_off_file_is_read_and_a_damaged_one_named(void)
{
    g_autofree char *text = read_text("tests/results/format-1/results.jsonl");

    text[strlen(text) - 20] = '\0';
    scratch_write("page-cut/results.jsonl", text);
    *strstr(text, "\"threads\",\"target") = '#';
    scratch_write("page-damaged/results.jsonl", text);
    g_autoptr(Run) cut = breakeven("report @page-cut");
    g_autoptr(Run) damaged = breakeven("report @page-damaged");
    g_autoptr(Run) empty = breakeven("report @");

    CU_ASSERT(cut->status == 0 && damaged->status == 2 && empty->status == 2);
    ASSERT_CONTAINS(cut->outcome->err, "results.jsonl:13: the last line is cut off");
    ASSERT_CONTAINS(damaged->outcome->err, "results.jsonl:3: the line is damaged");
    ASSERT_CONTAINS(empty->outcome->err, "results.jsonl': No such file");
}

static char *find_browser(void)
{
    static const char *const names[] = { "chromium", "chromium-browser", "google-chrome" };
    char *path = NULL;

    for (size_t i = 0; path == NULL && i < G_N_ELEMENTS(names); i++) {
        path = g_find_program_in_path(names[i]);
    }
    return path;
}

static void check_in_browser(const char *browser, int width, const char *pictures)
{
    g_autoptr(Outcome) outcome =
        run_program("'%s' --headless --disable-gpu --disable-quic --no-first-run "
                    "--disable-background-networking "
                    "--disable-component-update --disable-sync --user-data-dir=@profile "
                    "--window-size=%d,900 %s --dump-dom @browser/probed.html",
                    browser, width, geteuid() == 0 ? "--no-sandbox" : "");
    g_autofree char *wanted = g_strdup_printf(
        "<title>up=900 us|3.00 ms|2.00 s|;down=2.00 s|3.00 ms|900 us|;names=w9|w9|w10|w10;"
        "pictures=%s;overflows=false;errors=</title>",
        pictures);
    const char *title = strstr(outcome->out, "<title>");
    g_autofree char *found =
        title != NULL ? g_strndup(title, strcspn(title, "\n")) : g_strdup(outcome->err);

    ASSERT_TEXT(found, wanted);
}

static void test_tables_sort_in_a_browser_without_errors(void)
{
    g_autofree char *browser = find_browser();

    if (browser == NULL) {
        puts("\n    skipped: there is no Chromium");
        CU_ASSERT_PTR_NULL(g_getenv("CI"));
        return;
    }
    write_sample("browser");
    g_autoptr(Run) run = breakeven("report @browser");
    g_autofree char *text = read_text(scratch_path("browser/report.html"));
    g_autofree char *probe = read_text("tests/plots/in-browser.js");
    g_autofree char *head = g_strconcat("<script>", probe, "</script></head>", NULL);
    g_autoptr(GString) page = g_string_new(text);

    g_string_replace(page, "</head>", head, 1);
    scratch_write("browser/probed.html", page->str);
    check_in_browser(browser, 1280, "wide");
    check_in_browser(browser, 500, "narrow");
}

SUITE(report, TEST(test_verdicts_come_first_and_text_stays_text),
      TEST(test_kernels_stand_beside_their_source),
      TEST(test_a_cut_off_file_is_read_and_a_damaged_one_named),
      TEST(test_tables_sort_in_a_browser_without_errors));
