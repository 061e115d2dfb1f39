/* The command line: bad input, missing tools, and exit statuses. */
#include "tests/support.h"

#include <string.h>

#define SCALE "tests/harness/fixtures/scale.c"

static void test_bad_input_is_refused_before_anything_is_measured(void)
{
    static const char *const cases[][2] = {
        { "rnu dot", "unknown command 'rnu'; did you mean 'run'?" },
        { "run dot matmull", "did you mean 'matmul'?" },
        { "run dot --variant serial,threds", "unknown variant 'threds'; did you mean 'threads'?" },
        { "run dot --variant omp:shap=gpu", "unknown option 'shap'; did you mean 'shape'?" },
        { "run dot --variant serial,serial", "two variants are called 'serial'" },
        { "run dot --variant @absent.ini", "absent.ini': No such file" },
        { "run dot --varient serial", "unknown option '--varient'; did you mean '--variant'?" },
        { "run dot --size larg", "did you mean 'large'?" },
        { "run dot --size -5", "--size takes a preset or a whole number" },
        { "run dot --size 99999999999999999999", "--size takes a preset or a whole number" },
        { "run dot --size 5000000000", "does not fit 'n'" },
        { "run dot matmul --size 3000000", "PiB of memory" },
        { "run sudoku --size 1000", "the nearest size that does is n=1024,k=32" },
        { "run heat --set step=3", "did you mean 'steps'?" },
        { "run dot --rounds 0", "--rounds must be from 1" },
        { "run dot --timeout nan", "--timeout must be a positive number" },
        { "run dot --tolerance 1", "zeros would pass" },
        { "run dot --memory share", "did you mean 'shared'?" },
        { "run dot --device 63", "no device matches '63'; the choices are 0 (" },
        { "run dot --out /proc/version/results", "cannot make the folder '/proc/version/results'" },
        { "BREAKEVEN_CACHE_DIR=/proc/version run dot", "cannot write the cache" },
        { "run dot @broken.c", "broken.c:2:13: error: expected ';'" },
        { "run @absent.c", "absent.c': No such file" },
        { "run " SCALE, "'n' has no value at size 'medium': give --size N" },
        { "run ", "name a workload" },
        { "run dot --threads 1,two", "--threads must be from 1 to 4096, not 'two'" },
        { "run dot --baseline seriel", "--baseline: unknown variant 'seriel'" },
        { "sweep dot", "a sweep needs its range" },
        { "sweep dot --from 64 --to 16", "the range is reversed" },
        { "sweep dot --from 16 --to 16", "the range is empty" },
        { "sweep dot --from 0 --to 16", "the range must lie within 1" },
        { "sweep sudoku --from 17 --to 24", "no size from 17 to 24 is valid" },
        { "sweep heat --from 8 --to 16 --param step", "did you mean 'steps'?" },
        { "sweep dot --from 8 --to 16 --set n=5", "there is nothing to sweep" },
        { "sweep dot --from 8 --to 16 --variant serial", "a variant besides the baseline" },
        { "sweep " SCALE " --from 8 --to 16 --baseline opencl",
          "the baseline 'opencl' is unsupported" },
        { "run dot --shard 0/2", "--shard takes I/N, with I from 1 to N" },
        { "run dot --shard 1/2", "2 shards need as many workloads" },
        { "gate dot --base serial", "a gate needs --base and --candidate" },
        { "gate dot --variant serial --margin -5", "--margin takes a percentage" },
        { "gate dot --variant serial --time-limit 0", "--time-limit takes a positive number" },
        { "gate dot --variant serial --base-ref no-such-thing",
          "cannot check out 'no-such-thing'" },
        { "gate dot --base serial,threads --candidate omp", "2 bases for 1 candidates" },
        { "export tests/results/format-1 --format cvs", "did you mean 'csv'?" },
        { "calibrate tests/results/format-1", "it holds no gate" },
        { "merge tests/results/format-1", "name the folder to merge into" },
        { "translate @broken.c", "broken.c:2:13: error: expected ';'" },
        { "translate " SCALE " --variant serial", "has no translate step" },
        { "translate " SCALE " --variant omp:transfers=clever",
          "is planned or naive, not 'clever'" },
        { "explain " SCALE " --variant serial", "has no explain step" },
        { "translate @broken.c -o @broken.c", "would replace the input" },
    };

    scratch_write("broken.c", "int broken(void)\n{   return 1 }");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("%s", cases[i][0]);

        CU_ASSERT(run->status == 2 && run->results->cells->len == 0 && *run->outcome->out == '\0');
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
}

static void test_every_command_has_help_with_an_example(void)
{
    static const char *const commands[] = { "",      "run",       "check",   "translate",
                                            "sweep", "plot",      "report",  "compare",
                                            "gate",  "calibrate", "history", "export",
                                            "merge", "list",      "devices", "explain",
                                            "paper", "fuzz" };

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Run) run = breakeven("%s --help", commands[i]);
        g_autofree char *example = g_strconcat("Example:\n  breakeven ", commands[i], NULL);

        CU_ASSERT_EQUAL(run->status, 0);
        ASSERT_CONTAINS(run->outcome->out, example);
    }
}

