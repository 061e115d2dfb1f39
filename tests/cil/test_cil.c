/* The translator cil, on Mono: C# programs compare their loops on the device with the same on the
 * host. */
#include "tests/cil/program.h"

#include <math.h>
#include <string.h>

#define FIXTURES "tests/cil/fixtures/"
#define SUITES "Numbers Flow Memory Faults Refusals Nests Objects"

static void run_cases(const char *flags)
{
    g_autofree char *sources =
        g_strconcat(flags,
                    " " FIXTURES "Numbers.cs " FIXTURES "Flow.cs " FIXTURES "Memory.cs " FIXTURES
                    "Faults.cs " FIXTURES "Refusals.cs " FIXTURES "Nests.cs " FIXTURES "Objects.cs",
                    NULL);

    REQUIRE(program_build(sources));
    g_autoptr(Outcome) outcome = program_run("", SUITES);

    ASSERT_TEXT(outcome->out, "all passed\n");
    ASSERT_CONTAINS(outcome->err, "this loop runs on the host: Refusals.Count, at IL_");
    CU_ASSERT_FALSE(
        g_regex_match_simple("^Nests(?!.*checks may fail)", outcome->err, G_REGEX_MULTILINE, 0));
}

static void test_release_bytecode(void)
{
    run_cases("-optimize+");
}

static void test_debug_bytecode(void)
{
    run_cases("-optimize- -debug");
}

static void test_for_each_and_scopes_use_the_device(void)
{
    REQUIRE(program_build(FIXTURES "Sources.cs " FIXTURES "Objects.cs"));
    for (const char *const *memory = (const char *const[]){ "copy", "shared", NULL };
         *memory != NULL; memory++) {
        g_autofree char *settings =
            g_strconcat("BREAKEVEN_CIL_TARGET=opencl BREAKEVEN_MEMORY=", *memory, NULL);
        g_autoptr(Outcome) outcome = program_run(settings, "Sources Objects");

        ASSERT_TEXT(outcome->out, "all passed\n");
        ASSERT_TEXT(outcome->err, "");
    }
}

static void test_the_workloads_are_right_and_offloaded(void)
{
    g_autoptr(Run) run = breakeven("check dot average heat histogram convolution sudoku matmul "
                                   "patterns --size mini --variant cil");
    g_autoptr(Run) on_host = breakeven("check dot heat sudoku --size mini --variant "
                                       "cil:target=cpu,cil:target=serial,cil:target=auto");
    g_autoptr(Run) nest = breakeven("check lu-kij --variant cil-poly");

    CU_ASSERT(run_is_offloaded(run) && run_all_are(run, STATUS_OK, 13));
    CU_ASSERT(run_all_are(on_host, STATUS_OK, 9));
    CU_ASSERT_EQUAL(run_cell(on_host, "cil:target=cpu")->counters[COUNTER_LAUNCHES], 0);
    CU_ASSERT(run_all_are(nest, STATUS_OK, 2));
    ASSERT_TEXT(run_cell(nest, "cil-poly")->reason, "");
}

static void test_gpu_shapes_have_no_races(void)
{
    g_autoptr(Run) run =
        breakeven("check dot sudoku nqueens --size mini --variant cil:shape=gpu --sanitize");

    CU_ASSERT(run_is_offloaded(run));
}

static const char own_c[] =
    "typedef struct { float x; int tag; } Item;\n"
    "long own(int n, float scale, const Item items[n], float rows[n][3], short flat[2][n])\n{\n"
    "for (int i = 0; i < n; i++) { rows[i][2] = scale * items[i].x; flat[1][i] = items[i].tag; }\n"
    "return -n;\n}\n";

static Run *run_own(const char *body, const char *flags)
{
    g_autofree char *text =
        g_strdup_printf("\xef\xbb\xbfpublic struct Item { public float X; public int Tag; }\r\n"
                        "public class Mine { public static long Own(int n, float scale, Item[] "
                        "items, float[][] rows, %s\r\nreturn -n; } }\r\n",
                        body);

    scratch_write("own.c", own_c);
    scratch_write("own.cs", text);
    return breakeven("run @own.c --size 50 --processes 1 --rounds 2 --variant cil %s", flags);
}

#define OWN_LOOP(extra)                                                                            \
    "Hybrid.Parallel.For(0, n, i => { rows[i][2] = scale * items[i].X; flat[n + i] = "             \
    "(short)items[i].Tag; " extra " });"

