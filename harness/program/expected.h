/* expected.h: what a program's reference prints, and how far that can be relied on. */
#pragma once

#include "harness/program/match.h"

typedef struct {
    const Site *site;
    const Build *build;
    Status status;
    GString *reason;
    double elapsed_ns;
    double tolerance;
    double n_compared;        /* lines, and outputs that are not text */
    GPtrArray *warnings;      /* as in a Reference */
    Printout *takes[N_TAKES]; /* the later ones are made when they are first needed */
    Take n_takes;
} Expected;

/* Runs the reference twice. The caller looks at the status, and ends with expected_free(). */
Expected *expected_new(const Site *site, const Build *reference);

/* Returns false, with a reason in `match`, if `got` is wrong. It may add warnings. */
bool expected_judge(Expected *expected, const Printout *got, Match *match);

void expected_free(Expected *expected);
