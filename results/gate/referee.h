/*
 * referee.h: decides which cell of a gate gets the next pair of processes, and when each is
 * settled. Live gates and replayed ones share it, so calibration measures the real rule.
 */
#pragma once

#include "results/stats/ratio.h"

typedef enum { RULING_OPEN, RULING_PASS, RULING_FAIL } Ruling;

/* One cell's timing. */
typedef struct {
    GArray *ratios; /* of double: the candidate's time over the base's, a pair each */
    guint n_slower; /* those beyond the margin */
    double pair_ns; /* what a pair costs, on average */
    Ruling ruling;
    bool is_timed;  /* it takes part at all */
    bool is_waived; /* it cannot fail the gate, and so gets only a few pairs */
} Contest;

typedef struct {
    double margin; /* as a ratio, such as 1.05 */
    double limit_ns;
    bool uses_all_time; /* rather than stop as soon as it can */
} Terms;

typedef struct {
    Terms terms;
    GArray *contests;
    guint most_pairs; /* for any cell; it drops once the gate has failed */
    guint current;
    guint n_in_visit;
} Referee;

/* No contest is timed yet. The caller frees the result with referee_free(). */
Referee *referee_new(Terms terms, guint n_contests);

void referee_free(Referee *referee);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Referee, referee_free)

Contest *referee_contest(const Referee *referee, guint index);

/* Returns false if the gate is over, and otherwise sets `index` to the contest that is next. */
bool referee_next(Referee *referee, double elapsed_ns, guint *index);

void referee_add_pair(Referee *referee, guint index, double ratio, double cost_ns);

/* Says that the gate has failed, whatever the other timings show. */
void referee_note_failure(Referee *referee);

/* Returns the median ratio. Each end of its interval holds at 95%, however often one looks. */
Ratio contest_ratio(const Contest *contest);
