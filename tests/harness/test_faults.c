/* Variants that go wrong: none is `ok`, none is timed, and none stops the others. */
#include "tests/support.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define SCALE "tests/harness/fixtures/scale.c"
#define FAULTY "tests/harness/fixtures/faulty.ini"

static const struct {
    const char *fault;
    Status status;
    const char *reason;
} faults[] = {
    { "nothing", STATUS_WRONG, "out[0] is " },
    { "zeros", STATUS_WRONG, "out[0] is 0, expected " },
    { "nan", STATUS_WRONG, "out[99999] is nan, expected " },
    { "one-off", STATUS_WRONG, "out[17] is " },
    { "replay", STATUS_WRONG, ", in call 2\n" },
    { "first-call", STATUS_WRONG, ", in call 1\n" },
    { "once", STATUS_WRONG, ", in call 9\n" },
    { "input", STATUS_WRONG, "it changes a const input: in[3] is " },
    { "past", STATUS_WRONG, "it writes past the end of 'out', at element 100000 of 100000" },
    { "before", STATUS_WRONG, "it writes before the start of 'out', at element -1" },
    { "far-past", STATUS_CRASH, "it reaches outside 'out'" },
    { "exit", STATUS_CRASH, "it exited with status 0 in call 1" },
    { "abort", STATUS_CRASH, "giving up" },
    { "hang", STATUS_TIMEOUT, "it ran past the timeout of 2 s in call 1" },
};

/* Whether the file names two processes, and both are gone. */
static bool are_gone(const char *pid_file)
{
    g_autofree char *text = read_text(scratch_path(pid_file));
    char *rest = NULL;
    pid_t worker = (pid_t)g_ascii_strtoll(text, &rest, 10);
    pid_t stray = (pid_t)g_ascii_strtoll(rest, NULL, 10);

    return worker > 0 && stray > 0 && kill(worker, 0) != 0 && kill(stray, 0) != 0;
}

static void test_a_miss_after_a_change_of_size_is_wrong(void)
{
    g_autoptr(Run) run =
        breakeven("run " SCALE " --size 1000 --size 2000 --resized --processes 1 --variant " FAULTY
                  ":fault=resized");
    const Result *cell = run_cell(run, "faulty:fault=resized");

    CU_ASSERT(run->status == 1 && cell->status == STATUS_WRONG);
    ASSERT_CONTAINS(cell->reason, "around a change of size: out[17] is ");
}

static void test_every_fault_is_caught(void)
{
    g_autoptr(GString) list = g_string_new("none,chatter");

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_string_append_printf(list, ",%s", faults[i].fault);
    }
    g_autoptr(Run) run =
        breakeven("PID_FILE=@hung run " SCALE " --size 100000 --processes 2 --timeout 2 "
                  "--variant " FAULTY ":fault=[%s]",
                  list->str);
    CU_ASSERT_EQUAL(run->status, 1);
    CU_ASSERT(run_cell(run, "faulty:fault=none")->median_ns > 0);
    CU_ASSERT(run_cell(run, "faulty:fault=chatter")->median_ns > 0);
    CU_ASSERT(are_gone("hung"));
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *label = g_strconcat("faulty:fault=", faults[i].fault, NULL);
        const Result *cell = run_cell(run, label);

        ASSERT_TEXT(status_name(cell->status), status_name(faults[i].status));
        ASSERT_CONTAINS(cell->reason, faults[i].reason);
        CU_ASSERT(isnan(cell->median_ns) && isnan(cell->first_ns) && isnan(cell->ci_low_ns));
        CU_ASSERT_EQUAL(json_array_size(cell->samples_ns), 0);
    }
}

static void test_faults_are_caught_in_batches_too(void)
{
    g_autoptr(Run) run =
        breakeven("run " SCALE " --size 20 --variant " FAULTY ":fault=[once,past,replay]");

    CU_ASSERT(run_all_are(run, STATUS_WRONG, 3));
}

static void test_the_command_in_a_reason_reproduces_it(void)
{
    g_autoptr(Run) run = breakeven(
        "check " SCALE " --size 50 --seed 7 --range in=3:4 --variant " FAULTY ":fault=one-off");
    const Result *cell = run_cell(run, "faulty:fault=one-off");

    REQUIRE(cell->status == STATUS_WRONG);
    g_autofree char *complaint = g_strndup(cell->reason, strcspn(cell->reason, "\n"));
    g_autoptr(Outcome) again = run_program("env -C @ %s", cell->reproduce);
    ASSERT_CONTAINS(cell->reason, cell->reproduce);
    ASSERT_CONTAINS(again->out, complaint);
    CU_ASSERT_EQUAL(again->code, 1);
}

