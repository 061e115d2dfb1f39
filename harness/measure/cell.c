/* Measures one variant on one case, a process at a time. */
#include "harness/measure/cell.h"

#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/process.h"
#include "harness/check/examine.h"
#include "harness/check/review.h"
#include "harness/dispatch/dispatch.h"
#include "harness/job/misses.h"
#include "results/base/groups.h"

#include <math.h>
#include <string.h>

/* How far past its budget a cell may be heading before it loses its remaining processes. */
#define BUDGET_SLACK 1.25

/* A variant is said to replay if at least so many processes ran, and three in four looked so. */
#define REPLAY_PROCESSES 6

static const Schedule short_schedule = { .processes = 1, .rounds = 1, .batch = 1 };

const Schedule *cell_wanted_schedule(const Cell *cell)
{
    const Options *options = cell->plan->site.options;

    return cell->build->workload->files != NULL ? &options->program_schedule : &options->schedule;
}

Cell *cell_new(const Plan *plan, const Case *measured, guint variant_index)
{
    Cell *cell = g_new0(Cell, 1);

    cell->plan = plan;
    cell->measured = measured;
    cell->variant = plan->variants->pdata[variant_index];
    cell->build = subject_build_at(measured->subject, measured->size, variant_index, &plan->site);
    cell->status = cell->build->verdict.status;
    cell->reason = g_string_new(cell->build->verdict.reason->str);
    cell->is_finished = cell->status != STATUS_OK;
    cell->schedule = *cell_wanted_schedule(cell);
    cell->has_fitted_schedule = !plan->site.options->is_timed;
    /* Otherwise the first process at a size might compile, and those at the next size not. */
    cell->needs_priming = plan->site.options->purpose == PURPOSE_SWEEP && !plan->site.options->cold;
    cell->samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_set_clear_func(cell->samples, sample_clear);
    cell->doubts = g_ptr_array_new_with_free_func(g_free);
    cell->warnings = json_array();
    return cell;
}

void cell_free(Cell *cell)
{
    json_decref(cell->shares);
    json_decref(cell->warnings);
    g_ptr_array_unref(cell->doubts);
    g_free(cell->excuse);
    g_array_unref(cell->samples);
    g_string_free(cell->reason, TRUE);
    g_free(cell);
}

static void add_doubt(Cell *cell, const char *doubt)
{
    if (!texts_contain(cell->doubts, doubt)) {
        g_ptr_array_add(cell->doubts, g_strdup(doubt));
    }
}

static void take_doubts(Cell *cell, const Reference *reference)
{
    for (guint i = 0; i < reference->warnings->len; i++) {
        add_doubt(cell, reference->warnings->pdata[i]);
    }
}

/* A wrong value comes before whatever else ended the process. */
static void judge_misses(Cell *cell, Dispatch *dispatch, Reference *reference, char *misses)
{
    g_auto(Review) review = review_misses(reference, misses);
    Report *report = &dispatch->exchange->report;

    report->max_error = fmax(report->max_error, review.max_error);
    if (review.is_wrong && !dispatch->is_sanitizer_finding) {
        dispatch->status = STATUS_WRONG;
        g_string_assign(dispatch->reason, review.reason->str);
    } else if (review.is_weak) {
        add_doubt(cell, review.reason->str);
    }
    if (!review.is_wrong && review.is_excused && cell->excuse == NULL) {
        cell->excuse = g_strdup(review.is_weak ? "" : review.reason->str);
    }
}

static Dispatch *prepare_process(const Cell *cell, const Reference *reference,
                                 const Reference *prelude, Schedule schedule)
{
    const Site *site = &cell->plan->site;
    Dispatch *dispatch =
        dispatch_new(JOB_MEASURE, site, reference->size, prelude != NULL ? prelude->size : NULL,
                     reference->subject->reference, cell->build);

    dispatch->exchange->job.schedule = schedule;
    dispatch->exchange->job.budget_ns = site->options->budget_s * 1e9;
    dispatch->prelude_fd = prelude != NULL ? prelude->fd : -1;
    return dispatch;
}

