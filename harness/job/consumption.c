/* Reads the clocks of CPU time and the counters of energy around some work. */
#include "harness/job/consumption.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

/* How often the counters move on. */
#define RAPL_PERIOD_NS 1e6
#define NVML_PERIOD_NS 1e8

static EnergySource *rapl;
static EnergySource *nvml;

/* The process's clock lags by up to a tick for each running thread, unless that one's own is read.
 */
static double own_cpu_ns(void)
{
    DIR *threads = opendir("/proc/self/task");
    struct timespec time;

    for (struct dirent *entry = NULL; threads != NULL && (entry = readdir(threads)) != NULL;) {
        unsigned id = (unsigned)strtoul(entry->d_name, NULL, 10);

        if (id != 0) {
            clock_gettime((clockid_t)(~id << 3 | 6), &time); /* as pthread_getcpuclockid() has it */
        }
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    if (threads != NULL) {
        closedir(threads);
    }
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static double cpu_ns(Consumer consumer)
{
    struct rusage children;

    if (consumer == BY_THIS_PROCESS) {
        return own_cpu_ns();
    }
    getrusage(RUSAGE_CHILDREN, &children);
    return 1e9 * (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           1e3 * (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec);
}

ConsumptionStart consumption_start(Consumer consumer, double expected_ns)
{
    ConsumptionStart start = { .consumer = consumer };

    if (expected_ns >= NVML_PERIOD_NS) {
        nvml = nvml != NULL ? nvml : energy_open_nvml();
        start.nvml = energy_read(nvml);
    }
    if (expected_ns >= RAPL_PERIOD_NS) {
        rapl = rapl != NULL ? rapl : energy_open_rapl(POWERCAP_FOLDER);
        start.rapl = energy_read(rapl);
    }
    start.cpu_ns = cpu_ns(consumer);
    return start;
}

Consumption consumption_since(const ConsumptionStart *start, double elapsed_ns, int calls)
{
    Consumption each = { .cpu_ns = (cpu_ns(start->consumer) - start->cpu_ns) / calls };

    each.energy_j = elapsed_ns >= RAPL_PERIOD_NS ? energy_since_j(rapl, &start->rapl) / calls : NAN;
    each.gpu_energy_j =
        elapsed_ns >= NVML_PERIOD_NS ? energy_since_j(nvml, &start->nvml) / calls : NAN;
    return each;
}
