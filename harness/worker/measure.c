/* The job that calls a variant: a first call, warm-ups and timed rounds, every one checked. */
#include "devices/base/clock.h"
#include "devices/meter/blindness.h"
#include "devices/meter/resident.h"
#include "harness/job/consumption.h"
#include "harness/job/flush.h"
#include "harness/job/metering.h"
#include "harness/job/misses.h"
#include "harness/job/schedule.h"
#include "harness/worker/worker.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* Measures the shortest time in which reading the clock, and its resolution, weigh under 0.5%. */
static double shortest_timable_ns(void)
{
    enum { TICKS = 32 };
    int64_t least_ns = INT64_MAX;

    /* The least of several tries, since an interruption can only lengthen one. */
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t start_ns = clock_ns();
        int64_t last_ns = start_ns;

        for (int ticks = 0; ticks < TICKS;) {
            int64_t this_ns = clock_ns();

            ticks += this_ns != last_ns;
            last_ns = this_ns;
        }
        least_ns = MIN(least_ns, last_ns - start_ns);
    }
    return 200.0 * (double)least_ns / TICKS;
}

typedef struct {
    Worker *worker;
    MeterRead read_meter;
    MeterReadShares read_shares;
    MeterReading reading; /* of the last round */
    int rounds;           /* of any kind, so far */
    int copies;
    bool is_warm; /* all of its code has had its first call */
    double last_call_ns;
} Series;

/* Stands for the standing set whose turn it is. */
#define SET_IN_TURN N_DATA_SETS

static void note_misses(const Worker *worker, int copy, DataSet set, int call)
{
    const Size *size = &worker->job->size;
    Report *report = worker->report;

    report->compared = 0;
    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];

        if (role_is_checked(argument->role)) {
            report->max_error = misses_add(misses_in(worker->misses, size, set, i), argument,
                                           arena_arguments(worker->arena, copy)[i],
                                           worker->data.answers[set][i], call, report->max_error);
            report->compared += (double)argument->count * argument->element.n_fields;
        }
    }
}

/*
 * Consecutive calls get different data sets, within a batch and from one round to the next. Only
 * the first call of a round can get the `wanted` one.
 */
static DataSet data_set(DataSet wanted, int first_call, int copy)
{
    return wanted != SET_IN_TURN && copy == 0 ? wanted
                                              : (DataSet)((first_call + copy) % N_STANDING_SETS);
}

static bool check_round(const Series *series, DataSet wanted, int first_call)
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
        DataSet set = data_set(wanted, first_call, copy);

        if (!worker_check_inputs(worker, copy, set, reason)) {
            return worker_fail(worker, STATUS_WRONG, "%s, in call %d", reason->str,
                               first_call + copy + 1);
        }
        note_misses(worker, copy, set, first_call + copy + 1);
    }
    return true;
}

static bool run_round_on(Series *series, DataSet wanted, Round *round)
{
    Worker *worker = series->worker;
    int first_call = worker->report->calls;

    worker->report->set = data_set(wanted, first_call, 0);
    arena_raise_fences(worker->arena, series->rounds % N_STANDING_SETS);
    for (int copy = 0; copy < series->copies; copy++) {
        arena_restore(worker->arena, copy, &worker->data, data_set(wanted, first_call, copy));
    }
    int64_t marshal_ns = worker_call_hook(worker, worker->marshal_in, series->copies);

    if (worker->job->flushes) {
        flush_caches();
    }
    series->read_meter(&series->reading); /* discards what happened between calls */
    ConsumptionStart start =
        consumption_start(BY_THIS_PROCESS, series->last_call_ns * series->copies);
    int64_t elapsed_ns = worker_call(worker, series->copies);
    Consumption consumption = consumption_since(&start, (double)elapsed_ns, series->copies);

    series->read_meter(&series->reading);
    if (wanted != SET_MIXED) {
        series->read_shares(&worker->report->shares);
        metering_count(worker->report, &series->reading, series->copies, series->is_warm);
    }
    marshal_ns += worker_call_hook(worker, worker->marshal_out, series->copies);
    *round = metering_round(&series->reading, elapsed_ns, series->copies);
    round->marshal_ns = marshal_ns > 0 ? (double)marshal_ns / series->copies : NAN;
    round->consumption = consumption;
    series->last_call_ns = round->elapsed_ns;
    series->rounds++;
    return check_round(series, wanted, first_call);
}

static bool run_round(Series *series, Round *round)
{
    return run_round_on(series, SET_IN_TURN, round);
}

