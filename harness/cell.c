/* Measures one variant on one case, a process at a time. */
#include "harness/cell.h"

#include "devices/protocol.h"
#include "harness/dispatch.h"
#include "harness/log.h"
#include "harness/process.h"
#include "harness/sizes.h"
#include "results/stats.h"

#include <math.h>

/* How far past its budget a cell may be heading before it loses its remaining processes. */
#define BUDGET_SLACK 1.25

static void sample_clear(void *sample)
{
    g_array_unref(((Sample *)sample)->times_ns);
}

Cell *cell_new(const Plan *plan, const Case *measured, guint variant_index)
{
    Cell *cell = g_new0(Cell, 1);

    cell->plan = plan;
    cell->measured = measured;
    cell->variant = plan->variants->pdata[variant_index];
    cell->build = measured->subject->builds->pdata[variant_index];
    cell->status = cell->build->verdict.status;
    cell->reason = g_string_new(cell->build->verdict.reason->str);
    cell->is_finished = cell->status != STATUS_OK;
    cell->schedule = plan->site.options->schedule;
    cell->is_settled = !plan->site.options->is_timed;
    /* Otherwise the first process at a size might compile, and those at the next size not. */
    cell->needs_priming = plan->site.options->purpose == PURPOSE_SWEEP && !plan->site.options->cold;
    cell->samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_set_clear_func(cell->samples, sample_clear);
    return cell;
}

void cell_free(Cell *cell)
{
    json_decref(cell->shares);
    g_array_unref(cell->samples);
    g_string_free(cell->reason, TRUE);
    g_free(cell);
}

static Dispatch *run_process(const Cell *cell, const Reference *reference, Schedule schedule,
                             bool settles_schedule)
{
    const Site *site = &cell->plan->site;
    Dispatch *dispatch = dispatch_new(JOB_MEASURE, site, reference->size,
                                      reference->subject->reference, cell->build);
    Job *job = &dispatch->exchange->job;

    job->schedule = schedule;
    job->settles_schedule = settles_schedule;
    job->budget_ns = site->options->budget_s * 1e9;
    job->may_excuse = cell->may_excuse;
    dispatch_run(dispatch, site, cell->build, reference->fd);
    return dispatch;
}

static bool passes_at_smaller_size(const Cell *cell)
{
    const Subject *subject = cell->measured->subject;
    g_autofree Size *size = sizes_smaller(subject->workload->signature, cell->measured->size);
    g_autoptr(Reference) reference = size ? reference_compute(cell->plan, subject, size) : NULL;

    if (reference == NULL || reference->status != STATUS_OK) {
        return false;
    }
    g_autoptr(Dispatch) dispatch =
        run_process(cell, reference, (Schedule){ .processes = 1, .rounds = 1, .batch = 1 }, false);
    return dispatch->status == STATUS_OK;
}

static Sample take_sample(const Report *report)
{
    Sample sample = { g_array_new(FALSE, FALSE, sizeof(double)), report->first_ns, NAN,
                      report->load_ns, report->rounds[0] };

    for (int i = 0; i < report->schedule.rounds; i++) {
        g_array_append_val(sample.times_ns, report->rounds[i].elapsed_ns);
    }
    double median_ns = stats_median((const double *)sample.times_ns->data, sample.times_ns->len);
    for (int i = 1; i < report->schedule.rounds; i++) {
        if (fabs(report->rounds[i].elapsed_ns - median_ns) <
            fabs(sample.typical.elapsed_ns - median_ns)) {
            sample.typical = report->rounds[i];
        }
    }
    return sample;
}

/* Foreign code can reach the report, so its counts are held to the arrays' sizes. */
static json_t *list_shares(const MeterShares *shares)
{
    json_t *list = json_array();

    for (int i = 0; i < MIN(shares->n_loops, METER_MAX_LOOPS); i++) {
        const MeterLoop *loop = &shares->loops[i];
        g_autofree char *place = g_strndup(loop->place, sizeof loop->place);
        g_autofree char *name = g_path_get_basename(place);
        int64_t count = loop->n_turns > 0 ? (loop->n_turns - 1) / MAX(loop->every, 1) + 1 : 0;
        json_t *values = json_array();

        for (int64_t k = 0; k < MIN(count, METER_MAX_SHARES); k++) {
            json_array_append_new(values, json_from_number(round(1e3 * loop->shares[k]) / 1e3));
        }
        json_array_append_new(list, json_pack("{so sI sI so}", "loop", json_from_text(name),
                                              "steps", (json_int_t)loop->n_turns, "every",
                                              (json_int_t)loop->every, "offloaded", values));
    }
    return list;
}

