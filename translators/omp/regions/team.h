/* team.h: whether a `parallel` region gives the same result with one thread as with many. */
#pragma once

#include "translators/c/program/program.h"

/* team.c: gives the team a reason if it may not. The loops that it reaches have been lowered. */
void team_check(const Program *program, Construct *team);

/* A variable that a team's loops reduce into, and of which each thread has its own. */
typedef struct {
    Op op;           /* N_OPS if it is no reduction, so that nothing may be done with it */
    bool is_clauses; /* the team's own clause combines the copies in the end */
} Partial;

/*
 * combining.c: checks a statement that each thread runs. It may reset partial results, and fold
 * them into what is shared; under a lock, it may do nothing else that counts the threads. Returns
 * NULL, or the name of the variable that spoils that, which the caller frees.
 *
 * `partials` has a Partial by variable, and `own` holds the variables that each thread has.
 */
char *combining_check(const Program *program, CXCursor function, CXCursor statement, bool is_locked,
                      GHashTable *partials, GHashTable *own);

/* Whether any number of copies of `value` combine to one. */
bool combining_is_neutral(Op op, double value);
