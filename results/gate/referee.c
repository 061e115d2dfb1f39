/*
 * A sequential sign test. It bets on whether each pair's ratio lies beyond the margin, and rules
 * when the bets have multiplied their stake enough. If the ratios lie beyond it at most half of the
 * time, the stake ever reaches 1/risk with a chance of at most `risk` (Ville's inequality). So the
 * test may look after every pair, and needs no distribution. For identical sides that holds under
 * any noise, because the order within a pair is drawn at random.
 */
#include "results/gate/referee.h"

#include <math.h>

/* Of failing a gate none of whose cells is beyond the margin; it is shared among the cells. */
#define FAIL_RISK 0.01

/* Of passing a cell that is right at the margin. A pass needs every cell, so it is not shared. */
#define PASS_RISK 0.05

#define PAIRS_PER_VISIT 5
#define MAX_PAIRS 10000

/* For cells that can no longer change the outcome: enough to show a clear result. */
#define PAIRS_FOR_INFORMATION 15

/* The log of the stake after `wins` of `count` bets, spread evenly over bolder and shyer bettors.
 */
static double log_evidence(guint wins, guint count)
{
    static const double chances[] = { 0.55, 0.6, 0.67, 0.75, 0.85, 0.93, 0.98 };
    const size_t n_bettors = G_N_ELEMENTS(chances);
    double logs[G_N_ELEMENTS(chances)];
    double most = -INFINITY;
    double sum = 0;

    for (size_t i = 0; i < n_bettors; i++) {
        logs[i] = wins * log(2 * chances[i]) + (count - wins) * log(2 * (1 - chances[i]));
        most = fmax(most, logs[i]);
    }
    for (size_t i = 0; i < n_bettors; i++) {
        sum += exp(logs[i] - most);
    }
    return most + log(sum / (double)n_bettors);
}

static void contest_clear(void *contest)
{
    g_array_unref(((Contest *)contest)->ratios);
}

Referee *referee_new(Terms terms, guint n_contests)
{
    Referee *referee = g_new0(Referee, 1);

    referee->terms = terms;
    referee->most_pairs = MAX_PAIRS;
    referee->contests = g_array_new(FALSE, FALSE, sizeof(Contest));
    g_array_set_clear_func(referee->contests, contest_clear);
    for (guint i = 0; i < n_contests; i++) {
        Contest contest = { .ratios = g_array_new(FALSE, FALSE, sizeof(double)) };

        g_array_append_val(referee->contests, contest);
    }
    return referee;
}

void referee_free(Referee *referee)
{
    g_array_unref(referee->contests);
    g_free(referee);
}

Contest *referee_contest(const Referee *referee, guint index)
{
    return &g_array_index(referee->contests, Contest, index);
}

static bool wants_pair(const Referee *referee, const Contest *contest, double elapsed_ns)
{
    guint count = contest->ratios->len;

    if (!contest->is_timed || count >= MAX_PAIRS ||
        elapsed_ns + contest->pair_ns > referee->terms.limit_ns) {
        return false;
    }
    return referee->terms.uses_all_time ||
           (contest->ruling == RULING_OPEN &&
            count < (contest->is_waived ? PAIRS_FOR_INFORMATION : referee->most_pairs));
}

/* The open cells take turns, so a burst of noise costs each only a few pairs. */
bool referee_next(Referee *referee, double elapsed_ns, guint *index)
{
    for (guint tries = 0; tries <= referee->contests->len && referee->contests->len > 0; tries++) {
        if (referee->n_in_visit < PAIRS_PER_VISIT &&
            wants_pair(referee, referee_contest(referee, referee->current), elapsed_ns)) {
            referee->n_in_visit++;
            *index = referee->current;
            return true;
        }
        referee->current = (referee->current + 1) % referee->contests->len;
        referee->n_in_visit = 0;
    }
    return false;
}

void referee_note_failure(Referee *referee)
{
    referee->most_pairs = MIN(referee->most_pairs, PAIRS_FOR_INFORMATION);
}

void referee_add_pair(Referee *referee, guint index, double ratio, double cost_ns)
{
    Contest *contest = referee_contest(referee, index);

    g_array_append_val(contest->ratios, ratio);
    guint count = contest->ratios->len;
    contest->n_slower += ratio > referee->terms.margin;
    contest->pair_ns += (cost_ns - contest->pair_ns) / count;
    if (contest->ruling != RULING_OPEN) {
        return;
    }
    if (log_evidence(contest->n_slower, count) >= log(referee->contests->len / FAIL_RISK)) {
        contest->ruling = RULING_FAIL;
        if (!contest->is_waived) {
            referee->most_pairs = MIN(referee->most_pairs, MAX(count, PAIRS_FOR_INFORMATION));
        }
    } else if (log_evidence(count - contest->n_slower, count) >= log(1 / PASS_RISK)) {
        contest->ruling = RULING_PASS;
    }
}

/* The upper end is the least margin that these pairs would pass. */
Ratio contest_ratio(const Contest *contest)
{
    guint count = contest->ratios->len;
    g_autofree double *sorted = stats_sorted((const double *)contest->ratios->data, count);
    Ratio ratio = { stats_median(sorted, count), NAN, NAN };

    for (guint wins = count; wins > 0 && log_evidence(wins, count) >= log(1 / PASS_RISK); wins--) {
        ratio.low = sorted[count - wins];
        ratio.high = sorted[wins - 1];
    }
    return ratio;
}