static void absorb(Cell *cell, const Report *report)
{
    bool can_meter = platform_meter(cell->plan->site.platform, cell->build->environment) != NULL;

    cell->has_report = true;
    cell->excused |= report->excused;
    cell->has_launched |= report->has_launched;
    cell->renderer = *report->renderer.name != '\0' ? report->renderer : cell->renderer;
    cell->is_unmetered |= report->uses_other_device || (report->uses_opencl && !can_meter);
    cell->misses_bytes |= report->misses_bytes;
    cell->misses_times |= report->misses_times;
    cell->max_error = fmax(cell->max_error, report->max_error);
    cell->compared = report->compared;
    cell->device_bytes = fmax(cell->device_bytes, report->device_bytes);
    json_decref(cell->shares);
    cell->shares = list_shares(&report->shares);
    for (int i = 0; i < N_COUNTERS; i++) {
        cell->counters[i] = fmax(cell->counters[i], report->counters[i]);
    }
}

void cell_fail(Cell *cell, Status status, const char *reason)
{
    cell->is_finished = true;
    cell->status = status;
    g_string_assign(cell->reason, reason);
}

static void add_process(Cell *cell, const Dispatch *dispatch)
{
    const Options *options = cell->plan->site.options;

    log_append_marked(cell->reason, dispatch->reason->str, MARK_ON_HOST);
    log_append_marked(cell->reason, dispatch->reason->str, MARK_REMARK);
    cell->schedule = dispatch->exchange->report.schedule;
    cell->is_settled = true;
    if (cell->needs_priming) {
        cell->needs_priming = false;
        return;
    }
    Sample sample = take_sample(&dispatch->exchange->report);
    g_array_append_val(cell->samples, sample);
    cell->spent_ns += dispatch->elapsed_ns;
    /* The first process may have paid for compiling, so only later ones can overturn its plan. */
    if (options->is_timed && !cell->is_open_ended && cell->samples->len > 1 &&
        cell->spent_ns + dispatch->elapsed_ns / 2 > BUDGET_SLACK * options->budget_s * 1e9) {
        cell->schedule.processes = (int)cell->samples->len;
    }
    cell->is_finished = !cell->is_open_ended && (int)cell->samples->len >= cell->schedule.processes;
}

/* Returns whether the process is to be run again, now that its miss may be excused. */
static bool earns_excuse(Cell *cell, Reference *reference, const Dispatch *dispatch)
{
    bool earns = dispatch->has_report && dispatch->exchange->report.is_float_miss &&
                 !cell->may_excuse && passes_at_smaller_size(cell) && reference_widen(reference);

    cell->may_excuse |= earns;
    return earns;
}

/* A process that has had this size would still hold its buffers, so it takes another. */
static void time_resized(Cell *cell, Reference *reference)
{
    const Site *site = &cell->plan->site;
    const Reference *prelude = reference_prelude(reference);

    if (prelude == NULL) {
        return;
    }
    g_autoptr(Dispatch) dispatch = dispatch_new(JOB_MEASURE, site, reference->size,
                                                reference->subject->reference, cell->build);
    Job *job = &dispatch->exchange->job;

    job->schedule = (Schedule){ .processes = 1, .rounds = 1, .batch = 1 };
    job->may_excuse = cell->may_excuse;
    job->has_prelude = true;
    job->prelude = *prelude->size;
    dispatch->prelude_fd = prelude->fd;
    if (dispatch_run(dispatch, site, cell->build, reference->fd)) {
        g_array_index(cell->samples, Sample, cell->samples->len - 1).resized_ns =
            dispatch->exchange->report.first_ns;
        cell->excused |= dispatch->exchange->report.excused;
    } else if (earns_excuse(cell, reference, dispatch)) {
        time_resized(cell, reference);
    } else if (process_interrupt() == 0) {
        cell_fail(cell, dispatch->status,
                  g_string_prepend(dispatch->reason, "around a change of size: ")->str);
    }
}

void cell_step(Cell *cell, Reference *reference)
{
    if (reference->status != STATUS_OK) {
        cell_fail(cell, reference->status, reference->reason);
        return;
    }
    g_autoptr(Dispatch) dispatch = run_process(cell, reference, cell->schedule, !cell->is_settled);

    if (earns_excuse(cell, reference, dispatch)) {
        return;
    }
    if (dispatch->status != STATUS_OK && process_interrupt() != 0) {
        return;
    }
    if (dispatch->has_report) {
        absorb(cell, &dispatch->exchange->report);
    }
    if (dispatch->status == STATUS_OK) {
        add_process(cell, dispatch);
    } else {
        cell_fail(cell, dispatch->status, dispatch->reason->str);
    }
    if (dispatch->status == STATUS_OK && cell->plan->site.options->resized) {
        time_resized(cell, reference);
    }
}

void cell_prolong(Cell *cell)
{
    cell->schedule.processes *= 2;
    cell->is_finished = false;
}
