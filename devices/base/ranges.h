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
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranges, g_array_unref)

/* These are inline because every call of a translated loop compares each pair of its arrays. */
static inline Range range_of(const void *start, size_t size_bytes)
{
    return (Range){ (uintptr_t)start, (uintptr_t)start + size_bytes };
}

static inline size_t range_size(Range range)
{
    return range.start < range.end ? range.end - range.start : 0;
}

static inline Range range_common(Range a, Range b)
{
    return (Range){ MAX(a.start, b.start), MIN(a.end, b.end) };
}

static inline bool range_overlaps(Range a, Range b)
{
    return range_size(range_common(a, b)) > 0;
}

/* Returns the least range that holds both. */
static inline Range range_hull(Range a, Range b)
{
    if (range_size(a) == 0 || range_size(b) == 0) {
        return range_size(a) == 0 ? b : a;
    }
    return (Range){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

Ranges *ranges_new(void);

static inline Range ranges_at(const Ranges *ranges, guint index)
{
    return g_array_index(ranges, Range, index);
}

void ranges_add(Ranges *ranges, Range range);
void ranges_remove(Ranges *ranges, Range range);
bool ranges_overlap(const Ranges *ranges, Range range);

/* Returns the first range of `within` that is in the set, or that is not. It may be empty. */
Range ranges_first_inside(const Ranges *ranges, Range within);
Range ranges_first_outside(const Ranges *ranges, Range within);

/* Each takes time in proportion to the two lengths. The caller frees the result. */

Ranges *ranges_common(const Ranges *a, const Ranges *b);
Ranges *ranges_without(const Ranges *a, const Ranges *b);

/* Likewise, but each changes `ranges`. */
void ranges_add_all(Ranges *ranges, const Ranges *others);
void ranges_remove_all(Ranges *ranges, const Ranges *others);

bool ranges_meet(const Ranges *a, const Ranges *b);
Ranges *ranges_of(Range range);
Range ranges_hull(const Ranges *ranges);
size_t ranges_size(const Ranges *ranges);
