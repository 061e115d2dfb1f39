/* Runs all suites, or those whose names contain one of the arguments. */
#include "tests/support.h"

#include <CUnit/Basic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The suites that time things have the machine to themselves. The rest share it, in two lanes. */
typedef enum { LANE_ALONE, LANE_LEFT, LANE_RIGHT, N_LANES } Lane;

// clang-format off
#define FOR_EACH_SUITE(ALONE, LEFT, RIGHT) \
    ALONE(formula) ALONE(signature) ALONE(size) \
    ALONE(stats) ALONE(store) ALONE(table) ALONE(breakeven) ALONE(comparison) ALONE(export) \
    ALONE(history) ALONE(gate_rule) \
    ALONE(compare) ALONE(manifest) ALONE(cache) ALONE(measuring) ALONE(faults) ALONE(usage) \
    ALONE(meter) ALONE(kernels) ALONE(sweep) ALONE(gate) ALONE(campaigns) ALONE(install) \
    LEFT(answers) LEFT(workloads) \
    LEFT(poly_schedules) LEFT(poly_random) LEFT(poly_programs) \
    LEFT(cil_malformed) LEFT(cil_random) LEFT(cil) \
    RIGHT(plot) RIGHT(report) RIGHT(data) RIGHT(ir) RIGHT(passes) RIGHT(plan) RIGHT(estimate) \
    RIGHT(scheduler) RIGHT(learning) RIGHT(omp_auto) \
    RIGHT(omp) RIGHT(omp_refusals) RIGHT(omp_random) RIGHT(omp_flows) RIGHT(omp_programs) \
    RIGHT(runtime) /* last, since it starts OpenCL's threads in its process */
// clang-format on

#define DECLARE(name) extern CU_TestInfo name##_tests[];
FOR_EACH_SUITE(DECLARE, DECLARE, DECLARE)

#define LIST(name, lane) { { .pName = #name, .pTests = name##_tests }, lane },
#define LIST_ALONE(name) LIST(name, LANE_ALONE)
#define LIST_LEFT(name) LIST(name, LANE_LEFT)
#define LIST_RIGHT(name) LIST(name, LANE_RIGHT)

static const struct {
    CU_SuiteInfo info;
    Lane lane;
} suites[] = { FOR_EACH_SUITE(LIST_ALONE, LIST_LEFT, LIST_RIGHT) };

static bool is_chosen(const char *name, char **patterns)
{
    bool chosen = *patterns == NULL;

    for (; *patterns != NULL; patterns++) {
        chosen = chosen || strstr(name, *patterns) != NULL;
    }
    return chosen;
}

static bool lane_is_chosen(Lane lane, char **patterns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (suites[i].lane == lane && is_chosen(suites[i].info.pName, patterns)) {
            return true;
        }
    }
    return false;
}

static bool run_lane(Lane lane, char **patterns)
{
    if (!lane_is_chosen(lane, patterns)) {
        return true;
    }
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (suites[i].lane == lane && is_chosen(suites[i].info.pName, patterns)) {
            CU_register_suites((CU_SuiteInfo[]){ suites[i].info, CU_SUITE_INFO_NULL });
        }
    }
    scratch_open(lane);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool ok = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0 &&
              CU_get_number_of_tests_run() > 0;

    scratch_close();
    CU_cleanup_registry();
    return ok;
}

static pid_t start_lane(Lane lane, char **patterns, FILE *output)
{
    pid_t child = fflush(stdout) == 0 ? fork() : -1;

    if (child == 0) {
        exit(dup2(fileno(output), STDOUT_FILENO) >= 0 && run_lane(lane, patterns) ? 0 : 1);
    }
    return child;
}

static bool has_passed(pid_t child)
{
    int status = -1;

    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Each runs in a child, since a test may kill the strays of its process. The left one's output
 * waits. */
static bool run_side_by_side(char **patterns)
{
    FILE *held = tmpfile();

    if (held == NULL) {
        return false;
    }
    pid_t left = start_lane(LANE_LEFT, patterns, held);
    bool ok = has_passed(start_lane(LANE_RIGHT, patterns, stdout));

    ok = has_passed(left) && ok;
    ok = fseek(held, 0, SEEK_SET) == 0 && ok;
    for (int letter = 0; (letter = getc(held)) != EOF;) {
        putchar(letter);
    }
    return fclose(held) == 0 && ok;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    bool has_any = false;

    for (Lane lane = 0; lane < N_LANES; lane++) {
        has_any |= lane_is_chosen(lane, argv + 1);
    }
    support_start();
    bool ok = run_lane(LANE_ALONE, argv + 1);

    ok = run_side_by_side(argv + 1) && ok && has_any;
    puts(ok        ? "All tests passed."
         : has_any ? "Some tests FAILED; see above."
                   : "No suite has such a name.");
    return ok ? 0 : 1;
}
