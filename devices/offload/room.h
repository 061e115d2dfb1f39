/* room.h: keeps what a call has on a device within that device's memory. */
#pragma once

#include "devices/offload/resident.h"

/*
 * Returns whether the device can hold what these use, all at once. It narrows each `whole` to what
 * is used, unless there is room for more.
 */
bool room_suffices(const Runtime *runtime, size_t count, Footprint *footprints);

/* The same for arrays, some of which may not have a size. */
bool room_suffices_for(const Runtime *runtime, size_t n_arrays, const BeArray *arrays);

/* Sends buffers back to the host, if they would leave no room for each `whole`. */
void room_make(BeCall *call, size_t count, const Footprint *footprints);

/* Whether `range` can be added to what the call has, and leave most of the memory free. */
bool room_is_ample(const BeCall *call, Range range);
