/*
 * optimise.h: the polyhedral optimiser. It reorders the affine loops of a host function for
 * locality, and marks those that threads or vectors are to share. docs/poly.md describes it.
 */
#pragma once

#include "translators/core/polyhedral/nest/goal.h"

/* Allows everything, for the cores of this machine. */
Goal goal_for_host(int threads);

/*
 * Rewrites `function`, which has no parallel loops. If isl gives up, it returns false with a note,
 * and the function still does what it did. `explanation` may be NULL.
 */
bool optimise(Module *module, Function *function, const Goal *goal, Optimised *optimised,
              GString *explanation);
