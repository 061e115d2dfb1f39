/* latency.h: loops that wait for their own instructions more than for memory. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Whether each iteration takes a scalar through a long chain of cheap steps, as one with a window
 * written out does. It then pays to run many vectors of them at once, and that reorders nothing.
 */
bool loop_has_long_chain(const Stmt *loop);

/*
 * Whether it does little but store where data says, as a histogram's loop does. That is never
 * vectorised, and counting its iterations costs as much as running them unless it is unrolled.
 */
bool loop_counts_into_table(const Stmt *loop);
