/* Measures a base and its candidate on one case. */
#include "harness/gate/duel.h"

#include "harness/base/process.h"
#include "harness/build/make.h"

#include <math.h>

const char *const metric_names[] = { "time", "translate", NULL };

Duel *duel_new(const Plan *plan, const Case *measured, guint first)
{
    Duel *duel = g_new0(Duel, 1);

    duel->measured = measured;
    duel->first = first;
    for (Side side = 0; side < N_SIDES; side++) {
        duel->cells[side] = cell_new(plan, measured, first + side);
        duel->cells[side]->needs_priming = true;
        duel->cells[side]->is_open_ended = true;
        duel->times_ns[side] = g_array_new(FALSE, FALSE, sizeof(double));
    }
    g_autoptr(Result) candidate = cell_result(duel->cells[SIDE_CANDIDATE]);
    duel->name = result_name(candidate);
    return duel;
}

void duel_free(Duel *duel)
{
    for (Side side = 0; side < N_SIDES; side++) {
        cell_free(duel->cells[side]);
        g_array_unref(duel->times_ns[side]);
    }
    g_free(duel->name);
    g_free(duel);
}

bool duel_can_run(const Duel *duel)
{
    return !duel->cells[SIDE_BASE]->is_finished || !duel->cells[SIDE_CANDIDATE]->is_finished;
}

bool duel_can_be_timed(const Duel *duel)
{
    return !duel->cells[SIDE_BASE]->is_finished && !duel->cells[SIDE_CANDIDATE]->is_finished;
}

void duel_check(Duel *duel, Reference *reference)
{
    Schedule *base = &duel->cells[SIDE_BASE]->schedule;
    Schedule *candidate = &duel->cells[SIDE_CANDIDATE]->schedule;

    for (Side side = 0; side < N_SIDES; side++) {
        while (duel->cells[side]->needs_priming && !duel->cells[side]->is_finished &&
               process_interrupt() == 0) {
            cell_step(duel->cells[side], reference);
        }
    }
    /* Unequal warm-ups or batches would be a difference of their own. */
    base->warmup = MIN(base->warmup, candidate->warmup);
    base->rounds = MIN(base->rounds, candidate->rounds);
    base->batch = MIN(base->batch, candidate->batch);
    *candidate = *base;
    duel->is_checked = process_interrupt() == 0;
}

static double time_call(Cell *cell, Reference *reference)
{
    guint count = cell->samples->len;

    while (cell->samples->len == count && !cell->is_finished && process_interrupt() == 0) {
        cell_step(cell, reference);
    }
    if (cell->samples->len == count) {
        return NAN;
    }
    const GArray *times_ns = g_array_index(cell->samples, Sample, count).times_ns;
    return stats_median((const double *)times_ns->data, times_ns->len);
}

static double time_translation(Cell *cell, Build *build)
{
    double time_ns = make_time_translation(build, &cell->plan->site);

    if (isnan(time_ns) && process_interrupt() == 0) {
        cell_fail(cell, STATUS_ERROR, build->verdict.reason->str);
    }
    return time_ns;
}

double duel_time_pair(Duel *duel, Reference *reference, Metric metric, Side first)
{
    double times_ns[N_SIDES];

    for (Side turn = 0; turn < N_SIDES; turn++) {
        Side side = (first + turn) % N_SIDES;

        times_ns[side] =
            metric == METRIC_TIME
                ? time_call(duel->cells[side], reference)
                : time_translation(duel->cells[side],
                                   subject_build_at(duel->measured->subject, duel->measured->size,
                                                    duel->first + side,
                                                    &duel->cells[side]->plan->site));
        if (isnan(times_ns[side])) {
            return NAN;
        }
    }
    for (Side side = 0; side < N_SIDES; side++) {
        g_array_append_val(duel->times_ns[side], times_ns[side]);
    }
    return times_ns[SIDE_CANDIDATE] / fmax(times_ns[SIDE_BASE], 1e-3);
}

static bool adapts(const Duel *duel)
{
    return duel->cells[SIDE_BASE]->build->adapts || duel->cells[SIDE_CANDIDATE]->build->adapts;
}

GateVerdict duel_examine(const Duel *duel, GString *reason)
{
    g_autoptr(Result) base = cell_result(duel->cells[SIDE_BASE]);
    g_autoptr(Result) candidate = cell_result(duel->cells[SIDE_CANDIDATE]);

    return gate_examine(base, candidate, adapts(duel), reason);
}

bool duel_is_blind(const Duel *duel, GString *reason)
{
    if (!duel->is_checked || !duel_can_be_timed(duel)) {
        return false;
    }
    g_autoptr(Result) base = cell_result(duel->cells[SIDE_BASE]);
    g_autoptr(Result) candidate = cell_result(duel->cells[SIDE_CANDIDATE]);

    /* If the base is metered, a candidate cannot opt out of that. */
    return gate_is_blind(base, candidate,
                         !adapts(duel) && !cell_forgoes_meter(duel->cells[SIDE_BASE]), reason);
}
