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

typedef enum { KEEP_EITHER, KEEP_BOTH, KEEP_FIRST_ONLY } Keep;

/* The starts and ends of a set alternate, so an odd count of those passed means "inside". */
static uintptr_t edge_at(const Ranges *ranges, guint index)
{
    return index >= 2 * ranges->len ? UINTPTR_MAX
           : index % 2 == 0         ? ranges_at(ranges, index / 2).start
                                    : ranges_at(ranges, index / 2).end;
}

static Ranges *sweep(const Ranges *a, const Ranges *b, Keep keep)
{
    Range *found = g_new(Range, a->len + b->len + 1);
    gsize count = 0;
    bool was_inside = false;

    for (guint i = 0, k = 0; i < 2 * a->len || k < 2 * b->len;) {
        uintptr_t edge = MIN(edge_at(a, i), edge_at(b, k));

        i += i < 2 * a->len && edge_at(a, i) == edge;
        k += k < 2 * b->len && edge_at(b, k) == edge;
        bool is_inside = keep == KEEP_EITHER ? i % 2 == 1 || k % 2 == 1
                                             : i % 2 == 1 && (k % 2 == 1) == (keep == KEEP_BOTH);

        if (is_inside && !was_inside) {
            found[count].start = edge;
        } else if (was_inside && !is_inside) {
            found[count++].end = edge;
        }
        was_inside = is_inside;
    }
    Ranges *result = g_array_append_vals(ranges_new(), found, (guint)count);

    g_free(found);
    return result;
}

Ranges *ranges_common(const Ranges *a, const Ranges *b)
{
    return sweep(a, b, KEEP_BOTH);
}

Ranges *ranges_without(const Ranges *a, const Ranges *b)
{
    return sweep(a, b, KEEP_FIRST_ONLY);
}

static void sweep_into(Ranges *ranges, const Ranges *others, Keep keep)
{
    g_autoptr(Ranges) result = sweep(ranges, others, keep);

    g_array_append_vals(g_array_set_size(ranges, 0), result->data, result->len);
}

void ranges_add_all(Ranges *ranges, const Ranges *others)
{
    sweep_into(ranges, others, KEEP_EITHER);
}

void ranges_remove_all(Ranges *ranges, const Ranges *others)
{
    if (ranges_overlap(ranges, ranges_hull(others))) {
        sweep_into(ranges, others, KEEP_FIRST_ONLY);
    }
}

bool ranges_meet(const Ranges *a, const Ranges *b)
{
    g_autoptr(Ranges) common = ranges_overlap(a, ranges_hull(b)) ? ranges_common(a, b) : NULL;

    return common != NULL && common->len > 0;
}

Ranges *ranges_of(Range range)
{
    return g_array_append_vals(ranges_new(), &range, range_size(range) > 0);
}

Range ranges_hull(const Ranges *ranges)
{
    return ranges->len > 0
               ? (Range){ ranges_at(ranges, 0).start, ranges_at(ranges, ranges->len - 1).end }
               : (Range){ 0, 0 };
}

size_t ranges_size(const Ranges *ranges)
{
    size_t size_bytes = 0;

    for (guint i = 0; i < ranges->len; i++) {
        size_bytes += range_size(ranges_at(ranges, i));
    }
    return size_bytes;
}
