/* latency.h: whether a loop waits for its own arithmetic more than for memory. */
#pragma once

#include "translators/core/ir.h"

/*
 * Whether each iteration takes a scalar through a long chain of cheap steps, as one with a window
 * written out does. It then pays to run many vectors of them at once, and that reorders nothing.
 */
bool loop_has_long_chain(const Stmt *loop);
