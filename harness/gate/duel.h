/* duel.h: a base and its candidate on one case, measured in adjacent pairs of processes. */
#pragma once

#include "harness/gate/sides.h"
#include "harness/measure/cell.h"
#include "results/gate/verdict.h"

typedef enum { METRIC_TIME, METRIC_TRANSLATE } Metric;

/* By Metric. Ends with NULL. */
extern const char *const metric_names[];

typedef struct {
    const Case *measured;
    guint first; /* the base's index among the plan's variants */
    Cell *cells[N_SIDES];
    GArray *times_ns[N_SIDES]; /* of double, a pair each */
    char *name;
    const char *waiver; /* its reason, or NULL */
    bool is_checked;
} Duel;

/* The caller frees the result with duel_free(). */
Duel *duel_new(const Plan *plan, const Case *measured, guint first);
void duel_free(Duel *duel);

/* Whether a side is yet to run. If neither can, the duel needs no reference. */
bool duel_can_run(const Duel *duel);

/* Runs each side once, untimed: that checks it, counts its commands and fills its caches. */
void duel_check(Duel *duel, Reference *reference);

/* Whether both sides work, so far. */
bool duel_can_be_timed(const Duel *duel);

/* Returns the candidate's time over the base's in one more pair, or NAN if a side failed. */
double duel_time_pair(Duel *duel, Reference *reference, Metric metric, Side first);

/* Judges all but the timing; see gate_examine(). */
GateVerdict duel_examine(const Duel *duel, GString *reason);

/* Whether the gate could not look well enough to pass it; see gate_is_blind(). */
bool duel_is_blind(const Duel *duel, GString *reason);
