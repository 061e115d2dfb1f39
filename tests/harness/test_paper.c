/* Papers: a user's own, interrupted and resumed, and the files that we ship. */
#include "harness/catalog/catalog.h"
#include "harness/paper/paper.h"
#include "tests/support.h"

#define ONCE " --processes 1 --warmup 0 --rounds 1"

/* It has a BOM and CRLF, and its workload interrupts the harness at the second size if it is told
 * to. */
static void write_paper(void)
{
    scratch_write("own/twice.c",
                  "#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                  "void twice(int n, int a[n]) {\n"
                  "if (n == 200 && getenv(\"STOP\")) kill(getppid(), SIGINT);\n"
                  "#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] *= 2;\n}\n");
    scratch_write("own/absent.ini",
                  "[variant]\nname = absent\nrequires = no-such-tool\nbuild = true\n");
    scratch_write(
        "own/mine.ini",
        "\xef\xbb\xbf[paper]\r\ntitle = Tiles & <b>more</b>\r\nhardware = An abacus\r\n"
        "[figure calls]\r\nexperiment = sizes\r\nkind = size-calls\r\ntables = calls\r\n"
        "[experiment sizes]\r\ncommand = run {paper_dir}/twice.c --resized --variant "
        "serial,omp,{paper_dir}/absent.ini" ONCE "\r\n"
        "full = --size 5\r\nquick = --size 100 --size 200\r\n"
        "[figure bars]\r\nexperiment = sizes\r\nkind = speedup\r\nbaseline = absent, serial\r\n"
        "labels = omp=Ours\r\nclaim = 100% faster\r\non_cpu = It has no bus.\r\n"
        "[accesses terms]\r\nworkloads = average\r\n");
}

static void assert_file_has(const char *name, const char *part)
{
    g_autofree char *text = read_text(scratch_path(name));

    ASSERT_CONTAINS(text, part);
}

static void test_an_interrupted_paper_resumes_and_is_written_up(void)
{
    write_paper();
    g_autoptr(Run) stopped = breakeven("STOP=1 paper @own/mine.ini --quick --out @out");
    g_autoptr(Run) resumed = breakeven("paper @own/mine.ini --quick --format svg --resume @out");
    g_autoptr(Results) results = results_load(scratch_path("out/mine/sizes.quick"), NULL);
    guint n_resized = 0;

    ASSERT_CONTAINS(stopped->outcome->err, "--resume");
    REQUIRE(stopped->status == -1 && resumed->status == 0 && results != NULL);
    CU_ASSERT(results->cells->len == 6 && json_array_size(results->runs) == 2);
    for (guint i = 0; i < results->cells->len; i++) {
        const Result *cell = results->cells->pdata[i];

        /* The call before it has set OpenCL up. */
        n_resized += cell->resized_ns > 0 &&
                     (!g_str_equal(cell->variant, "omp") || cell->resized_ns < cell->first_ns);
    }
    CU_ASSERT_EQUAL(n_resized, 4);
    assert_file_has("out/mine/bars.svg", "unavailable");
    assert_file_has("out/mine/bars.svg", "Ours");
    assert_file_has("out/mine/calls.svg", "omp: first after a change of size");
    assert_file_has("out/mine/bars-times.tex", "speedup over serial");
    assert_file_has("out/mine/terms.tex", "exactly 3 times");
    assert_file_has("out/mine/report.html", "Tiles &amp; &lt;b&gt;more");
    assert_file_has("out/mine/report.html", "The device here is a CPU. It has no bus.");
    assert_file_has("out/mine/report.html", "An abacus");
}

static void test_a_bad_paper_is_refused_before_anything_is_measured(void)
{
    static const char *const cases[][2] = {
        { "[figure f]\nexperiment = e\nkind = pie\n", "[figure f]: unknown kind 'pie'" },
        { "[figure f]\nexperiment = x\nkind = size\n", "unknown experiment 'x'" },
        { "[figure f]\nkind = size\n", "'experiment' is missing" },
        { "[figure f]\nexperiment = e\nkind = size\ntable = times\n", "did you mean 'tables'" },
        { "[figure ../f]\n", "a section is" },
        { "[experiment g]\ncommand = merge a\n", "unknown command 'merge'" },
        { "", "at least one figure" },
    };
    g_autoptr(Run) unknown = breakeven("paper turing");

    CU_ASSERT_EQUAL(unknown->status, 2);
    ASSERT_CONTAINS(unknown->outcome->err,
                    "cornwall, distribution, hybrid, lebedev, omp2hmpp, peers");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(
            "[paper]\ntitle = T\n[experiment e]\ncommand = run dot\n", cases[i][0], NULL);
        g_autoptr(GError) error = NULL;

        CU_ASSERT_PTR_NULL(paper_load(scratch_write("bad.ini", text), &error));
        ASSERT_FAILED_WITH(error, cases[i][1]);
    }
}

static void test_our_papers_name_only_what_exists(void)
{
    g_autoptr(GPtrArray) names = catalog_names(CATALOG_PAPER);

    CU_ASSERT_EQUAL(names->len, 6);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = catalog_find(CATALOG_PAPER, names->pdata[i]);
        g_autoptr(Paper) paper = paper_load(path, NULL);

        REQUIRE(paper != NULL);
        for (guint k = 0; k < 2 * paper->experiments->len; k++) {
            const Experiment *experiment = paper->experiments->pdata[k / 2];
            g_autofree char *words = g_strjoinv(" ", experiment->words[k % 2]);
            /* This flag is checked after the others, the variants and the workloads. */
            g_autoptr(Run) run = breakeven("%s --input nothing=none", words);

            ASSERT_CONTAINS(run->outcome->err, "'nothing'");
        }
    }
}

static void test_a_comment_ends_a_title_or_a_command(void)
{
    g_autoptr(Paper) paper =
        paper_load(scratch_write("remarks.ini",
                                 "[paper]\ntitle = C# loops, part #2   # a draft\n"
                                 "[experiment e]\ncommand = run dot # all of it\nfull = --cold\n"
                                 "[figure f]\nexperiment = e ; the first\nkind = speedup\n"),
                   NULL);

    REQUIRE(paper != NULL);
    ASSERT_TEXT(paper->title, "C# loops, part #2");
    ASSERT_TEXT(((const Experiment *)paper->experiments->pdata[0])->words[false][2], "--cold");
}

SUITE(paper, TEST(test_a_comment_ends_a_title_or_a_command),
      TEST(test_an_interrupted_paper_resumes_and_is_written_up),
      TEST(test_a_bad_paper_is_refused_before_anything_is_measured),
      TEST(test_our_papers_name_only_what_exists));
