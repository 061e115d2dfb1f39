/* The job that calls a variant: a first call, warm-ups and timed rounds, every one checked. */
#include "harness/worker/compare.h"
#include "harness/worker/metering.h"
#include "harness/worker/schedule.h"
#include "harness/worker/timer.h"
#include "harness/worker/worker.h"

#include <math.h>

typedef struct {
    Worker *worker;
    MeterRead read_meter;
    MeterReadShares read_shares;
    MeterReading reading; /* of the last round */
    Tally tally;
    int rounds; /* of any kind, so far */
    int copies;
} Series;

static bool check_outputs(Series *series, int copy, int set, GString *reason)
{
    const Worker *worker = series->worker;
    const Size *size = &worker->job->size;

    series->tally.compared = 0;
    for (int i = 0; i < size->n_arguments; i++) {
        char *const *parts = worker->data.parts[set][i];
        Expected expected = { .answer = parts[DATA_ANSWER],
                              .widened = worker->job->may_excuse ? parts[DATA_WIDENED] : NULL,
                              .scales = worker->data.scales[set][i] };

        if (role_is_checked(size->arguments[i].role) &&
            !compare_output(&size->arguments[i], arena_arguments(worker->arena, copy)[i], &expected,
                            &series->tally, reason)) {
            worker->report->is_float_miss = series->tally.is_float_miss;
            return false;
        }
    }
    return true;
}

/* Consecutive calls get different data sets, within a batch and from one round to the next. */
static int data_set(int call)
{
    return call % N_DATA_SETS;
}

static bool check_round(Series *series, int first_call)
{
    Worker *worker = series->worker;
    g_autoptr(GString) reason = g_string_new(NULL);

    if (series->reading.is_unfinished) {
        return worker_fail(worker, STATUS_WRONG,
                           "it returns while the device is still working, in call %d",
                           worker->report->calls);
    }
    if (!arena_check_fences(worker->arena, reason)) {
        return worker_fail(worker, STATUS_WRONG, "%s, in call %d", reason->str,
                           worker->report->calls);
    }
    for (int copy = 0; copy < series->copies; copy++) {
        int set = data_set(first_call + copy);

        if (!check_outputs(series, copy, set, reason) ||
            !worker_check_inputs(worker, copy, set, reason)) {
            return worker_fail(worker, STATUS_WRONG, "%s, in call %d", reason->str,
                               first_call + copy + 1);
        }
    }
    return true;
}

static bool run_round(Series *series, Round *round)
{
    Worker *worker = series->worker;
    int first_call = worker->report->calls;

    arena_raise_fences(worker->arena, data_set(series->rounds));
    for (int copy = 0; copy < series->copies; copy++) {
        arena_restore(worker->arena, copy, &worker->data, data_set(first_call + copy));
    }
    int64_t marshal_ns = worker_call_hook(worker, worker->marshal_in, series->copies);

    series->read_meter(&series->reading); /* discards what happened between calls */
    int64_t elapsed_ns = worker_call(worker, series->copies);
    series->read_meter(&series->reading);
    series->read_shares(&worker->report->shares);

    marshal_ns += worker_call_hook(worker, worker->marshal_out, series->copies);
    *round = metering_round(&series->reading, elapsed_ns, series->copies);
    round->marshal_ns = marshal_ns > 0 ? (double)marshal_ns / series->copies : NAN;
    metering_count(worker->report, &series->reading, series->copies, series->rounds > 0);
    series->rounds++;
    return check_round(series, first_call);
}

/* Makes the second call, and fits the schedule to what the first two cost. */
static bool fit_schedule(Series *series, Round *second)
{
    Worker *worker = series->worker;
    bool has_compiled = series->reading.builds > 0;
    int64_t start_ns = timer_now_ns();

    if (!run_round(series, second)) {
        return false;
    }
    Costs costs = { (double)(start_ns - worker->start_ns), (double)(timer_now_ns() - start_ns) };
    if (has_compiled && !worker->job->cold) {
        /* Later processes will find the program in a cache. */
        costs.start_ns -= fmax(worker->report->first_ns - second->elapsed_ns, 0);
    }
    worker->report->schedule = schedule_fit(worker->job->schedule, costs, worker->job->budget_ns);
    return true;
}

/* Runs the warm-ups from the `done`th on, and lowers `fastest_ns` to the fastest. */
static bool warm_up(Series *series, int done, double *fastest_ns)
{
    for (; done < series->worker->report->schedule.warmup; done++) {
        Round round;

        if (!run_round(series, &round)) {
            return false;
        }
        *fastest_ns = fmin(*fastest_ns, round.elapsed_ns);
    }
    return true;
}

static bool time_rounds(Series *series, int done)
{
    Worker *worker = series->worker;
    Report *report = worker->report;

    series->copies = report->schedule.batch;
    if (series->copies > 1 && !worker_make_arena(worker, &worker->job->size, series->copies)) {
        return false;
    }
    for (; done < report->schedule.rounds; done++) {
        if (!run_round(series, &report->rounds[done])) {
            return false;
        }
    }
    return true;
}

static bool run_warm_calls(Series *series)
{
    const Job *job = series->worker->job;
    Report *report = series->worker->report;
    double fastest_ns = INFINITY;

    if (!job->settles_schedule) {
        return warm_up(series, 0, &fastest_ns) && time_rounds(series, 0);
    }
    if (!fit_schedule(series, &report->rounds[0])) {
        return false;
    }
    fastest_ns = report->rounds[0].elapsed_ns;
    if (!warm_up(series, 1, &fastest_ns)) {
        return false;
    }
    report->schedule.batch = schedule_batch(fastest_ns, timer_shortest_ns(), job->size.total_bytes);
    /* The second call was the first warm-up or, where there are none, the first timed round. */
    return time_rounds(series, report->schedule.warmup == 0 && report->schedule.batch == 1);
}

static bool play_prelude(const Series *series)
{
    g_autofree Job *job = g_memdup2(series->worker->job, sizeof *job);
    Worker worker = *series->worker;
    Series own = *series;
    Round round;

    job->size = job->prelude;
    /* Only the size that is timed has a widened reference to excuse a long sum by. */
    for (int i = 0; job->may_excuse && i < job->size.n_arguments; i++) {
        job->size.arguments[i].tolerance = INFINITY;
    }
    job->may_excuse = false;
    worker.job = job;
    own.worker = &worker;
    bool ok = data_map(&worker.data, WORKER_PRELUDE_FD, &job->size, false)
                  ? worker_make_arena(&worker, &job->size, 1) && run_round(&own, &round)
                  : worker_fail(&worker, STATUS_ERROR, "there is no memory to map the inputs");

    g_clear_pointer(&worker.arena, arena_free);
    return ok;
}

bool job_measure(Worker *worker)
{
    Series series = { worker, metering_open(worker->job->meter),
                      metering_open_shares(worker->job->meter), .copies = 1 };
    Report *report = worker->report;
    Round first;

    report->schedule = worker->job->schedule;
    bool ok = (!worker->job->has_prelude || play_prelude(&series)) &&
              worker_make_arena(worker, &worker->job->size, 1) && run_round(&series, &first);
    if (ok) {
        report->first_ns = first.elapsed_ns;
        ok = run_warm_calls(&series);
    }
    report->max_error = series.tally.max_error;
    report->compared = (double)series.tally.compared;
    report->excused = series.tally.excused;
    metering_survey(report);
    return ok;
}
