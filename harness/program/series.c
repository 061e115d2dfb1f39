/* Runs a variant of a program several times over, and checks and times each run. */
#include "harness/program/series.h"

#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/build/make.h"
#include "harness/job/metering.h"
#include "harness/job/schedule.h"
#include "harness/platform/sanitizer.h"
#include "results/stats/stats.h"

#include <math.h>

#define EMPTY_RUNS 15

typedef struct {
    Dispatch *dispatch;
    Expected *expected;
    Start start;
    int n_runs;
    double wall_ns; /* of the last run */
} Series;

static Start start_of(const Site *site, const Build *build, char **environment)
{
    return (Start){ site, build, environment,
                    .meter = platform_meter(site->platform, environment) };
}

static bool fail(const Series *series, Status status, const char *reason)
{
    series->dispatch->status = status;
    g_string_assign(series->dispatch->reason, reason);
    return false;
}

static bool check(const Series *series, const Execution *run, const Printout *printout)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    g_autofree char *err = execution_last_words(run, OUTPUT_STDERR);
    Report *report = &series->dispatch->exchange->report;
    Match match = { .reason = reason };

    if (series->start.site->options->sanitize && sanitizer_complained(err, reason)) {
        return fail(series, STATUS_WRONG, reason->str);
    }
    bool is_right = expected_judge(series->expected, printout, &match);

    report->max_error = fmax(report->max_error, match.max_error);
    if (!is_right) {
        log_append_excerpt(reason, run->code != 0 ? err : "");
        return fail(series, STATUS_WRONG, reason->str);
    }
    return series->start.build->workload->source->time == NULL || printout->time_ns > 0 ||
           (printout->time_ns == 0 && !series->start.site->options->is_timed) ||
           fail(series, STATUS_ERROR,
                isnan(printout->time_ns)
                    ? "--time matches no line of its output that has a number"
                    : "the time that it prints is 0; give it more work, or leave --time out");
}

static void meter(const Series *series, const Execution *run, double time_ns, Round *round)
{
    Report *report = &series->dispatch->exchange->report;
    bool has_meter = series->start.meter != NULL;
    double metered_ns = 0;

    *round = metering_round(&run->metered.reading, llround(time_ns), 1);
    round->marshal_ns = NAN;
    round->consumption = run->consumption;
    report->resident_bytes = fmax(report->resident_bytes, (double)run->metered.resident_bytes);
    metering_count(report, &run->metered.reading, 1, series->n_runs > 1);
    report->blindness =
        has_meter ? MAX(report->blindness, run->metered.blindness) : BLIND_TO_OPENCL;
    for (int i = 0; i < N_PHASES; i++) {
        metered_ns += round->phases_ns[i];
    }
    /* The meter sees the whole process, and the program's own clock may see less. */
    report->misses_times |= time_ns < run->elapsed_ns && metered_ns > time_ns + 1;
}

static bool run_once(Series *series, Round *round)
{
    Dispatch *dispatch = series->dispatch;
    g_autoptr(Execution) run = execution_new(&series->start);

    series->n_runs++;
    series->wall_ns = series->start.expected_ns = run->elapsed_ns;
    dispatch->elapsed_ns += run->elapsed_ns;
    if (run->status != STATUS_OK) {
        return fail(series, run->status, run->reason->str);
    }
    g_autoptr(Printout) printout = printout_new(run, series->start.build->workload->source);

    dispatch->has_report = true;
    meter(series, run,
          series->start.build->workload->source->time != NULL ? fmax(printout->time_ns, 0)
                                                              : run->elapsed_ns,
          round);
    log_list_warnings(dispatch->warnings, printout->remarks);
    log_append_marked(dispatch->reason, printout->remarks, MARK_ON_HOST);
    log_append_marked(dispatch->reason, printout->remarks, MARK_REMARK);
    return check(series, run, printout);
}

/* The second run shows what the others will take. */
static bool run_all(Series *series, const Job *job, Report *report)
{
    Schedule *schedule = &report->schedule;
    bool ok = run_once(series, &report->rounds[0]);
    Costs costs = { .start_ns = series->wall_ns };

    report->first_ns = report->rounds[0].elapsed_ns;
    ok = ok && run_once(series, &report->rounds[0]);
    costs.call_ns = series->wall_ns;
    *schedule =
        job->fits_schedule ? schedule_fit(job->schedule, costs, job->budget_ns) : job->schedule;
    for (int i = 1; ok && i < schedule->warmup + schedule->rounds; i++) {
        ok = run_once(series, &report->rounds[MAX(i - schedule->warmup, 0)]);
    }
    return ok;
}

bool series_run(Dispatch *dispatch, const Site *site, const Build *build, Expected *expected)
{
    Report *report = &dispatch->exchange->report;
    g_autoptr(GError) error = NULL;
    g_autoptr(TemporaryFolder) empty_cache =
        site->options->cold || site->options->sanitize ? temporary_folder_new(&error) : NULL;
    g_auto(GStrv) environment = dispatch_environment(site, build, empty_cache);
    Series series = { dispatch, expected, start_of(site, build, environment), 0, 0 };

    report->fresh_round = -1;
    report->load_ns = NAN;
    report->compared = expected->n_compared;
    return error != NULL ? fail(&series, STATUS_ERROR, error->message)
                         : run_all(&series, &dispatch->exchange->job, report);
}

double series_time_empty_program(const Site *site)
{
    g_autofree char *path = paths_installed("share/breakeven/recipes/empty.c");
    g_autoptr(Workload) workload =
        workload_load(&(Work){ (char *[]){ path, NULL }, true, NULL }, NULL);
    g_autoptr(Build) build = workload != NULL ? build_new_own(workload, site->serial) : NULL;
    double times_ns[EMPTY_RUNS];

    if (build != NULL) {
        make_build(build, site);
    }
    if (build == NULL || build->verdict.status != STATUS_OK) {
        return NAN;
    }
    g_auto(GStrv) environment = dispatch_environment(site, build, NULL);
    Start start = start_of(site, build, environment);

    for (int i = 0; i < EMPTY_RUNS; i++) {
        g_autoptr(Execution) run = execution_new(&start);

        times_ns[i] = run->elapsed_ns;
    }
    return stats_median(times_ns, EMPTY_RUNS);
}
