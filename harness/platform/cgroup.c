/* Reads the limits on memory and CPU time that a container or a batch system has set. */
#include "harness/platform/cgroup.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef double (*ReadLimit)(const char *folder, bool is_unified);

/* Returns NAN if the file has no number in the group of `pattern`, as for "max" and -1. */
static double read_number(const char *folder, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_regex_match(regex, text, 0, &match)) {
        return NAN;
    }
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return g_ascii_strtod(digits, NULL);
}

/* Cached files count as used, but are dropped on demand. */
static double read_free_bytes(const char *folder, bool is_unified)
{
    double limit =
        read_number(folder, is_unified ? "memory.max" : "memory.limit_in_bytes", "^(\\d+)");
    double used =
        read_number(folder, is_unified ? "memory.current" : "memory.usage_in_bytes", "^(\\d+)");
    double cached =
        read_number(folder, "memory.stat",
                    is_unified ? "^active_file (\\d+)" : "^total_active_file (\\d+)") +
        read_number(folder, "memory.stat",
                    is_unified ? "^inactive_file (\\d+)" : "^total_inactive_file (\\d+)");

    return limit - fmax(used - fmax(cached, 0), 0);
}

static double read_cores(const char *folder, bool is_unified)
{
    return read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", "^(\\d+)") /
           read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_period_us", "(\\d+)$");
}

/* A container may see its own group at the top, so the folders below that need not exist. */
static double least_upwards(const char *mount, const char *group, bool is_unified, ReadLimit read)
{
    g_autofree char *folder = g_build_filename(mount, group, NULL);
    g_autofree char *parent = g_path_get_dirname(group);

    return fmin(read(folder, is_unified), g_str_equal(parent, group)
                                              ? INFINITY
                                              : least_upwards(mount, parent, is_unified, read));
}

/* Each line is ID:CONTROLLERS:PATH, and version 2's has no controllers. */
static double least_limit(const char *root, const char *controller, ReadLimit read)
{
    g_autofree char *path = g_build_filename(root, "proc/self/cgroup", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    double least = INFINITY;

    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        g_auto(GStrv) controllers =
            g_strv_length(fields) == 3 ? g_strsplit(fields[1], ",", -1) : NULL;

        if (controllers != NULL &&
            (*controllers == NULL || g_strv_contains((const char **)controllers, controller))) {
            bool is_unified = *controllers == NULL;
            g_autofree char *mount =
                g_build_filename(root, "sys/fs/cgroup", is_unified ? NULL : controller, NULL);

            least = fmin(least, least_upwards(mount, fields[2], is_unified, read));
        }
    }
    return least;
}

double cgroup_free_bytes(const char *root)
{
    return fmax(least_limit(root, "memory", read_free_bytes), 0);
}

double cgroup_cores(const char *root)
{
    return least_limit(root, "cpu", read_cores);
}