static bool run_process(Cell *cell, Dispatch *dispatch, Reference *reference, Reference *prelude)
{
    Exchange *exchange = dispatch->exchange;

    if (!reference_dispatch(reference, dispatch, cell->build) &&
        status_is_failure(dispatch->status)) {
        g_string_append(dispatch->reason,
                        review_describe_set(reference->size, exchange->report.set));
    }
    judge_misses(cell, dispatch, reference, exchange->misses);
    if (prelude != NULL) {
        judge_misses(cell, dispatch, prelude, exchange->misses + misses_bytes(reference->size));
    }
    for (size_t i = 0; i < json_array_size(dispatch->warnings); i++) {
        json_append_text_once(cell->warnings,
                              json_string_value(json_array_get(dispatch->warnings, i)));
    }
    return dispatch->status == STATUS_OK;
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
    cell->has_report = true;
    cell->has_launched |= report->has_launched;
    cell->has_fallen_back |= report->has_fallen_back;
    cell->device = *report->device.name != '\0' ? report->device : cell->device;
    cell->blindness = cell->blindness != BLIND_NEVER ? cell->blindness : report->blindness;
    cell->misses_bytes |= report->misses_bytes;
    cell->misses_times |= report->misses_times;
    cell->max_error = fmax(cell->max_error, report->max_error);
    cell->compared = report->compared;
    cell->device_bytes = fmax(cell->device_bytes, report->device_bytes);
    cell->resident_bytes = fmax(cell->resident_bytes, report->resident_bytes);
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
    cell->has_fitted_schedule = true;
    if (cell->needs_priming) {
        cell->needs_priming = false;
        return;
    }
    Sample sample = sample_take(&dispatch->exchange->report);
    g_array_append_val(cell->samples, sample);
    cell->spent_ns += dispatch->elapsed_ns;
    /* The first process may have paid for compiling, so only later ones can overturn its plan. */
    if (options->is_timed && !cell->is_open_ended && cell->samples->len > 1 &&
        cell->spent_ns + dispatch->elapsed_ns / 2 > BUDGET_SLACK * options->budget_s * 1e9) {
        cell->schedule.processes = (int)cell->samples->len;
    }
    cell->is_finished = !cell->is_open_ended && (int)cell->samples->len >= cell->schedule.processes;
}

static void fail_aside(Cell *cell, Dispatch *dispatch, const char *where)
{
    if (process_interrupt() == 0) {
        cell->max_error = fmax(cell->max_error, dispatch->exchange->report.max_error);
        cell_fail(cell, dispatch->status, g_string_prepend(dispatch->reason, where)->str);
    }
}

/* A process that has had this size would still hold its buffers, so it takes another. */
static void time_resized(Cell *cell, Reference *reference)
{
    Reference *prelude = reference_prelude(reference);

    if (prelude == NULL) {
        return;
    }
    g_autoptr(Dispatch) dispatch = prepare_process(cell, reference, prelude, short_schedule);
    if (run_process(cell, dispatch, reference, prelude)) {
        g_array_index(cell->samples, Sample, cell->samples->len - 1).resized_ns =
            dispatch->exchange->report.first_ns;
    } else {
        fail_aside(cell, dispatch, "around a change of size: ");
    }
}

/* A fault that hides in the rounding of a long sum shows in a short one. */
static void check_smaller(Cell *cell, Reference *reference)
{
    Reference *smaller = examine_smaller(reference);

    cell->is_checked_smaller = true;
    if (smaller == NULL) {
        return;
    }
    g_autoptr(Dispatch) dispatch = prepare_process(cell, smaller, NULL, short_schedule);
    g_autofree char *size = size_to_text(smaller->size);
    g_autofree char *where = g_strdup_printf("at the smaller size %s: ", size);

    dispatch->exchange->job.calls_mixed = smaller->has_mixed;
    if (!run_process(cell, dispatch, smaller, NULL)) {
        fail_aside(cell, dispatch, where);
    }
}

