/*
 * The dependence test for subscripts whose strides are known only as a loop starts. It searches
 * for a solution of one linear equation in bounded integers, the largest stride first, which takes
 * few steps where each stride spans the ones after it.
 */
#include "devices/include/breakeven-image.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

/* After so many, the accesses are taken to meet. */
#define MAX_STEPS 20000

typedef struct {
    __int128 stride; /* not negative */
    __int128 low;
    __int128 high;
    bool is_parallel;
} Unknown;

typedef struct {
    Unknown unknowns[2 * BE_MAX_LOOPS];
    size_t count;
    int steps;
} Equation;

static void add_unknown(Equation *equation, long long stride, long long low, long long high,
                        bool is_parallel)
{
    Unknown own = { stride < 0 ? -(__int128)stride : stride, stride < 0 ? -high : low,
                    stride < 0 ? -low : high, is_parallel };

    for (size_t i = 0; !is_parallel && i < equation->count; i++) {
        Unknown *other = &equation->unknowns[i];

        if (!other->is_parallel && other->stride == own.stride) {
            other->low += own.low;
            other->high += own.high;
            return;
        }
    }
    equation->unknowns[equation->count++] = own;
}

static int by_stride(const void *first, const void *second)
{
    const Unknown *a = first;
    const Unknown *b = second;

    return (a->stride < b->stride) - (a->stride > b->stride);
}

static __int128 divide_down(__int128 a, __int128 b)
{
    return a / b - (a % b < 0);
}

/* Whether the unknowns from `at` on can add up to `rest`, in another iteration if `must_move`. */
static bool has_solution(Equation *equation, size_t at, __int128 rest, bool must_move)
{
    if (at == equation->count || equation->steps++ > MAX_STEPS) {
        return at < equation->count || (rest == 0 && !must_move);
    }
    const Unknown *own = &equation->unknowns[at];
    __int128 least = 0;
    __int128 most = 0;

    for (size_t i = at + 1; i < equation->count; i++) {
        least += equation->unknowns[i].stride * equation->unknowns[i].low;
        most += equation->unknowns[i].stride * equation->unknowns[i].high;
    }
    __int128 low =
        own->stride > 0 ? MAX(own->low, -divide_down(most - rest, own->stride)) : own->high;
    __int128 high =
        own->stride > 0 ? MIN(own->high, divide_down(rest - least, own->stride)) : own->high;
    bool has = false;

    for (__int128 value = low; !has && value <= high; value++) {
        has = has_solution(equation, at + 1, rest - value * own->stride,
                           must_move && !(own->is_parallel && value != 0)) ||
              equation->steps > MAX_STEPS;
    }
    return has;
}

static bool meet(size_t n_parallel, const BeAccess *a, const BeAccess *b)
{
    Equation equation = { .count = 0 };

    for (size_t i = 0; i < BE_MAX_LOOPS; i++) {
        long long last = MAX(a->loops[i].count, 1) - 1;

        add_unknown(&equation, a->loops[i].stride, i < n_parallel ? -last : 0, last,
                    i < n_parallel);
        if (i >= n_parallel) {
            add_unknown(&equation, b->loops[i].stride, 1 - MAX(b->loops[i].count, 1), 0, false);
        }
    }
    qsort(equation.unknowns, equation.count, sizeof(Unknown), by_stride);
    return has_solution(&equation, 0, (__int128)b->origin - a->origin, true);
}

int be_accesses_meet(size_t n_parallel, size_t n_accesses, const BeAccess *accesses)
{
    bool do_meet = false;

    for (size_t i = 0; i < n_accesses; i++) {
        for (size_t k = i; !do_meet && k < n_accesses; k++) {
            do_meet = (accesses[i].is_write || accesses[k].is_write) &&
                      meet(n_parallel, &accesses[i], &accesses[k]);
        }
    }
    return do_meet;
}
