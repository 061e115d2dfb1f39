/* enclosing.h: the sequential loops around offloaded ones that may be optimised with them. */
#pragma once

#include "translators/c/program/scop.h"
#include "translators/core/offload/offload.h"

typedef struct {
    Scop *scop;
    Offload offload;
    const Construct *first; /* of the loops in it */
} Enclosing;

/*
 * Returns a list of Enclosing for the outermost loops of `routine` that the optimiser improves; or
 * NULL after a fault of our own.
 */
GPtrArray *enclosing_find(const Program *program, const Routine *routine, const KernelGoal *goal,
                          GError **error);
