/* Runs a gate: first every cell once, for what noise cannot hide, and then pairs in turns. */
#include "harness/gate/gate.h"

#include "devices/base/clock.h"
#include "harness/base/process.h"
#include "harness/gate/waivers.h"
#include "harness/job/data.h"
#include "harness/plan/sizes.h"
#include "harness/platform/machine.h"

#include <math.h>

/* Each holds a descriptor open. */
#define MAX_KEPT_REFERENCES 200

typedef struct {
    Campaign *campaign;
    const GateRules *rules;
    GPtrArray *duels;
    Referee *referee;
    int64_t start_ns;

    /* The duels take turns, so their answers are kept for as long as memory allows. */
    GHashTable *references; /* by Case */
    double spare_bytes;
    const Case *passing; /* the one whose reference did not fit, and goes when the next comes */
} Gate;

static double elapsed_ns(const Gate *gate)
{
    return clock_since_ns(gate->start_ns);
}

static Reference *reference_for(Gate *gate, const Case *measured)
{
    Reference *reference = g_hash_table_lookup(gate->references, measured);
    double size_bytes = (double)data_kept_bytes(measured->size);

    if (reference != NULL) {
        return reference;
    }
    g_hash_table_remove(gate->references, g_steal_pointer(&gate->passing));
    if (size_bytes <= gate->spare_bytes &&
        g_hash_table_size(gate->references) < MAX_KEPT_REFERENCES) {
        gate->spare_bytes -= size_bytes;
    } else {
        gate->passing = measured;
    }
    reference = campaign_reference(gate->campaign, measured);
    g_hash_table_insert(gate->references, (Case *)measured, reference);
    return reference;
}

static double find_spare_bytes(const Plan *plan)
{
    double largest_bytes = 0;

    for (guint i = 0; i < plan->cases->len; i++) {
        largest_bytes = fmax(largest_bytes,
                             (double)data_peak_bytes(((const Case *)plan->cases->pdata[i])->size));
    }
    return ((double)machine_free_bytes() - largest_bytes) / 2;
}

static GateVerdict examine(const Gate *gate, const Duel *duel, GString *reason)
{
    GateVerdict verdict = duel_examine(duel, reason);

    return verdict == GATE_SKIPPED && gate->campaign->plan->site.options->strict ? GATE_FAIL
                                                                                 : verdict;
}

/* Tells the referee what is known of a duel apart from its timing. */
static void brief_referee(const Gate *gate, guint index)
{
    const Duel *duel = gate->duels->pdata[index];
    g_autoptr(GString) reason = g_string_new(NULL);
    Contest *contest = referee_contest(gate->referee, index);

    contest->is_timed = duel_can_be_timed(duel);
    contest->is_waived = duel->waiver != NULL;
    if (examine(gate, duel, reason) == GATE_FAIL && !contest->is_waived) {
        referee_note_failure(gate->referee);
    }
}

static void check_all(Gate *gate)
{
    gate->campaign->progress.n_steps = gate->duels->len;
    for (guint i = 0; i < gate->duels->len && process_interrupt() == 0 &&
                      elapsed_ns(gate) < gate->rules->terms.limit_ns;
         i++) {
        Duel *duel = gate->duels->pdata[i];

        progress_begin(&gate->campaign->progress, duel->name);
        duel_check(duel, duel_can_run(duel) ? reference_for(gate, duel->measured) : NULL);
        brief_referee(gate, i);
        gate->campaign->progress.n_done++;
    }
}

static void show_progress(const Gate *gate)
{
    guint n_open = 0;

    for (guint i = 0; i < gate->duels->len; i++) {
        n_open += referee_contest(gate->referee, i)->is_timed &&
                  referee_contest(gate->referee, i)->ruling == RULING_OPEN;
    }
    g_autofree char *text =
        g_strdup_printf("timing: %u of %u cells are open, at most %.0f s left", n_open,
                        gate->duels->len, (gate->rules->terms.limit_ns - elapsed_ns(gate)) * 1e-9);
    progress_tell(&gate->campaign->progress, text);
}

static void time_all(Gate *gate)
{
    Metric metric = gate->rules->metric;
    guint index = 0;

    while (process_interrupt() == 0 && referee_next(gate->referee, elapsed_ns(gate), &index)) {
        Duel *duel = gate->duels->pdata[index];
        double start_ns = elapsed_ns(gate);
        double ratio = duel_time_pair(
            duel, metric == METRIC_TIME ? reference_for(gate, duel->measured) : NULL, metric,
            g_rand_boolean(gate->campaign->random) ? SIDE_BASE : SIDE_CANDIDATE);

        if (isnan(ratio)) {
            brief_referee(gate, index);
        } else {
            referee_add_pair(gate->referee, index, ratio, elapsed_ns(gate) - start_ns);
        }
        show_progress(gate);
    }
}

static GateVerdict judge(const Gate *gate, guint index, GString *reason)
{
    const Duel *duel = gate->duels->pdata[index];
    GateVerdict verdict = duel->is_checked ? examine(gate, duel, reason) : GATE_UNDECIDED;

    if (!duel->is_checked) {
        g_string_assign(reason, "the gate ended before it was checked");
    } else if (verdict == GATE_UNDECIDED) {
        verdict =
            gate_judge(referee_contest(gate->referee, index), gate->rules->terms.margin, reason);
    }
    if (verdict != GATE_FAIL && duel_is_blind(duel, reason)) {
        verdict = GATE_UNDECIDED;
    }
    if (duel->waiver != NULL && verdict >= GATE_UNDECIDED) {
        g_string_prepend(g_string_prepend_c(reason, '\n'), duel->waiver);
        return GATE_WAIVED;
    }
    return verdict;
}