/* Makes the second call, and fits the schedule to what the first two cost. */
static bool fit_schedule(Series *series, Round *second)
{
    Worker *worker = series->worker;
    bool has_compiled = series->reading.builds > 0;
    int64_t start_ns = clock_ns();

    if (!run_round(series, second)) {
        return false;
    }
    Costs costs = { (double)(start_ns - worker->start_ns), clock_since_ns(start_ns) };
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

/* Page faults would lengthen the pause before that one round, and let threads fall asleep. */
static void touch_fresh_inputs(const Worker *worker)
{
    const Size *size = &worker->job->size;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    for (int i = 0; i < size->n_arguments; i++) {
        const volatile char *input = worker->data.inputs[SET_FRESH][i];

        for (size_t offset = 0; offset < size->arguments[i].size_bytes; offset += page_bytes) {
            (void)input[offset];
        }
    }
}

/*
 * The fresh set takes another round in each process, lest it always meet a variant's own rhythm.
 * If no round is left for it, the one that is `done` ran on a set that no process had before.
 */
static bool time_rounds(Series *series, int done)
{
    Worker *worker = series->worker;
    Report *report = worker->report;
    unsigned number = worker->job->fresh_number;
    int rounds = report->schedule.rounds;

    series->copies = report->schedule.batch;
    if (series->copies > 1 && !worker_make_arena(worker, &worker->job->size, series->copies)) {
        return false;
    }
    if (number > 0 && done < rounds) {
        report->fresh_round = rounds - 1 - (int)((number - 1) % (unsigned)(rounds - done));
    }
    for (; done < rounds; done++) {
        if (!run_round_on(series, done == report->fresh_round ? SET_FRESH : SET_IN_TURN,
                          &report->rounds[done])) {
            return false;
        }
    }
    return true;
}

/* It is neither timed nor counted, and comes last, so that a variant cannot adapt to it. */
static bool call_on_mixed_data(Series *series)
{
    Round round;

    fputs(MARK_MIXED_CALL, stderr);
    series->copies = 1;
    return run_round_on(series, SET_MIXED, &round);
}

static bool run_warm_calls(Series *series)
{
    const Job *job = series->worker->job;
    Report *report = series->worker->report;
    double fastest_ns = INFINITY;

    if (!job->fits_schedule) {
        return warm_up(series, 0, &fastest_ns) && time_rounds(series, 0);
    }
    if (!fit_schedule(series, &report->rounds[0])) {
        return false;
    }
    fastest_ns = report->rounds[0].elapsed_ns;
    if (!warm_up(series, 1, &fastest_ns)) {
        return false;
    }
    report->schedule.batch =
        job->size.is_captured || job->flushes
            ? 1
            : schedule_batch(fastest_ns, shortest_timable_ns(), job->size.total_bytes);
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
    worker.misses += misses_bytes(&worker.job->size);
    worker.job = job;
    own.worker = &worker;
    bool ok = data_map(&worker.data, WORKER_PRELUDE_FD, &job->size, false)
                  ? worker_make_arena(&worker, &job->size, 1) && run_round(&own, &round)
                  : worker_fail(&worker, STATUS_ERROR, "there is no memory to map the inputs");

    g_clear_pointer(&worker.arena, arena_free);
    return ok;
}

/* The data sets are shared memory, and more of them is resident later than at an early peak. */
static void note_resident(Report *report)
{
    report->resident_bytes = fmax(report->resident_bytes, (double)resident_peak_bytes(true));
}

bool job_measure(Worker *worker)
{
    Series series = { worker, metering_open(worker->job->meter),
                      metering_open_shares(worker->job->meter), .copies = 1 };
    Report *report = worker->report;
    Round first;

    report->schedule = worker->job->schedule;
    report->fresh_round = -1;
    if (worker->job->fresh_number > 0) {
        touch_fresh_inputs(worker);
    }
    bool ok = (!worker->job->has_prelude || play_prelude(&series)) &&
              worker_make_arena(worker, &worker->job->size, 1) && run_round(&series, &first);
    if (ok) {
        report->first_ns = first.elapsed_ns;
        note_resident(report);
        ok = !worker_warm_up(worker) || run_round(&series, &(Round){ 0 });
        series.is_warm = true;
        ok = ok && run_warm_calls(&series);
        note_resident(report);
        ok = ok && (!worker->job->calls_mixed || call_on_mixed_data(&series));
    }
    report->blindness = blindness_find(&series.reading, report->has_launched);
    return ok;
}