static void test_steps_that_fail_give_their_status(void)
{
    scratch_write("steps/refuses.ini",
                  "[variant]\nname = refuses\nbuild = cc\n"
                  "translate = sh -c 'echo \"$0:3: too hard\" >&2; exit 3' {source}\n");
    scratch_write("steps/breaks.ini", "[variant]\nname = breaks\nbuild = {cc} --no-such-flag\n");
    scratch_write("steps/lazy.ini", "[variant]\nname = lazy\nbuild = true\n");
    scratch_write("steps/misnames.ini",
                  "[variant]\nname = misnames\n"
                  "build = {cc} -shared -Dscale=other {source} -o {output}\n");
    scratch_write("steps/lacks.ini",
                  "[variant]\nname = lacks\nbuild = true\nrequires = no-such-tool\n"
                  "install = ask for it nicely\n");
    g_autoptr(Run) run = breakeven("BREAKEVEN_VARIANT_PATH=@steps check " SCALE " --size 9 "
                                   "--variant serial,refuses,breaks,lazy,misnames,lacks,opencl");

    CU_ASSERT(run->status == 1 && run_cell(run, "serial")->status == STATUS_OK);
    CU_ASSERT_EQUAL(run_cell(run, "refuses")->status, STATUS_UNSUPPORTED);
    ASSERT_TEXT(run_cell(run, "refuses")->reason, SCALE ":3: too hard");
    CU_ASSERT_EQUAL(run_cell(run, "breaks")->status, STATUS_ERROR);
    ASSERT_CONTAINS(run_cell(run, "breaks")->reason, "--no-such-flag");
    ASSERT_CONTAINS(run_cell(run, "lazy")->reason, "did not write {output}");
    ASSERT_CONTAINS(run_cell(run, "misnames")->reason, "does not export 'scale'");
    CU_ASSERT_EQUAL(run_cell(run, "lacks")->status, STATUS_UNAVAILABLE);
    ASSERT_TEXT(run_cell(run, "lacks")->reason, "cannot find 'no-such-tool'; ask for it nicely");
    ASSERT_TEXT(run_cell(run, "opencl")->reason, "there is no 'scale.cl' beside the workload");
}

static void test_cells_that_were_not_tried_fail_only_when_strict(void)
{
    g_autoptr(Run) lenient = breakeven("check " SCALE " --size 9 --variant serial,opencl");
    g_autoptr(Run) strict = breakeven("check " SCALE " --size 9 --variant serial,opencl --strict");
    g_autoptr(Run) empty = breakeven("check " SCALE " --size 9 --variant opencl");

    CU_ASSERT(lenient->status == 0 && strict->status == 1 && empty->status == 2);
    ASSERT_CONTAINS(empty->outcome->err, "nothing was measured");
}

static void test_without_a_platform_the_host_variants_still_run(void)
{
    scratch_write("no-drivers/.keep", "");
    g_autoptr(Run) run = breakeven("OCL_ICD_VENDORS=@no-drivers check dot --size mini");

    CU_ASSERT_EQUAL(run->status, 0);
    CU_ASSERT(run_cell(run, "serial")->status == STATUS_OK &&
              run_cell(run, "threads")->status == STATUS_OK);
    CU_ASSERT(run_cell(run, "opencl")->status == STATUS_UNAVAILABLE &&
              run_cell(run, "omp")->status == STATUS_UNAVAILABLE);
    ASSERT_CONTAINS(run_cell(run, "omp")->reason, "pocl-opencl-icd");
}

static void test_workloads_and_suites_are_found_at_run_time(void)
{
    scratch_write("mine/twice/twice.c",
                  "/* Doubles a number. More. */\nint twice(const int a[1]) { return 2 * a[0]; }");
    scratch_write("mine/both.suite",
                  "\xef\xbb\xbf# Two of them\r\n  twice/twice.c # ours\r\n\r\ndot\r\nboth");
    g_autoptr(Run) list = breakeven("BREAKEVEN_WORKLOAD_PATH=@mine list");
    g_autoptr(Run) run =
        breakeven("BREAKEVEN_WORKLOAD_PATH=@mine check both twice --size mini --variant serial");

    CU_ASSERT(g_regex_match_simple("^twice +c +Doubles a number$", list->outcome->out,
                                   G_REGEX_MULTILINE, 0));
    CU_ASSERT(g_regex_match_simple("^core +10 ", list->outcome->out, G_REGEX_MULTILINE, 0));
    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
}

SUITE(usage, TEST(test_bad_input_is_refused_before_anything_is_measured),
      TEST(test_every_command_has_help_with_an_example),
      TEST(test_steps_that_fail_give_their_status),
      TEST(test_cells_that_were_not_tried_fail_only_when_strict),
      TEST(test_without_a_platform_the_host_variants_still_run),
      TEST(test_workloads_and_suites_are_found_at_run_time));