static void test_a_users_own_file_runs_and_its_marshalling_is_apart(void)
{
    g_autoptr(Run) run = run_own("short[] flat) {" OWN_LOOP(""), "");
    g_autoptr(Run) serial =
        breakeven("run @own.c --size 50 --processes 1 --rounds 2 --variant serial");

    CU_ASSERT(run_is_offloaded(run));
    CU_ASSERT(run_cell(run, "cil")->marshal_ns > 0);
    CU_ASSERT(isnan(run_cell(serial, "serial")->marshal_ns));
}

static void test_what_goes_wrong_in_a_users_file_is_named(void)
{
    static const struct {
        const char *body;
        Status status;
        const char *reason;
    } cases[] = {
        { "short[] flat) {", STATUS_UNSUPPORTED, "no call of Hybrid.Parallel" },
        { "short[] flat) { nonsense", STATUS_ERROR, "own.cs(2," },
        { "int[] flat) {" OWN_LOOP(""), STATUS_CRASH, "'flat' is Int32[] in C#" },
        { "short[] flat) {" OWN_LOOP("flat[3 * i] += 0;"), STATUS_CRASH,
          "threw IndexOutOfRangeException" },
        { "short[] flat) {" OWN_LOOP("items[i].Tag++;"), STATUS_WRONG, "items" },
        { "short[] flat) {" OWN_LOOP("i.ToString();"), STATUS_OK, "runs on the host: Mine." },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = run_own(cases[i].body, "");

        CU_ASSERT(run_all_are(run, cases[i].status, 1));
        ASSERT_CONTAINS(run_cell(run, "cil")->reason, cases[i].reason);
    }
}

static void test_explain_shows_each_stage_and_the_checks_that_stay(void)
{
    g_autoptr(Run) heat = breakeven("explain --variant cil workloads/heat/heat.c");
    g_autoptr(Run) queens = breakeven("translate --variant cil workloads/nqueens/nqueens.cs");
    g_autoptr(Run) unchecked =
        breakeven("translate --variant cil:checks=off workloads/nqueens/nqueens.cs");

    ASSERT_CONTAINS(heat->outcome->out, "IL_0000: ldarg.0\n");
    ASSERT_CONTAINS(heat->outcome->out, "which keeps 0 of its 16 checks");
    ASSERT_CONTAINS(heat->outcome->out, "__kernel void ");
    ASSERT_CONTAINS(queens->outcome->out, "fault_[");
    CU_ASSERT(unchecked->status == 0 && strstr(unchecked->outcome->out, "fault_[") == NULL);
}

static void test_without_a_device_loops_run_on_the_host(void)
{
    scratch_write(
        "Alone.cs",
        "static class Alone { public static void Run() {\nvar a = new double[3]; string reason;\n"
        "System.Action<int> body = i => a[i] = i;\nHybrid.Parallel.For(0, 3, body);\n"
        "Check.That(a[2] == 2 && !Hybrid.Parallel.CanRunOnGpu(body, out reason) && "
        "reason.Contains(\"OpenCL\"), \"For\");\n"
        "Check.That(Check.Thrown(() => Hybrid.Parallel.ForGpu(0, 3, body)) is "
        "System.NotSupportedException, \"ForGpu\");\n} }\n");
    REQUIRE(program_build("@Alone.cs"));
    g_autoptr(Outcome) outcome =
        program_run("OCL_ICD_VENDORS=/nonexistent BREAKEVEN_CIL_TARGET=opencl", "Alone");

    ASSERT_TEXT(outcome->out, "all passed\n");
    ASSERT_CONTAINS(outcome->err, "runs on the host: ");
}

static void test_memory_is_flat(void)
{
    REQUIRE(program_build(FIXTURES "Endurance.cs"));
    g_autoptr(Outcome) outcome = program_run("", "Endurance");

    ASSERT_TEXT(outcome->out, "all passed\n");
}

SUITE(cil, TEST(test_release_bytecode), TEST(test_debug_bytecode),
      TEST(test_for_each_and_scopes_use_the_device),
      TEST(test_the_workloads_are_right_and_offloaded), TEST(test_gpu_shapes_have_no_races),
      TEST(test_a_users_own_file_runs_and_its_marshalling_is_apart),
      TEST(test_what_goes_wrong_in_a_users_file_is_named),
      TEST(test_explain_shows_each_stage_and_the_checks_that_stay),
      TEST(test_without_a_device_loops_run_on_the_host), TEST(test_memory_is_flat));
