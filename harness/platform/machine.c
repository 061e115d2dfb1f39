/* Finds facts about the host. */
#include "harness/platform/machine.h"

#include "harness/platform/cgroup.h"

#include <math.h>
#include <sched.h>
#include <stdint.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Returns the first group that `pattern` captures on a line of the file, or "". */
static char *capture(const char *path, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GMatchInfo) match = NULL;

    if (g_file_get_contents(path, &text, NULL, NULL) && g_regex_match(regex, text, 0, &match)) {
        return g_match_info_fetch(match, 1);
    }
    return g_strdup("");
}

/* Threads beyond a quota would be stopped for part of every period, so it is rounded down. */
int machine_cores(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : (int)g_get_num_processors();

    return (int)fmax(fmin(cores, cgroup_cores("/")), 1);
}

size_t machine_free_bytes(void)
{
    g_autofree char *kibibytes = capture("/proc/meminfo", "^MemAvailable:\\s*(\\d+)");
    double free_bytes = fmin(*kibibytes != '\0' ? 1024 * g_ascii_strtod(kibibytes, NULL) : INFINITY,
                             cgroup_free_bytes("/"));

    return free_bytes < 0x1p63 ? (size_t)free_bytes : SIZE_MAX;
}

static const char *cpu_fact(char **kept, const char *pattern)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (*kept == NULL) {
        *kept = capture("/proc/cpuinfo", pattern);
    }
    return *kept;
}

const char *machine_cpu_name(void)
{
    static char *name;

    return *cpu_fact(&name, "^model name\\s*: (.*)$") != '\0' ? name : "host";
}

const char *machine_cpu_features(void)
{
    static char *features;

    return cpu_fact(&features, "^(?:flags|Features)\\s*: (.*)$");
}

/* OpenBLAS falls back to slow kernels on a CPU newer than itself. */
const char *machine_openblas_core(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
        return "SkylakeX";
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return "Haswell";
    }
#endif
    return "";
}

static GStrv command_in(const char *variable, const char *otherwise)
{
    const char *chosen = g_getenv(variable);
    GStrv words = NULL;

    if (chosen == NULL || !g_shell_parse_argv(chosen, NULL, &words, NULL)) {
        words = g_strsplit(otherwise, " ", -1);
    }
    return words;
}

GStrv machine_compiler(void)
{
    return command_in("CC", "cc");
}

GStrv machine_cxx_compiler(void)
{
    return command_in("CXX", "c++");
}

json_t *machine_describe(void)
{
    g_autofree char *system = capture("/etc/os-release", "^PRETTY_NAME=\"?([^\"\\n]*)");
    struct utsname kernel = { 0 };
    json_t *machine = json_object();

    uname(&kernel);
    json_object_set_new(machine, "host", json_from_text(kernel.nodename));
    json_object_set_new(machine, "cpu", json_from_text(machine_cpu_name()));
    json_object_set_new(machine, "cores", json_integer(machine_cores()));
    json_object_set_new(machine, "memory_bytes",
                        json_integer(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
    json_object_set_new(machine, "architecture", json_from_text(kernel.machine));
    json_object_set_new(machine, "system", json_from_text(system));
    json_object_set_new(machine, "kernel", json_from_text(kernel.release));
    return machine;
}
