/* changes.h: the places at which a series of timings moves to a new level, and stays there. */
#pragma once

#include <glib.h>

typedef struct {
    guint index;  /* of the first value at the new level */
    double ratio; /* of the level after it to that before */
} Change;

/* Returns the Changes, ascending. The values are positive, or NAN where there is none. */
GArray *changes_find(const double *values, guint count);
