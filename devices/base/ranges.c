/* Keeps sets of host addresses. */
#include "devices/base/ranges.h"

#include <string.h>

Ranges *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Range));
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
typedef struct {
    const uintptr_t *edges;
    size_t count;
    size_t passed;
} Cursor;

static uintptr_t next_edge(const Cursor *cursor)
{
    return cursor->passed < cursor->count ? cursor->edges[cursor->passed] : UINTPTR_MAX;
}

/* Passes the next edge and all others below `limit`, in steps that double and then halve. */
static void pass_edges(Cursor *cursor, uintptr_t limit)
{
    size_t last = cursor->passed;
    size_t step = 1;

    for (; last + step < cursor->count && cursor->edges[last + step] < limit; step *= 2) {
        last += step;
    }
    while ((step /= 2) > 0) {
        last += last + step < cursor->count && cursor->edges[last + step] < limit ? step : 0;
    }
    cursor->passed = last + 1;
}

static bool keeps(Keep keep, size_t passed_first, size_t passed_second)
{
    bool in_first = passed_first % 2 == 1;
    bool in_second = passed_second % 2 == 1;

    return keep == KEEP_EITHER ? in_first || in_second
                               : in_first && in_second == (keep == KEEP_BOTH);
}

/* Between two edges of one set, those of the other all count or all do not. */
static Ranges *sweep(const Ranges *first, const Ranges *second, Keep keep)
{
    Ranges *result = g_array_set_size(ranges_new(), first->len + second->len);
    Cursor a = { (const uintptr_t *)first->data, 2 * (size_t)first->len, 0 };
    Cursor b = { (const uintptr_t *)second->data, 2 * (size_t)second->len, 0 };
    size_t count = 0;

    while (a.passed < a.count || b.passed < b.count) {
        bool moves_a = a.passed < a.count && next_edge(&a) <= next_edge(&b);
        bool moves_b = b.passed < b.count && next_edge(&b) <= next_edge(&a);
        bool counts =
            keeps(keep, a.passed, b.passed) != keeps(keep, a.passed + moves_a, b.passed + moves_b);
        Cursor *moved = moves_a ? &a : &b;
        size_t start = moved->passed;

        pass_edges(moved, next_edge(moves_a ? &b : &a));
        b.passed += moves_a && moves_b;
        if (counts) {
            memcpy((uintptr_t *)result->data + count, moved->edges + start,
                   (moved->passed - start) * sizeof(uintptr_t));
            count += moved->passed - start;
        }
    }
    return g_array_set_size(result, (guint)(count / 2));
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
