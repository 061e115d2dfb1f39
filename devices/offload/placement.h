/*
 * placement.h: puts a region's arrays where their BePlace says: all of them, or none. Each that
 * returns a bool returns false if it has failed the call.
 */
#pragma once

#include "devices/offload/call.h"

/*
 * Decides, and sees to the arrays that bypass global memory, whose footprints it empties. `region`
 * may be NULL if none has a place.
 */
bool placement_divert(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays,
                      Footprint *footprints);

/* Sees to those that are copied from global memory, once they are there. */
void placement_copy(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays);

/* Comes after the launches. */
void placement_end(BeCall *call, size_t n_arrays, const BeArray *arrays);