static void test_a_dot_that_drops_one_element_is_wrong_at_large(void)
{
    scratch_write("short/dot.c", "double dot(int n, double *a, double *b) {\n"
                                 "    double sum = 0;\n"
                                 "    for (int i = 0; i < n - DROPPED; i++) sum += a[i] * b[i];\n"
                                 "    return sum;\n}");
    scratch_write("short/short.ini",
                  "[variant]\nname = short\n"
                  "build = {cc} -O2 -DDROPPED={by} -shared -fPIC {manifest_dir}/dot.c -o {output}\n"
                  "[options]\nby = 0\n");
    g_autoptr(Run) run = breakeven("check dot --size large --variant @short/short.ini:by=[0,1]");

    CU_ASSERT_EQUAL(run_cell(run, "short:by=0")->status, STATUS_OK);
    ASSERT_CONTAINS(run_cell(run, "short:by=1")->reason, "the return value is ");
}

static void test_a_long_float_sum_is_excused_but_a_wrong_one_is_not(void)
{
    scratch_write("sum/sum.c", "float sum(int n, const float a[n]) {\n"
                               "    SUM total = 0;\n"
                               "    for (int i = FIRST; i < n; i++) total += a[i];\n"
                               "    return total * (n > 100000 ? FACTOR : 1);\n}");
    scratch_write("sum/wide.ini",
                  "[variant]\nname = wide\nbuild = {cc} -O2 -DSUM=double -DFIRST={first} "
                  "-DFACTOR={factor} -shared -fPIC {source} -o {output}\n"
                  "[options]\nfirst = 0\nfactor = 1\n");
    g_autoptr(Run) run =
        breakeven("check @sum/sum.c -DSUM=float -DFIRST=0 -DFACTOR=1 --size 10000000 --range "
                  "a=0.09:0.11 --variant "
                  "serial,@sum/wide.ini,@sum/wide.ini:first=1,@sum/wide.ini:factor=1.2");

    CU_ASSERT(run_cell(run, "serial")->status == STATUS_OK && !run_cell(run, "serial")->excused);
    CU_ASSERT(run_cell(run, "wide")->status == STATUS_OK && run_cell(run, "wide")->excused);
    CU_ASSERT_EQUAL(run_cell(run, "wide:first=1")->status, STATUS_WRONG); /* at the smaller size */
    CU_ASSERT_EQUAL(run_cell(run, "wide:factor=1.2")->status, STATUS_WRONG); /* too far off */
}

static void test_a_reference_that_fails_says_so(void)
{
    scratch_write("over.c", "void over(int n, int a[n]) { a[n] = 1; }");
    g_autoptr(Run) run = breakeven("check @over.c --size 10 --variant serial");

    CU_ASSERT_EQUAL(run->status, 1);
    ASSERT_CONTAINS(run_cell(run, "serial")->reason, "the reference itself fails");
}

static void test_an_interrupt_keeps_finished_cells_and_leaves_no_process(void)
{
    /* The variant hangs only at the second size, so the first has ended by then. */
    scratch_write("interrupt.sh",
                  "PID_FILE=\"$1/stuck\" build/bin/breakeven check " SCALE " --size 50,60,70 "
                  "--out \"$1/cut\" --variant " FAULTY ":fault=hang-at-60 &\n"
                  "for i in $(seq 600); do [ -s \"$1/stuck\" ] || sleep 0.1; done\n"
                  "kill -INT $!\n"
                  "wait $!\n");
    g_autoptr(Outcome) outcome = run_program("sh @interrupt.sh @");
    g_autoptr(Results) results = results_load(scratch_path("cut"), NULL);

    CU_ASSERT_EQUAL(outcome->code, 128 + SIGINT);
    ASSERT_CONTAINS(outcome->err, "interrupted: 1 ok");
    ASSERT_CONTAINS(outcome->err, "2 not measured");
    ASSERT_CONTAINS(outcome->out, "not measured: scale (n=60), faulty:fault=hang-at-60\n");
    CU_ASSERT(results != NULL && results->cells->len == 1 && results->findings->len == 2);
    CU_ASSERT(are_gone("stuck"));
}

SUITE(faults, TEST(test_every_fault_is_caught), TEST(test_a_miss_after_a_change_of_size_is_wrong),
      TEST(test_faults_are_caught_in_batches_too), TEST(test_the_command_in_a_reason_reproduces_it),
      TEST(test_a_dot_that_drops_one_element_is_wrong_at_large),
      TEST(test_a_long_float_sum_is_excused_but_a_wrong_one_is_not),
      TEST(test_a_reference_that_fails_says_so),
      TEST(test_an_interrupt_keeps_finished_cells_and_leaves_no_process));
