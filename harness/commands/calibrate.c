/* breakeven calibrate. */
#include "harness/base/error.h"
#include "harness/commands/commands.h"
#include "harness/gate/flags.h"
#include "results/base/columns.h"
#include "results/gate/replay.h"

#include <stdio.h>

#define MAX_GATES 1000000

typedef struct {
    char *margin;
    GStrv time_limits;
    GStrv slowdowns;
    int n_gates;
    gint64 seed;
} Flags;

static bool add_row(Columns *columns, const Pool *pool, const Flags *flags, const char *time_limit,
                    const char *slowdown, GError **error)
{
    static const GateVerdict shown[] = { GATE_PASS, GATE_UNDECIDED, GATE_FAIL };
    Terms terms = { 0 };
    double ratio = 1;

    if (!read_percentage("--margin", flags->margin != NULL ? flags->margin : DEFAULT_MARGIN,
                         &terms.margin, error) ||
        !read_time_limit(time_limit, &terms.limit_ns, error) ||
        !read_percentage("--slowdown", slowdown, &ratio, error)) {
        return false;
    }
    Replays replays = pool_replay(pool, terms, ratio, (guint)flags->n_gates, (guint32)flags->seed);
    columns_addf(columns, "%g s", terms.limit_ns * 1e-9);
    columns_addf(columns, "%g%%", 100 * (ratio - 1));
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        columns_addf(columns, "%.1f%%", 100.0 * replays.counts[shown[i]] / flags->n_gates);
    }
    columns_addf(columns, "%.0f s", replays.median_ns * 1e-9);
    columns_addf(columns, "%.0f s", replays.longest_ns * 1e-9);
    return true;
}

static bool calibrate(const char *folder, const Flags *flags, GError **error)
{
    g_autoptr(GPtrArray) time_limits = options_split(
        flags->time_limits != NULL ? flags->time_limits : (char *[]){ DEFAULT_TIME_LIMIT, NULL });
    g_autoptr(GPtrArray) slowdowns =
        options_split(flags->slowdowns != NULL ? flags->slowdowns : (char *[]){ "0,7,15", NULL });
    g_autoptr(Columns) columns =
        columns_new("rrrrrrr", "limit|slowdown|pass|undecided|fail|median time|longest");
    g_autoptr(Results) results = results_load(folder, error);
    g_autoptr(Pool) pool = results != NULL ? pool_new(results, error) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);

    if (pool == NULL) {
        g_prefix_error(error, "%s: ", folder);
        return false;
    }
    for (guint i = 0; i < time_limits->len * slowdowns->len; i++) {
        if (!add_row(columns, pool, flags, time_limits->pdata[i / slowdowns->len],
                     slowdowns->pdata[i % slowdowns->len], error)) {
            return false;
        }
    }
    g_string_printf(
        out,
        "%d gates for each row, replayed from %u pairs of %u cells; a slowdown is in one cell\n",
        flags->n_gates, pool->n_pairs, pool->cells->len);
    columns_render(columns, out);
    return fputs(out->str, stdout) >= 0;
}

ExitStatus cmd_calibrate(Invocation *invocation, GError **error)
{
    Flags flags = { .n_gates = 1000, .seed = 1 };
    const GOptionEntry entries[] = {
        { "slowdown", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&flags.slowdowns,
          "Make one cell's candidate slower by these percentages (0,7,15)", "LIST" },
        { "margin", 0, 0, G_OPTION_ARG_FILENAME, (void *)&flags.margin,
          "The gates' margin (" DEFAULT_MARGIN "%)", "PERCENT" },
        { "time-limit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&flags.time_limits,
          "Their limits, in seconds (" DEFAULT_TIME_LIMIT ")", "LIST" },
        { "gates", 0, 0, G_OPTION_ARG_INT, &flags.n_gates, "How many to replay for each (1000)",
          "N" },
        { "seed", 0, 0, G_OPTION_ARG_INT64, &flags.seed, "For drawing the pairs (1)", "N" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    bool ok = invocation_parse(invocation, 1, 1, error) &&
              ((flags.n_gates >= 1 && flags.n_gates <= MAX_GATES) ||
               harness_fail(error, "--gates must be from 1 to %d", MAX_GATES)) &&
              calibrate(invocation->words[0], &flags, error);
    g_strfreev(flags.slowdowns);
    g_strfreev(flags.time_limits);
    g_free(flags.margin);
    return ok ? EXIT_FINE : EXIT_USAGE;
}
