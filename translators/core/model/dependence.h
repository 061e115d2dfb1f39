/* dependence.h: whether the iterations of a loop can affect one another. The answers are
 * conservative. */
#pragma once

#include "translators/core/ir/ir.h"

/* Whether an element of `array` that one iteration writes may be used by another. */
bool loop_conflicts_on(Module *module, const Stmt *loop, const Var *array);

/* Likewise, but judged only by those accesses whose subscripts are affine. */
bool loop_shows_conflict_on(Module *module, const Stmt *loop, const Var *array);

/* Whether it has a number of iterations that is known at the start, and carries no scalar. */
bool loop_has_parallel_form(Module *module, const Stmt *loop);

/* Whether `loop` could be marked parallel, given that its reductions are seen to. */
bool loop_is_independent(Module *module, const Stmt *loop);
