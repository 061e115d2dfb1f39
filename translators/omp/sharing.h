/* sharing.h: what the iterations of an OpenMP loop share, and what they leave behind. */
#pragma once

#include "translators/c/arrays/frame.h"
#include "translators/omp/constructs.h"

/* Before the loop is lowered: adds clauses for the scalars that each thread brings to it. */
void sharing_complete_clauses(Frame *frame, const Construct *construct);

/* Afterwards: adds the reductions, and refuses what iterations may not share. */
void sharing_classify(Frame *frame, const Construct *construct, Stmt *loop);

/* Last: has the final iteration hand its `lastprivate` variables on. */
void lastprivate_lower(Frame *frame, Stmt *loop);

/* Refuses a loop whose `body` leaves in a thread's copy of a variable what it reads again. */
void sharing_check_copies(Frame *frame, const Block *body);
