/* loops.h: facts about counted loops. */
#pragma once

#include "translators/core/ir/ir.h"

/* So many recurrences side by side hide each other's latency. */
#define STRIP_ROWS 8

/*
 * Returns `loop` and the parallel loops nested perfectly in it, outermost first, as far as their
 * bounds do not depend on one another. Together they form one rectangular space of iterations.
 */
GPtrArray *loop_parallel_band(Stmt *loop);

/* Returns the step if it is a constant, and otherwise 0. */
int64_t loop_constant_step(Module *module, const Stmt *loop);

/* Returns how often a loop with unchanging bounds runs, as an i64. Its relation is not `eq`. */
const Expr *loop_trip_count(Module *module, const Stmt *loop);

/* Returns how many iterations came before the one that the counter is at, as an i64. */
const Expr *loop_trips_before(Module *module, const Stmt *loop);

/* Returns the counter's value after `trips` iterations, wrapping as its type does. */
const Expr *loop_counter_after(Module *module, const Stmt *loop, const Expr *trips);

/* Whether its bounds are plain, and its step a constant, so that the next can cut it. */
bool loop_can_be_cut(Module *module, const Stmt *loop);

/*
 * Has it run between two variables of its counter's type, and sets `bounds` to the values of those
 * for the iterations from `first` up to `end`, which are not none. Returns what is known of them.
 */
const Expr *loop_cut(Module *module, Stmt *loop, const Expr *const between[2], const Expr *first,
                     const Expr *end, const Expr *bounds[2]);

bool loop_reduces(const Stmt *loop, const Var *array);

/* Whether it declares a counter of 32 bits or more, which goes up by 1 between plain bounds. */
bool loop_counts_up(Module *module, const Stmt *loop);

/* Whether no loop stands inside. */
bool block_is_loop_free(const Block *block);
bool loop_is_innermost(const Stmt *loop);

/*
 * Returns how many of the accesses in `body` leap through memory when `counter` takes a step. The
 * loop with the fewest is the one to have innermost on a CPU, and across work-items on a GPU.
 */
int loop_count_leaps(const Block *body, const Var *counter);

/* Whether `expr` can be evaluated before the loop, without a trap, to the value that it has in it.
 */
bool loop_keeps(const Stmt *loop, const Expr *expr);

/*
 * Whether `stmt` is an innermost loop that counts an i32 up by 1 between bounds that it keeps, and
 * that ends in no other way. If so, it runs from `*first` up to `*end`, both i64.
 */
bool loop_unit_range(Module *module, const Stmt *stmt, const Expr **first, const Expr **end);

/* If `expr` is the counter plus something that the loop keeps, returns that as an i64, else NULL.
 */
const Expr *loop_unit_offset(Module *module, const Stmt *loop, const Expr *expr);

/* Whether `stmt` updates a real scalar, or a real element whose subscripts do not name the loop's
 * counter. */
bool stmt_accumulates(const Stmt *stmt, const Stmt *loop);

/* Whether it is an innermost loop in which some statement does that. */
bool loop_is_chain(const Stmt *loop);
