/* match.h: whether one output of a variant is that of the reference. */
#pragma once

#include "harness/program/printout.h"

/* The reference's runs, in the order in which they are made. */
typedef enum {
    TAKE_FIRST,
    TAKE_SECOND,
    TAKE_THIRD,
    TAKE_ROUNDED_UP,
    TAKE_ROUNDED_DOWN,
    TAKE_CONTRACTED,
    N_TAKES
} Take;

typedef struct {
    const Output *outputs[N_TAKES]; /* NULL where one is not made yet, or failed */
    double tolerance;
    int threads; /* that variants have */

} Takes;

typedef struct {
    GString *reason; /* why an output is wrong */
    double max_error;
    size_t n_numbers;     /* in the lines that differ */
    size_t n_excused;     /* those that only the reference's own sensitivity to rounding explains */
    size_t n_lost;        /* and those of them that have no digit left */
    const char *unjudged; /* the name of an output that rounding changes beyond comparing */
} Match;

/* Adds to `match`. Returns false, with a reason, if `got` is wrong. */
bool match_output(Match *match, const Takes *takes, const Output *got);

/* Counts the lines, from the first on, that have the same place in every plain run; G_MAXUINT if
 * all have. */
guint takes_count_aligned(const Takes *takes);

/* Whether a plain run has another line there. */
bool takes_differ_at(const Takes *takes, guint index);

/* Whether one has other bytes in an output that is not text. */
bool takes_differ(const Takes *takes);
