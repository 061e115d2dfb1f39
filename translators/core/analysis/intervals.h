/*
 * intervals.h: between which ends the integers of a function lie, given those of its parameters.
 * Unlike the model it needs no affine code, and is quick enough to be asked at every call. Here
 * arithmetic wraps, signed or not, so that it can show where none does.
 */
#pragma once

#include "translators/core/ir/ir.h"

/* Inclusive. It is empty if `low > high`. */
typedef struct {
    __int128 low;
    __int128 high;
} Interval;

/* Of a real type, this is as for bool, and means nothing. */
Interval interval_of_type(Type type);

bool interval_is_within(Interval inner, Interval outer);

/*
 * Is shown each operator and call that may be reached, perhaps several times. `exact` holds an
 * operator's results before they wrap. For a call, the watcher may narrow it.
 */
typedef void (*IntervalWatcher)(const Expr *expr, const Interval *operands, Interval *exact,
                                void *context);

typedef struct Intervals Intervals;

/* The function stays as it is while the result lives. Its calls write nothing. */
Intervals *intervals_new(const Function *function);
void intervals_free(Intervals *intervals);

/* Says what a scalar parameter, or each element of an array that is only read, holds from now on.
 */
void intervals_assume(Intervals *intervals, const Var *param, Interval interval);

/* Returns false if the function is too intricate, and the watcher has not been shown all. */
bool intervals_run(Intervals *intervals, IntervalWatcher watch, void *context);

/* interval_rules.c: returns the results of an operator on integers, before they wrap. */
Interval interval_apply(Op op, Type type, Interval a, Interval b);

/* Returns the values that an integer may have, whatever its variables hold. */
Interval interval_of_expr(const Expr *expr);

/* Returns the values of `a` that can stand in `relation` to one of `b`. */
Interval interval_compared(Op relation, Interval a, Interval b);