static json_t *median_of(const GArray *values)
{
    return json_from_number(stats_median((const double *)values->data, values->len));
}

static json_t *describe_duel(const Gate *gate, guint index)
{
    const Duel *duel = gate->duels->pdata[index];
    const Contest *contest = referee_contest(gate->referee, index);
    g_autoptr(GString) reason = g_string_new(NULL);
    GateVerdict verdict = judge(gate, index, reason);
    Ratio ratio = contest_ratio(contest);
    json_t *line = json_pack("{ss so}", "type", TYPE_GATE_CELL, "name", json_from_text(duel->name));

    json_object_set_new(line, "workload", json_from_text(duel->measured->subject->workload->name));
    json_object_set_new(line, "size", sizes_describe(duel->measured->size));
    json_object_set_new(line, "base", json_from_text(duel->cells[SIDE_BASE]->variant->label));
    json_object_set_new(line, "candidate",
                        json_from_text(duel->cells[SIDE_CANDIDATE]->variant->label));
    json_object_set_new(line, "verdict", json_string(gate_verdict_name(verdict)));
    json_object_set_new(line, "reason", json_from_text(g_strchomp(reason->str)));
    json_object_set_new(line, "base_ns", median_of(duel->times_ns[SIDE_BASE]));
    json_object_set_new(line, "candidate_ns", median_of(duel->times_ns[SIDE_CANDIDATE]));
    json_object_set_new(line, "ratio", json_from_number(ratio.value));
    json_object_set_new(line, "ratio_range", json_from_range(ratio.low, ratio.high));
    json_object_set_new(line, "pairs", json_integer(contest->ratios->len));
    json_object_set_new(line, "pair_ns", json_from_number(round(contest->pair_ns)));
    json_object_set_new(
        line, "ratios",
        json_from_numbers((const double *)contest->ratios->data, contest->ratios->len));
    return line;
}

static bool record_duel(const Gate *gate, guint index, json_t *cells, GError **error)
{
    const Duel *duel = gate->duels->pdata[index];
    json_t *line = describe_duel(gate, index);

    json_array_append_new(cells, line);
    for (Side side = 0; side < N_SIDES && duel->is_checked; side++) {
        if (!campaign_record_cell(gate->campaign, duel->cells[side], error)) {
            return false;
        }
    }
    return campaign_record(gate->campaign, line, error);
}

/* A gate that has seen too little may fail, but never pass. */
static void conclude(const Gate *gate, const json_t *cells, json_t *line)
{
    GateVerdict verdict = GATE_SKIPPED;
    guint n_unchecked = 0;
    guint n_blind = 0;
    guint n_pairs = 0;
    g_autoptr(GString) reason = g_string_new(NULL);

    for (guint i = 0; i < gate->duels->len; i++) {
        const Duel *duel = gate->duels->pdata[i];

        verdict = MAX(verdict, gate_verdict_of(json_array_get(cells, i)));
        n_unchecked += !duel->is_checked;
        n_blind += duel->waiver == NULL && duel_is_blind(duel, reason);
        n_pairs += referee_contest(gate->referee, i)->ratios->len;
    }
    const char *problem =
        verdict == GATE_FAIL ? ""
        : n_unchecked > 0    ? "the gate ended before every cell was checked; raise --time-limit"
        : n_blind > 0 ? "the gate could not look: a check is weak, or the meter missed something; "
                        "mend that, or waive the cell with --accept"
        : verdict == GATE_SKIPPED ? "nothing was measured: no cell works at the base; a tool that "
                                    "has to be built needs --prepare"
        : n_pairs == 0 && verdict == GATE_WAIVED
            ? "nothing was measured: every cell that could have been is waived"
        : n_pairs == 0 ? "nothing was measured: no pair fitted into --time-limit"
                       : "";
    json_object_set_new(
        line, "verdict",
        json_string(*problem != '\0' ? "error" : gate_verdict_name(MAX(verdict, GATE_PASS))));
    json_object_set_new(line, "problem", json_string(problem));
    json_object_set_new(line, "metric", json_string(metric_names[gate->rules->metric]));
    json_object_set_new(line, "margin", json_real(gate->rules->terms.margin));
    json_object_set_new(line, "elapsed_ns", json_from_number(elapsed_ns(gate)));
}

static GPtrArray *list_duels(const Plan *plan, const GPtrArray *waivers)
{
    GPtrArray *duels = g_ptr_array_new_with_free_func((GDestroyNotify)duel_free);

    for (guint i = 0; i < plan->cases->len; i++) {
        for (guint v = 0; v < plan->variants->len; v += N_SIDES) {
            Duel *duel = duel_new(plan, plan->cases->pdata[i], v);

            duel->waiver = waivers_find(waivers, duel->name);
            g_ptr_array_add(duels, duel);
        }
    }
    return duels;
}

bool gate_run(Campaign *campaign, const GateRules *rules, json_t *cells, json_t *line,
              GError **error)
{
    g_autoptr(GPtrArray) duels = list_duels(campaign->plan, rules->waivers);
    g_autoptr(Referee) referee = referee_new(rules->terms, duels->len);
    g_autoptr(GHashTable) references =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)reference_free);
    Gate gate = {
        campaign, rules, duels, referee, clock_ns(), references, find_spare_bytes(campaign->plan),
        NULL
    };
    bool ok = true;

    check_all(&gate);
    json_object_set_new(line, "check_ns", json_from_number(elapsed_ns(&gate)));
    time_all(&gate);
    progress_end(&campaign->progress);
    for (guint i = 0; ok && i < duels->len; i++) {
        ok = record_duel(&gate, i, cells, error);
    }
    conclude(&gate, cells, line);
    return ok;
}
