/* Reads the flags of `gate`. */
#include "harness/gate/flags.h"

#include "harness/base/error.h"
#include "harness/gate/duel.h"

#include <math.h>

void gate_flags_register(GateFlags *flags, Invocation *invocation)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        { "base", 0, 0, text, (void *)&flags->bases,
          "The variant to compare with, or one for each candidate", "LIST" },
        { "candidate", 0, 0, text, (void *)&flags->candidates, "The variants to judge", "LIST" },
        { "variant", 0, 0, text, (void *)&flags->both,
          "Take these for both sides, as with --base-ref", "LIST" },
        { "base-ref", 0, 0, text, (void *)&flags->base_ref,
          "Take the base from this git revision; {root} names each side's tree", "REV" },
        { "prepare", 0, 0, text, (void *)&flags->prepare,
          "Build each side with this shell command, at the top of its tree", "COMMAND" },
        { "base-workloads", 0, 0, G_OPTION_ARG_NONE, &flags->base_workloads,
          "Take the base's workloads from there too, to gate the kernels themselves", NULL },
        { "margin", 0, 0, text, (void *)&flags->margin,
          "Allow the candidate to take this much longer (" DEFAULT_MARGIN "%)", "PERCENT" },
        { "time-limit", 0, 0, text, (void *)&flags->time_limit,
          "Stop measuring after this long (" DEFAULT_TIME_LIMIT ")", "SECONDS" },
        { "use-all-time", 0, 0, G_OPTION_ARG_NONE, &flags->uses_all_time,
          "Go on until then, to record pairs for 'calibrate'", NULL },
        { "metric", 0, 0, text, (void *)&flags->metric,
          "Gate the time of a call, or of the translate step (time)", "time|translate" },
        { "accept", 0, 0, text, (void *)&flags->accept,
          "Waive the cells in this file: on each line, a name and a reason", "FILE" },
        { "undecided", 0, 0, text, (void *)&flags->undecided,
          "Exit with 0 or 1 on an open verdict (3)", "pass|fail" },
        { "markdown", 0, 0, text, (void *)&flags->markdown,
          "Write the summary here too, besides gate.md in --out", "FILE" },
        { "junit", 0, 0, text, (void *)&flags->junit,
          "Write JUnit XML here too, besides gate.xml in --out", "FILE" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
}

bool read_percentage(const char *flag, const char *text, double *ratio, GError **error)
{
    char *unit = NULL;
    double percent = g_ascii_strtod(text, &unit);

    if (unit == text || !(percent >= 0) || !isfinite(percent) ||
        (*unit != '\0' && !g_str_equal(unit, "%"))) {
        return harness_fail(error, "%s takes a percentage, as in 5 or 5%%, not '%s'", flag, text);
    }
    /* Nobody means a twentieth of a percent by 0.05, but some may mean half of one by 0.5. */
    if (percent > 0 && percent < 1 && *unit == '\0') {
        percent *= 100;
        print_warning("%s %s is taken as %g%%; write %s%% if that was meant", flag, text, percent,
                      text);
    }
    *ratio = 1 + percent / 100;
    return true;
}

bool read_time_limit(const char *text, double *limit_ns, GError **error)
{
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);

    *limit_ns = number * (*unit == 'm' ? 60e9 : 1e9);
    return (number > 0 && isfinite(*limit_ns) &&
            g_regex_match_simple("^(s|m|min)?$", unit, G_REGEX_RAW, 0)) ||
           harness_fail(
               error,
               "--time-limit takes a positive number of seconds, or minutes as in 8m, not '%s'",
               text);
}

static bool resolve_sides(GateFlags *flags, GError **error)
{
    const char *shared = flags->both != NULL || flags->base_ref == NULL ? flags->both
                         : flags->bases != NULL                         ? flags->bases
                                                                        : flags->candidates;

    if (flags->both != NULL && (flags->bases != NULL || flags->candidates != NULL)) {
        return harness_fail(
            error, "--variant names both sides, so it does not go with --base or --candidate");
    }
    if (shared == NULL && (flags->bases == NULL || flags->candidates == NULL)) {
        return harness_fail(error,
                            "a gate needs --base and --candidate, or --variant with --base-ref");
    }
    flags->bases = flags->bases != NULL ? flags->bases : g_strdup(shared);
    flags->candidates = flags->candidates != NULL ? flags->candidates : g_strdup(shared);
    return flags->base_ref != NULL || !flags->base_workloads ||
           harness_fail(error, "--base-workloads needs --base-ref");
}

bool gate_flags_resolve(GateFlags *flags, const Options *options, GError **error)
{
    flags->terms.uses_all_time = flags->uses_all_time;
    if (options->devices->len > 1 || options->thread_counts->len > 1) {
        return harness_fail(error, "a gate takes one --device and one --threads");
    }
    return resolve_sides(flags, error) &&
           harness_check_choice("metric", flags->metric, metric_names, error) &&
           harness_check_choice("value of --undecided", flags->undecided,
                                (const char *[]){ "pass", "fail", NULL }, error) &&
           read_percentage("--margin", flags->margin != NULL ? flags->margin : DEFAULT_MARGIN,
                           &flags->terms.margin, error) &&
           read_time_limit(flags->time_limit != NULL ? flags->time_limit : DEFAULT_TIME_LIMIT,
                           &flags->terms.limit_ns, error);
}

void gate_flags_clear(GateFlags *flags)
{
    char *texts[] = { flags->bases,   flags->candidates, flags->both,       flags->base_ref,
                      flags->prepare, flags->margin,     flags->time_limit, flags->metric,
                      flags->accept,  flags->undecided,  flags->markdown,   flags->junit };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
}
