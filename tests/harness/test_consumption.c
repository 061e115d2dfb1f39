/* CPU time, memory and energy in records; and --flush-cache. */
#include "harness/job/energy.h"
#include "tests/support.h"

#include <math.h>

#define QUICK " --processes 1 --warmup 0 --rounds 2"

/* It holds 40 MiB, works for 20 ms of its thread's time, and sleeps for 100. */
static const char hog[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n#include "
    "<unistd.h>\n"
    "static double used(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);\n"
    "    return t.tv_sec + 1e-9 * t.tv_nsec; }\n"
    "void hog(int n, int a[n]) {\n"
    "    double start = used(); static char *volatile held;\n"
    "    if (!held) held = memset(malloc(40 << 20), 1, 40 << 20);\n"
    "    while (used() < start + 0.02) {}\n"
    "    usleep(100000); a[0] += 1;\n}\n"
    "int main(void) { int a = 1; hog(1, &a); printf(\"%d\\n\", a); }\n";

static void test_functions_and_programs_have_cpu_time_and_memory(void)
{
    scratch_write("hog.c", hog);
    g_autoptr(Run) function = breakeven("run @hog.c --size 9 --variant serial" QUICK);
    g_autoptr(Run) program = breakeven("run --program @hog.c --variant serial" QUICK);

    for (int i = 0; i < 2; i++) {
        const Result *cell = run_cell(i == 0 ? function : program, "serial");

        CU_ASSERT(cell->consumption.cpu_ns >= 2e7 &&
                  cell->consumption.cpu_ns <= cell->median_ns - 9e7);
        CU_ASSERT(cell->resident_bytes >= 40 << 20);
    }
    CU_ASSERT(run_cell(program, "serial")->resident_bytes < 60 << 20);
}

static void test_rapl_counts_each_package_and_its_memory_once(void)
{
    static const char *const zones[][3] = { { "intel-rapl:0", "package-0\n", "900\n" },
                                            { "intel-rapl:0:0", "core\n", "0\n" },
                                            { "intel-rapl:0:1", "dram\n", "10\n" },
                                            { "intel-rapl-mmio:0", "package-0\n", "0\n" } };

    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        const char *const files[][2] = { { "name", zones[i][1] },
                                         { "energy_uj", zones[i][2] },
                                         { "max_energy_range_uj", "1000\n" } };

        for (size_t k = 0; k < G_N_ELEMENTS(files); k++) {
            g_autofree char *name = g_build_filename("powercap", zones[i][0], files[k][0], NULL);

            scratch_write(name, files[k][1]);
        }
    }
    g_autofree EnergySource *rapl = energy_open_rapl(scratch_path("powercap"));
    g_autofree EnergySource *none = energy_open_rapl(scratch_path("absent"));
    EnergyReading before = energy_read(rapl);
    EnergyReading nothing = energy_read(none);

    scratch_write("powercap/intel-rapl:0/energy_uj", "100\n"); /* it has wrapped */
    scratch_write("powercap/intel-rapl:0:0/energy_uj", "150\n");
    scratch_write("powercap/intel-rapl:0:1/energy_uj", "40\n");
    scratch_write("powercap/intel-rapl-mmio:0/energy_uj", "200\n");
    CU_ASSERT_DOUBLE_EQUAL(energy_since_j(rapl, &before), 230e-6, 1e-9);
    CU_ASSERT(isnan(energy_since_j(none, &nothing)));
    scratch_write("powercap/intel-rapl:0:1/energy_uj", "");
    CU_ASSERT(isnan(energy_since_j(rapl, &before)));
}

static void test_a_card_s_energy_is_that_of_a_call(void)
{
    scratch_write("hog.c", hog);
    scratch_write(
        "nvml.c",
        "int nvmlInit_v2(void) { return 0; }\n"
        "int nvmlDeviceGetHandleByIndex_v2(unsigned i, void **card) { return i == 1 ? 0 : 2; }\n"
        "int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *mj) {\n"
        "    static unsigned long long total; *mj = total += 1500; return 0; }\n");
    g_autoptr(Outcome) built = run_program("cc -shared -fPIC @nvml.c -o @libnvidia-ml.so.1");
    g_autoptr(Run) slow = breakeven("LD_LIBRARY_PATH=@ run @hog.c --size 9 --variant serial" QUICK);
    g_autoptr(Run) fast = breakeven("LD_LIBRARY_PATH=@ run dot --size mini --variant serial" QUICK);

    CU_ASSERT(outcome_succeeded(built));
    CU_ASSERT_DOUBLE_EQUAL(run_cell(slow, "serial")->consumption.gpu_energy_j, 1.5, 1e-9);
    CU_ASSERT(isnan(run_cell(fast, "serial")->consumption.gpu_energy_j));
}

static void test_flushed_calls_are_timed_singly_and_kept_apart(void)
{
    g_autoptr(Run) flushed = breakeven("run dot --size mini --variant serial --flush-cache" QUICK);
    g_autoptr(Run) resumed =
        breakeven("run dot --size mini --variant serial --resume '%s' --out '%s'" QUICK,
                  flushed->out, flushed->out);
    const Result *cell = run_cell(flushed, "serial");

    CU_ASSERT(cell->status == STATUS_OK && cell->flushed && cell->batch == 1);

    ASSERT_CONTAINS(resumed->outcome->err, "with flushed caches");
}

SUITE(consumption, TEST(test_functions_and_programs_have_cpu_time_and_memory),
      TEST(test_rapl_counts_each_package_and_its_memory_once),
      TEST(test_a_card_s_energy_is_that_of_a_call),
      TEST(test_flushed_calls_are_timed_singly_and_kept_apart));