static void check_means(const Cell *cell, Dispatch *dispatch)
{
    const Options *options = cell->plan->site.options;
    const Report *report = &dispatch->exchange->report;
    const char *lack = options->sanitize && report->has_real_device
                           ? "it chose a device other than Oclgrind, so --sanitize did not apply"
                       : options->emulation.link != NULL && report->blindness != BLIND_NEVER
                           ? "the meter does not see its transfers, so --link did not apply"
                           : NULL;

    if (lack != NULL && dispatch->status == STATUS_OK) {
        dispatch->status = STATUS_UNAVAILABLE;
        g_string_assign(dispatch->reason, lack);
    }
}

/* Returns NULL unless the process ended `ok`. */
static Dispatch *measure(Cell *cell, Reference *reference)
{
    g_autoptr(Dispatch) dispatch = prepare_process(cell, reference, NULL, cell->schedule);
    const Report *report = &dispatch->exchange->report;
    Job *job = &dispatch->exchange->job;

    job->fits_schedule = !cell->has_fitted_schedule;
    job->calls_mixed = reference->has_mixed && cell->n_processes == 0;
    job->fresh_number = reference_refresh(reference, cell->fresh_number);
    cell->fresh_number = MAX(cell->fresh_number, job->fresh_number);
    cell->load_before = cell->n_processes == 0 ? load_read() : cell->load_before;
    run_process(cell, dispatch, reference, NULL);
    cell->load_after = load_read();
    take_doubts(cell, reference);
    check_means(cell, dispatch);
    if (dispatch->status != STATUS_OK && process_interrupt() != 0) {
        return NULL;
    }
    if (dispatch->has_report) {
        absorb(cell, report);
    }
    if (dispatch->status != STATUS_OK) {
        cell_fail(cell, dispatch->status, dispatch->reason->str);
        return NULL;
    }
    cell->n_processes++;
    cell->n_replayed +=
        cell->plan->site.options->is_timed &&
        sample_looks_replayed(report, reference->fresh_call_ns / reference->call_ns);
    return g_steal_pointer(&dispatch);
}

static bool is_suspected(const Cell *cell)
{
    return 4 * cell->n_replayed >= 3 * cell->n_processes;
}

/* One slow round may be noise, so a cell that ends under suspicion runs more, unrecorded. */
static void look_for_replay(Cell *cell, Reference *reference)
{
    while (cell->is_finished && is_suspected(cell) && cell->n_processes < REPLAY_PROCESSES) {
        g_autoptr(Dispatch) dispatch = measure(cell, reference);

        if (dispatch == NULL) {
            return;
        }
    }
    cell->replays |= is_suspected(cell) && cell->n_processes >= REPLAY_PROCESSES;
    for (guint i = 0; cell->replays && i < cell->samples->len; i++) {
        sample_keep_fresh(&g_array_index(cell->samples, Sample, i));
    }
    if (cell->replays) {
        add_doubt(cell, MARK_WEAK "it takes over twice as long on data that it has not seen, as if "
                                  "it replayed stored answers; so only those rounds are its time");
    }
}

void cell_step(Cell *cell, Reference *reference)
{
    if (reference->status != STATUS_OK) {
        cell_fail(cell, reference->status, reference->reason);
        return;
    }
    g_autoptr(Dispatch) dispatch = measure(cell, reference);

    if (dispatch != NULL && !cell->is_checked_smaller &&
        (cell->excuse != NULL || reference->defers)) {
        check_smaller(cell, reference);
    }
    if (dispatch == NULL || cell->status != STATUS_OK || process_interrupt() != 0) {
        return;
    }
    add_process(cell, dispatch);
    if (cell->plan->site.options->resized) {
        time_resized(cell, reference);
    }
    if (cell->status == STATUS_OK) {
        look_for_replay(cell, reference);
    }
}

bool cell_forgoes_meter(const Cell *cell)
{
    const char *layers = g_environ_getenv(cell->build->environment, ENV_LAYERS);

    return layers == NULL || strstr(layers, cell->plan->site.platform->meter) == NULL ||
           !g_strv_contains(
               (const char *[]){ "", "auto", "split", "cpu", "opencl", "openmp", "openacc", NULL },
               cell->build->target);
}

void cell_prolong(Cell *cell)
{
    cell->schedule.processes *= 2;
    cell->is_finished = false;
}
