/* overlap.h: what lies behind be_find_overlap(). */
#pragma once

#include "devices/offload/resident.h"

/* As footprint_locate(), but an array of unknown size is judged by its spans, if it has them. */
bool overlap_footprint(const BeArray *array, Footprint *footprint);

/* As be_find_overlap(), but spans that may pass an array's end need its size: they will be moved.
 */
const char *overlap_find_for_device(size_t n_arrays, const BeArray *arrays);

/* Likewise, but it looks only for an array whose size is needed and not known. */
const char *overlap_find_unknown(size_t n_arrays, const BeArray *arrays);
