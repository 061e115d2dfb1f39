/* Runs the suites whose names contain an argument; or, without any, all but the long ones; or, with
 * --quick or --long, just those. */
#include "tests/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_SLOTS 64

/*
 * The suites that time things have the machine to themselves. The rest share it, longest first.
 * The quick ones are those of `make check`, and the long ones those of `make test-workloads`.
 */
// clang-format off
#define FOR_EACH_SUITE(ALONE, LONG, SLOW, QUICK) \
    ALONE(cache) ALONE(measuring) ALONE(faults) ALONE(usage) ALONE(meter) ALONE(kernels) ALONE(sweep) \
    ALONE(gate) ALONE(campaigns) ALONE(records) LONG(image_libraries) LONG(all_kernels) LONG(all_checks) \
    LONG(poly_schedules) LONG(workloads) \
    SLOW(image) SLOW(omp) SLOW(cil) SLOW(faithful) SLOW(omp_programs) \
    SLOW(omp_auto) SLOW(verdicts) SLOW(fuzz) SLOW(split) SLOW(gpu) SLOW(omp_flows) SLOW(poly_random) \
    SLOW(poly_programs) SLOW(access) SLOW(nodes) SLOW(omp_random) SLOW(answers) SLOW(plot) SLOW(frontend) \
    SLOW(whole_programs) SLOW(capture) SLOW(wrapper) SLOW(offloading) SLOW(openacc) SLOW(peers) SLOW(poly_background) SLOW(consumption) \
    QUICK(cil_random) QUICK(install) QUICK(report) QUICK(paper) QUICK(scheduler) QUICK(omp_refusals) \
    QUICK(runtime) QUICK(cil_malformed) QUICK(data) QUICK(limits) QUICK(ir) QUICK(store) QUICK(export) \
    QUICK(learning) QUICK(passes) QUICK(layers) QUICK(plan) QUICK(estimate) QUICK(balance) QUICK(ranges) \
    QUICK(cgroup) QUICK(formula) QUICK(signature) QUICK(size) QUICK(stats) QUICK(table) QUICK(breakeven) \
    QUICK(comparison) QUICK(history) QUICK(gate_rule) QUICK(compare) QUICK(manifest)

#define DECLARE(name) extern CU_TestInfo name##_tests[];
#define LIST_ALONE(name) { { .pName = #name, .pTests = name##_tests }, .is_alone = true },
#define LIST_LONG(name) { { .pName = #name, .pTests = name##_tests }, .is_long = true },
#define LIST_SLOW(name) { { .pName = #name, .pTests = name##_tests }, .is_quick = false },
#define LIST_QUICK(name) { { .pName = #name, .pTests = name##_tests }, .is_quick = true },
// clang-format on

FOR_EACH_SUITE(DECLARE, DECLARE, DECLARE, DECLARE)

static const struct {
    CU_SuiteInfo info;
    bool is_alone;
    bool is_long;
    bool is_quick;
} suites[] = { FOR_EACH_SUITE(LIST_ALONE, LIST_LONG, LIST_SLOW, LIST_QUICK) };

/* Each suite runs in a child, since a test may kill the strays of its process. */
typedef struct {
    pid_t child; /* 0 while the slot is free */
    const char *name;
    FILE *output; /* it is shown when the suite ends */
    gint64 start_us;
} Slot;

static bool is_chosen(size_t index, char **patterns)
{
    bool chosen = *patterns == NULL && !suites[index].is_long;

    for (; *patterns != NULL; patterns++) {
        chosen = chosen || strstr(suites[index].info.pName, *patterns) != NULL ||
                 (suites[index].is_quick && g_str_equal(*patterns, "--quick")) ||
                 (suites[index].is_long && g_str_equal(*patterns, "--long"));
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

static bool run_suite(const CU_SuiteInfo *suite, unsigned slot)
{
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return false;
    }
    CU_register_suites((CU_SuiteInfo[]){ *suite, CU_SUITE_INFO_NULL });
    scratch_open(slot);
    CU_set_test_start_handler(announce);
    CU_set_test_complete_handler(judge);
    bool ok =
        CU_run_all_tests() == CUE_SUCCESS && n_failed == 0 && CU_get_number_of_tests_run() > 0;

    scratch_close();
    CU_cleanup_registry();
    return ok;
}

static bool start_suite(Slot *slots, const CU_SuiteInfo *suite)
{
    unsigned number = 0;

    while (number + 1 < MAX_SLOTS && slots[number].child != 0) {
        number++;
    }
    FILE *output = tmpfile();
    pid_t child = output != NULL && fflush(stdout) == 0 ? fork() : -1;

    if (child == 0) {
        exit(dup2(fileno(output), STDOUT_FILENO) >= 0 && run_suite(suite, number) ? 0 : 1);
    }
    slots[number] = (Slot){ MAX(child, 0), suite->pName, output, g_get_monotonic_time() };
    return child > 0;
}

static bool finish_suite(Slot *slot, bool has_passed)
{
    bool ok = fseek(slot->output, 0, SEEK_SET) == 0 && has_passed;

    for (int letter = 0; !has_passed && (letter = getc(slot->output)) != EOF;) {
        putchar(letter);
    }
    printf("%-16s %s in %.0f s\n", slot->name, has_passed ? "passed" : "FAILED",
           (double)(g_get_monotonic_time() - slot->start_us) / G_USEC_PER_SEC);
    slot->child = 0;
    return fclose(slot->output) == 0 && ok;
}

static unsigned count_busy(const Slot *slots)
{
    unsigned count = 0;

    for (unsigned i = 0; i < MAX_SLOTS; i++) {
        count += slots[i].child != 0;
    }
    return count;
}

/* Waits until fewer than `limit` suites are running. Returns whether all that ended passed. */
static bool make_room(Slot *slots, unsigned limit)
{
    bool ok = true;

    while (count_busy(slots) >= limit) {
        int status = -1;
        pid_t child = wait(&status);

        if (child <= 0) {
            return false;
        }
        for (unsigned i = 0; i < MAX_SLOTS; i++) {
            ok = (slots[i].child != child || finish_suite(&slots[i], status == 0)) && ok;
        }
    }
    return ok;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    Slot slots[MAX_SLOTS] = { 0 };
    unsigned n_slots = MIN(g_get_num_processors(), MAX_SLOTS);
    bool has_any = false;
    bool ok = true;

    support_start();
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (is_chosen(i, argv + 1)) {
            has_any = true;
            ok = start_suite(slots, &suites[i].info) && ok;
            ok = make_room(slots, suites[i].is_alone ? 1 : n_slots) && ok;
        }
    }
    ok = make_room(slots, 1) && ok && has_any;
    puts(ok        ? "All tests passed."
         : has_any ? "Some tests FAILED; see above."
                   : "No suite has such a name.");
    return ok ? 0 : 1;
}
