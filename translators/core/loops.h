/* loops.h: facts about counted loops. */
#pragma once

#include "translators/core/ir.h"

/*
 * Returns `loop` and the parallel loops nested perfectly in it, outermost first, as far as their
 * bounds do not depend on one another. Together they form one rectangular space of iterations.
 */
GPtrArray *loop_parallel_band(Stmt *loop);

/* Returns how often a loop with unchanging bounds runs, as an i64. Its relation is not `eq`. */
const Expr *loop_trip_count(Module *module, const Stmt *loop);

/* Returns the counter's value after `trips` iterations, wrapping as its type does. */
const Expr *loop_counter_after(Module *module, const Stmt *loop, const Expr *trips);
