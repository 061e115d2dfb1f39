/* verdict.h: what a gate says of a cell and of itself. docs/results.md describes the lines. */
#pragma once

#include "results/gate/referee.h"

#define TYPE_GATE_CELL "gate_cell"
#define TYPE_GATE "gate"

/* From the least to the most weighty. */
typedef enum {
    GATE_SKIPPED,
    GATE_WAIVED,
    GATE_PASS,
    GATE_UNDECIDED,
    GATE_FAIL,
    N_GATE_VERDICTS
} GateVerdict;

const char *gate_verdict_name(GateVerdict verdict);
GateVerdict gate_verdict_of(const json_t *line);

/*
 * Judges what noise cannot hide: statuses, work left to the host and, unless a side `adapts` at run
 * time, the counters. It returns GATE_UNDECIDED if that leaves only the timing.
 */
GateVerdict gate_examine(const Result *base, const Result *candidate, bool adapts, GString *reason);

/*
 * Returns whether the check of two `ok` cells was too weak to pass the candidate or, if the gate
 * `needs_counters`, the meter saw too little. If so, it says why in `reason`.
 */
bool gate_is_blind(const Result *base, const Result *candidate, bool needs_counters,
                   GString *reason);

/* Judges the timing. */
GateVerdict gate_judge(const Contest *contest, double margin, GString *reason);
