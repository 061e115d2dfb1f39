/* stages.h: which rows each stage of a pipeline has to make, for some rows of its results. */
#pragma once

#include "translators/core/ir/ir.h"

typedef struct {
    int64_t low;
    int64_t high; /* inclusive; below `low` if it is empty */
} Interval;

typedef struct {
    Stmt *loop;
    Interval rows;
    Interval margins; /* for the results' rows a to b, it has to make a + low to b + high */
} Stage;

/* For those rows, its first subscript lies from `slope * a + low` to `slope * b + high`. */
typedef struct {
    Var *array;
    int64_t slope;
    Interval margins;
} Intermediate;

/* The module owns both lists. */
typedef struct {
    GPtrArray *stages;
    GPtrArray *intermediates;
} Pipeline;

/*
 * Returns whether each statement of the function is a loop of independent rows between constants,
 * and any stretch of rows can go through them all, given its own copy of the scratch arrays.
 */
bool stages_find(Module *module, const Function *function, Pipeline *pipeline);

Interval interval_join(Interval a, Interval b);

#define NO_INTERVAL ((Interval){ 0, -1 })
