/* What the cores neither idled away nor spent on us went to other work, or to other guests. */
#include "harness/platform/load.h"

#include "devices/base/clock.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

/* A third of a core is heavy on a small machine, and an eighth of them all on a large one. */
#define HEAVY_CORES 0.33
#define HEAVY_SHARE 0.125

static double cpu_time_s(int who)
{
    struct rusage usage = { 0 };

    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static double tick_s(void)
{
    return 1.0 / (double)sysconf(_SC_CLK_TCK);
}

static double fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);

    return g_ascii_strtod(digits, NULL);
}

/* A core's line in /proc/stat starts with its user, nice, system, idle and iowait ticks. */
LoadReading load_read(void)
{
    LoadReading reading = { .wall_s = (double)clock_ns() * 1e-9,
                            .own_s = cpu_time_s(RUSAGE_SELF) + cpu_time_s(RUSAGE_CHILDREN) };
    g_autoptr(GRegex) line = g_regex_new("^cpu(\\d+) \\d+ \\d+ \\d+ (\\d+) (\\d+)",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        g_file_get_contents("/proc/stat", &text, NULL, NULL)) {
        for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            if (CPU_ISSET((size_t)fetch_number(match, 1), &allowed)) {
                reading.idle_s += (fetch_number(match, 2) + fetch_number(match, 3)) * tick_s();
                reading.n_cores++;
            }
        }
    }
    reading.idle_s = reading.idle_s > 0 ? reading.idle_s : NAN; /* some sandboxes show only zeros */
    return reading;
}

static double taken_s(LoadReading start, LoadReading end)
{
    return end.n_cores * (end.wall_s - start.wall_s) - (end.idle_s - start.idle_s) -
           (end.own_s - start.own_s);
}

double load_between(LoadReading start, LoadReading end)
{
    double wall_s = end.wall_s - start.wall_s;

    return wall_s < 2 * tick_s() || isnan(taken_s(start, end))
               ? NAN
               : round(100 * fmax(taken_s(start, end), 0) / wall_s) / 100;
}

/* Each core's idle time is rounded to a tick. */
bool load_is_heavy(LoadReading start, LoadReading end)
{
    return taken_s(start, end) - end.n_cores * tick_s() >
           fmax(HEAVY_CORES, HEAVY_SHARE * end.n_cores) * (end.wall_s - start.wall_s);
}
