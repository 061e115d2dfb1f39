/* ranges.h: sets of host addresses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* From `start` up to `end`. It is empty unless `start < end`. */
typedef struct {
    uintptr_t start;
    uintptr_t end;
} Range;

#define RANGE_ALL ((Range){ 0, UINTPTR_MAX })

/* Of Range: in order, none empty, and with a gap between any two. */
typedef GArray Ranges;

Range range_of(const void *start, size_t size_bytes);
size_t range_size(Range range);
Range range_common(Range a, Range b);
bool range_overlaps(Range a, Range b);

/* Returns the least range that holds both. */
Range range_hull(Range a, Range b);

Ranges *ranges_new(void);
Range ranges_at(const Ranges *ranges, guint index);
void ranges_add(Ranges *ranges, Range range);
void ranges_remove(Ranges *ranges, Range range);
bool ranges_overlap(const Ranges *ranges, Range range);

/* Returns the first stretch of `within` that is in the set, or that is not. It may be empty. */
Range ranges_first_inside(const Ranges *ranges, Range within);
Range ranges_first_outside(const Ranges *ranges, Range within);
