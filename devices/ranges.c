/* Keeps sets of host addresses. */
#include "devices/ranges.h"

Ranges *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Range));
}

Range ranges_at(const Ranges *ranges, guint index)
{
    return g_array_index(ranges, Range, index);
}

/* Returns the index of the first range that ends after `address`. */
static guint first_after(const Ranges *ranges, uintptr_t address)
{
    guint low = 0;

    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (ranges_at(ranges, middle).end > address) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void ranges_add(Ranges *ranges, Range range)
{
    if (range_size(range) == 0) {
        return;
    }
    guint at = range.start > 0 ? first_after(ranges, range.start - 1) : 0;

    while (at < ranges->len && ranges_at(ranges, at).start <= range.end) {
        range = range_hull(range, ranges_at(ranges, at));
        g_array_remove_index(ranges, at);
    }
    g_array_insert_val(ranges, at, range);
}

void ranges_remove(Ranges *ranges, Range range)
{
    while (ranges_overlap(ranges, range)) {
        guint at = first_after(ranges, range.start);
        Range cut = ranges_at(ranges, at);

        g_array_remove_index(ranges, at);
        ranges_add(ranges, (Range){ cut.start, range.start });
        ranges_add(ranges, (Range){ range.end, cut.end });
    }
}

bool ranges_overlap(const Ranges *ranges, Range range)
{
    return range_size(ranges_first_inside(ranges, range)) > 0;
}

Range ranges_first_inside(const Ranges *ranges, Range within)
{
    guint at = first_after(ranges, within.start);

    return at < ranges->len ? range_common(ranges_at(ranges, at), within) : (Range){ 0, 0 };
}

Range ranges_first_outside(const Ranges *ranges, Range within)
{
    Range inside = ranges_first_inside(ranges, within);

    if (range_size(inside) > 0 && inside.start == within.start) {
        within.start = inside.end;
        inside = ranges_first_inside(ranges, within);
    }
    return (Range){ within.start, range_size(inside) > 0 ? inside.start : within.end };
}
