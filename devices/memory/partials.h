/* partials.h: a device's own copy of what a loop reduces, while others work on that loop too. */
#pragma once

#include "devices/memory/footprint.h"

typedef struct {
    BeReduction reduction;
    char *original; /* where the array starts */
    char *copy;     /* and where it would in the copy */
    char *block;    /* NULL if the array has no reduction */
    Range range;    /* of the block */
} Partial;

/* Copies what `array` uses, and starts the reduced elements from the operator's identity. */
Partial partial_new(const BeArray *array);

/* Has `array` stand for the copy. */
void partial_redirect(const Partial *partial, BeArray *array);

/* Combines the copy into the original. */
void partial_combine(const Partial *partial);

void partial_clear(Partial *partial);

/* An atomic compare-and-exchange. If it fails, `expected` becomes what was there. */
bool element_exchange(void *place, void *expected, const void *wanted, size_t size_bytes);

/* Makes at `place`, atomically, the updates that took a copy of it from `before` to `after`. */
void element_redo(BeUpdate update, char *place, const char *before, const char *after);
