/* footprint.h: what a BeArray says, in addresses. */
#pragma once

#include "devices/base/ranges.h"
#include "devices/include/breakeven.h"

typedef struct {
    Range read;
    Range written;
    Range used;  /* holds both */
    Range whole; /* holds that, and the array's extent where it is known */
} Footprint;

/* Returns false if it depends on the array's extent, and that cannot be found. */
bool footprint_locate(const BeArray *array, Footprint *footprint);

/* How closely a set follows the elements. A closer one costs more to keep and to move. */
typedef enum {
    GRAIN_HULL,
    GRAIN_THRIFTY, /* pieces apart, and a piece by its rows where that saves much */
    GRAIN_ROWS,
} Grain;

/* The caller frees each result. */
Ranges *footprint_written(const BeArray *array, Grain grain);

/* What is read; and what is written but perhaps not filled, since that will come back as a whole.
 */
Ranges *footprint_needed(const BeArray *array, Grain grain);

/* What is sure to be written, or else sure to be used in any way, as far as that grain shows. */
Ranges *footprint_sure(const BeArray *array, bool of_written, Grain grain);

/* Returns the array itself, all of which is memory; or nothing, if its size is not given. */
Range footprint_object(const BeArray *array);

/* Estimates the size of one of those sets, at a thrifty grain, without making it. */
double footprint_count_bytes(const BeArray *array, bool of_written);

size_t type_bytes(BeType type);
