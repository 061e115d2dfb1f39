/* Runs all suites, or those whose names contain one of the arguments. */
#include "tests/support.h"

#include <CUnit/Basic.h>
#include <string.h>

// clang-format off
#define FOR_EACH_SUITE(X) \
    X(formula) X(signature) X(size) \
    X(stats) X(store) X(table) X(breakeven) X(comparison) X(export) X(history) X(gate_rule) \
    X(plot) X(report) \
    X(compare) X(manifest) X(cache) X(measuring) X(faults) X(usage) X(meter) \
    X(data) X(kernels) X(sweep) X(gate) X(campaigns) X(install) \
    X(ir) X(passes) X(plan) X(omp) X(omp_refusals) X(omp_random) X(omp_flows) X(omp_programs) \
    X(answers) X(workloads) \
    X(runtime) /* last, since it starts OpenCL's threads in this process */
// clang-format on

#define DECLARE(name) extern CU_TestInfo name##_tests[];
FOR_EACH_SUITE(DECLARE)

#define LIST(name) { .pName = #name, .pTests = name##_tests },
static const CU_SuiteInfo suites[] = { FOR_EACH_SUITE(LIST) };

static bool is_chosen(const char *name, char **patterns)
{
    bool chosen = *patterns == NULL;

    for (; *patterns != NULL; patterns++) {
        chosen = chosen || strstr(name, *patterns) != NULL;
    }
    return chosen;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (is_chosen(suites[i].pName, argv + 1)) {
            CU_register_suites((CU_SuiteInfo[]){ suites[i], CU_SUITE_INFO_NULL });
        }
    }
    support_start();
    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool ok = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0 &&
              CU_get_number_of_tests_run() > 0;
    support_end();
    CU_cleanup_registry();
    return ok ? 0 : 1;
}
