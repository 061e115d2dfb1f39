/*
 * misses.h: the values of one process that are not within the tolerance of their answers. Whether
 * rounding explains them costs further runs of the reference to find out, so the worker only keeps
 * the farthest at each place, and the harness reviews them afterwards. They lie in memory that the
 * two share, of which only the blocks with a miss are ever touched.
 */
#pragma once

#include "harness/job/data.h"

#define BLOCK_ELEMENTS ((size_t)1024)

/* The calls, counted from 1, that a block's values come from. Both are 0 if it has none. */
typedef struct {
    int first;
    int last;
} Calls;

/* Of one checked argument, in one data set. */
typedef struct {
    char *values; /* laid out as the argument; equal to the answer where no call missed it */
    Calls *blocks;
} Misses;

size_t misses_bytes(const Size *size);

/* `memory` has misses_bytes() bytes, which start as zeros. */
Misses misses_in(char *memory, const Size *size, DataSet set, int argument);

static inline size_t misses_count_blocks(const Argument *argument)
{
    return (argument->count + BLOCK_ELEMENTS - 1) / BLOCK_ELEMENTS;
}

/* Adds those in one call's output. Returns `worst`, raised to the relative error of its other
 * values. */
double misses_add(Misses misses, const Argument *argument, const char *got, const char *answer,
                  int call, double worst);
