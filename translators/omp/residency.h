/*
 * residency.h: finds the stretches of host code over which arrays can stay on the device.
 *
 * Such a stretch holds offloaded loops and, around them, only code that touches no array: a time
 * loop, say. It becomes one run-time call, which uploads an array when a kernel first needs it and
 * downloads it when the stretch ends.
 */
#pragma once

#include "translators/omp/region.h"

typedef struct {
    unsigned start; /* byte offset */
    unsigned line;
    unsigned end;       /* 0 if the stretch is one statement, whose end need not be known */
    GPtrArray *regions; /* in it */
} Stretch;

/* Appends the Stretches of `function`. Unless they are `widened`, each is one of `regions` alone.
 */
void residency_find(const Source *source, CXCursor function, const GPtrArray *regions, bool widened,
                    GPtrArray *stretches);

void stretch_free(Stretch *stretch);
