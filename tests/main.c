/* Runs all suites, or those whose names contain one of the arguments. */
#include "tests/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_LANES 2

/* The suites that time things have the machine to themselves. The rest share it, longest first. */
// clang-format off
#define FOR_EACH_SUITE(ALONE, SHARED) \
    ALONE(formula) ALONE(signature) ALONE(size) \
    ALONE(stats) ALONE(store) ALONE(table) ALONE(breakeven) ALONE(comparison) ALONE(export) \
    ALONE(history) ALONE(gate_rule) \
    ALONE(compare) ALONE(manifest) ALONE(cache) ALONE(measuring) ALONE(faults) ALONE(usage) \
    ALONE(meter) ALONE(kernels) ALONE(sweep) ALONE(gate) ALONE(campaigns) ALONE(install) \
    ALONE(records) \
    SHARED(workloads) SHARED(poly_schedules) SHARED(image) SHARED(omp) SHARED(cil) SHARED(poly_programs) \
    SHARED(faithful) SHARED(gpu) SHARED(verdicts) SHARED(fuzz) SHARED(split) SHARED(access) SHARED(paper) SHARED(limits) \
    SHARED(poly_random) SHARED(cil_random) SHARED(omp_random) SHARED(omp_flows) \
    SHARED(omp_programs) SHARED(omp_auto) SHARED(omp_refusals) SHARED(cil_malformed) \
    SHARED(answers) SHARED(plot) SHARED(report) SHARED(data) SHARED(runtime) SHARED(ir) \
    SHARED(passes) SHARED(plan) SHARED(estimate) SHARED(scheduler) SHARED(learning) SHARED(balance) \
    SHARED(ranges) SHARED(cgroup) SHARED(nodes)
// clang-format on

#define DECLARE(name) extern CU_TestInfo name##_tests[];
FOR_EACH_SUITE(DECLARE, DECLARE)

#define LIST_ALONE(name) { { .pName = #name, .pTests = name##_tests }, 1 },
#define LIST_SHARED(name) { { .pName = #name, .pTests = name##_tests }, N_LANES },

static const struct {
    CU_SuiteInfo info;
    unsigned at_once;
} suites[] = { FOR_EACH_SUITE(LIST_ALONE, LIST_SHARED) };

/* Each suite runs in a child, since a test may kill the strays of its process. */
typedef struct {
    pid_t child; /* 0 while the lane is free */
    const char *name;
    FILE *output; /* it is shown when the suite ends */
    gint64 start_us;
} Lane;

static bool is_chosen(const char *name, char **patterns)
{
    bool chosen = *patterns == NULL;

    for (; *patterns != NULL; patterns++) {
        chosen = chosen || strstr(name, *patterns) != NULL;
    }
    return chosen;
}

static unsigned n_failed;

static void announce(CU_pTest test, CU_pSuite suite G_GNUC_UNUSED)
{
    printf("  %s\n", test->pName);
}

/* A test that fails for want of a tool is skipped, except in CI. */
static void judge(CU_pTest test, CU_pSuite suite G_GNUC_UNUSED, CU_pFailureRecord failure)
{
    const char *lack = support_take_lack();

    if (failure != NULL && lack != NULL && g_getenv("CI") == NULL) {
        fprintf(stderr, "skipped %s: there is no %s\n", test->pName, lack);
        return;
    }
    n_failed += failure != NULL;
    for (; failure != NULL; failure = failure->pNext) {
        printf("    FAILED at %s:%u: %s\n", failure->strFileName, failure->uiLineNumber,
               failure->strCondition);
    }
}

static bool run_suite(const CU_SuiteInfo *suite, unsigned lane)
{
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return false;
    }
    CU_register_suites((CU_SuiteInfo[]){ *suite, CU_SUITE_INFO_NULL });
    scratch_open(lane);
    CU_set_test_start_handler(announce);
    CU_set_test_complete_handler(judge);
    bool ok =
        CU_run_all_tests() == CUE_SUCCESS && n_failed == 0 && CU_get_number_of_tests_run() > 0;

    scratch_close();
    CU_cleanup_registry();
    return ok;
}

static bool start_suite(Lane *lanes, const CU_SuiteInfo *suite)
{
    unsigned number = 0;

    while (number + 1 < N_LANES && lanes[number].child != 0) {
        number++;
    }
    FILE *output = tmpfile();
    pid_t child = output != NULL && fflush(stdout) == 0 ? fork() : -1;

    if (child == 0) {
        exit(dup2(fileno(output), STDOUT_FILENO) >= 0 && run_suite(suite, number) ? 0 : 1);
    }
    lanes[number] = (Lane){ MAX(child, 0), suite->pName, output, g_get_monotonic_time() };
    return child > 0;
}

static bool finish_suite(Lane *lane, bool has_passed)
{
    bool ok = fseek(lane->output, 0, SEEK_SET) == 0 && has_passed;

    for (int letter = 0; !has_passed && (letter = getc(lane->output)) != EOF;) {
        putchar(letter);
    }
    printf("%-16s %s in %.0f s\n", lane->name, has_passed ? "passed" : "FAILED",
           (double)(g_get_monotonic_time() - lane->start_us) / G_USEC_PER_SEC);
    lane->child = 0;
    return fclose(lane->output) == 0 && ok;
}

static unsigned count_busy(const Lane *lanes)
{
    unsigned count = 0;

    for (unsigned i = 0; i < N_LANES; i++) {
        count += lanes[i].child != 0;
    }
    return count;
}

/* Waits until fewer than `limit` suites are running. Returns whether all that ended passed. */
static bool make_room(Lane *lanes, unsigned limit)
{
    bool ok = true;

    while (count_busy(lanes) >= limit) {
        int status = -1;
        pid_t child = wait(&status);

        if (child <= 0) {
            return false;
        }
        for (unsigned i = 0; i < N_LANES; i++) {
            ok = (lanes[i].child != child || finish_suite(&lanes[i], status == 0)) && ok;
        }
    }
    return ok;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    Lane lanes[N_LANES] = { 0 };
    bool has_any = false;
    bool ok = true;

    support_start();
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (is_chosen(suites[i].info.pName, argv + 1)) {
            has_any = true;
            ok = start_suite(lanes, &suites[i].info) && ok;
            ok = make_room(lanes, suites[i].at_once) && ok;
        }
    }
    ok = make_room(lanes, 1) && ok && has_any;
    puts(ok        ? "All tests passed."
         : has_any ? "Some tests FAILED; see above."
                   : "No suite has such a name.");
    return ok ? 0 : 1;
}
