/* curve.h: a variant against its baseline over sizes, and where the two cross. */
#pragma once

#include "results/stats/ratio.h"

#include <stdint.h>

typedef struct {
    int64_t n;
    const Result *cell;
    const Result *base;
} CurvePoint;

/* Returns the valid size from `least` to `most` that is nearest to `n`, or 0 if there is none. */
typedef int64_t (*SnapSize)(const void *context, double n, int64_t least, int64_t most);

typedef struct {
    GArray *points; /* of CurvePoint, ascending */
    SnapSize snap;
    const void *context;
} Curve;

typedef struct {
    int64_t n;     /* the best estimate */
    guint from;    /* the last point that is clearly on the old side */
    guint to;      /* the first that is clearly on the new one */
    bool is_ahead; /* the variant, after it */
} Crossing;

const CurvePoint *curve_point(const Curve *curve, guint index);

/* Counts the points before the first that timed out or ran out of memory. Only they are used. */
guint curve_reach(const Curve *curve);

/* Returns the first cell that is not `ok` and does not merely end the range, or NULL. */
const Result *curve_obstacle(const Curve *curve);

/* Returns -1 where the variant is clearly ahead, 1 where it is clearly behind, and otherwise 0. */
int curve_side(const Curve *curve, guint index, Mode mode);

/* Returns the Crossings, ascending. */
GArray *curve_crossings(const Curve *curve, Mode mode);

/* A size that is worth measuring next. `urgency` is 0 if there is none. */
typedef struct {
    int64_t n;
    double urgency;
} Wish;

/* Picks the size that would narrow a crossing most. */
Wish curve_wish(const Curve *curve);
