/* Judges one cell of a gate. */
#include "results/gate/verdict.h"

#include "results/base/quantity.h"

#include <math.h>

static const char *const names[N_GATE_VERDICTS] = { "skipped", "waived", "pass", "undecided",
                                                    "fail" };

const char *gate_verdict_name(GateVerdict verdict)
{
    return names[verdict];
}

GateVerdict gate_verdict_of(const json_t *line)
{
    GateVerdict verdict = GATE_SKIPPED;

    while (verdict < GATE_FAIL && !g_str_equal(json_text_at(line, "verdict"), names[verdict])) {
        verdict++;
    }
    return verdict;
}

static GateVerdict examine_statuses(const Result *base, const Result *candidate, GString *reason)
{
    if (status_is_failure(base->status)) {
        g_string_printf(reason, "the base is broken already (%s), and the candidate is '%s'\n%s",
                        status_name(base->status), status_name(candidate->status), base->reason);
        return GATE_SKIPPED;
    }
    if (status_is_failure(candidate->status) || base->status == STATUS_OK) {
        g_string_printf(reason, "the candidate is '%s', where the base is '%s'\n%s",
                        status_name(candidate->status), status_name(base->status),
                        candidate->reason);
        return GATE_FAIL;
    }
    g_string_printf(reason, "the base is '%s', and the candidate '%s'\n%s",
                    status_name(base->status), status_name(candidate->status), base->reason);
    return GATE_SKIPPED;
}

static void examine_counters(const Result *base, const Result *candidate, GString *reason)
{
    static const char *const words[N_COUNTERS] = {
        [COUNTER_BUILDS] = "programs built", [COUNTER_LAUNCHES] = "launches",
        [COUNTER_UPLOADS] = "uploads",       [COUNTER_UPLOAD_BYTES] = "bytes uploaded",
        [COUNTER_DOWNLOADS] = "downloads",   [COUNTER_DOWNLOAD_BYTES] = "bytes downloaded",
    };

    for (int i = 0; i < N_COUNTERS; i++) {
        if (candidate->counters[i] > base->counters[i]) {
            g_string_append_printf(reason, "%s%s rose from %.0f to %.0f",
                                   reason->len > 0 ? ", " : "in a warm call, ", words[i],
                                   base->counters[i], candidate->counters[i]);
        }
    }
}

GateVerdict gate_examine(const Result *base, const Result *candidate, bool adapts, GString *reason)
{
    g_string_truncate(reason, 0);
    if (base->status != STATUS_OK || candidate->status != STATUS_OK) {
        return examine_statuses(base, candidate, reason);
    }
    /* Against a base on the host, using the device at all is no regression. */
    if (adapts || g_strcmp0(base->target, "cpu") == 0) {
        return GATE_UNDECIDED;
    }
    if (candidate->partly_on_host && !base->partly_on_host) {
        g_string_printf(reason,
                        "the candidate leaves work to the host, which the base does not\n%s",
                        candidate->reason);
        return GATE_FAIL;
    }
    examine_counters(base, candidate, reason);
    return reason->len > 0 ? GATE_FAIL : GATE_UNDECIDED;
}

static bool lacks_counters(const Result *cell)
{
    double sum = 0;

    for (int i = 0; i < N_COUNTERS; i++) {
        sum += cell->counters[i];
    }
    return isnan(sum);
}

bool gate_is_blind(const Result *base, const Result *candidate, bool needs_counters,
                   GString *reason)
{
    const Result *unseen = lacks_counters(candidate) ? candidate : base;

    if (candidate->weak) {
        g_string_printf(reason, "a wrong candidate could have passed the check\n%s",
                        candidate->reason);
        return true;
    }
    if (needs_counters && g_strcmp0(base->target, "cpu") != 0 && lacks_counters(unseen)) {
        g_string_printf(reason,
                        "the meter did not see all that '%s' launches and moves; --no-meter gates "
                        "its results and its time alone\n%s",
                        unseen->variant, unseen->reason);
        return true;
    }
    return false;
}

GateVerdict gate_judge(const Contest *contest, double margin, GString *reason)
{
    Ratio ratio = contest_ratio(contest);

    g_string_truncate(reason, 0);
    if (contest->ruling == RULING_PASS) {
        return GATE_PASS;
    }
    g_string_printf(reason, "the candidate takes over %g%% longer in %u of %u pairs",
                    100 * (margin - 1), contest->n_slower, contest->ratios->len);
    if (contest->ruling == RULING_FAIL) {
        return GATE_FAIL;
    }
    if (!isnan(ratio.high)) {
        g_string_append_printf(reason, "; so far, that rules out only a change beyond %s",
                               quantity_change(ratio.high).text);
    } else {
        g_string_append(reason, ", which is too few to tell");
    }
    return GATE_UNDECIDED;
}
