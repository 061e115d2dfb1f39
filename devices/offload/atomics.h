/*
 * atomics.h: arrays that a loop updates atomically, and so other threads may too, at the same time.
 * The device gets a copy for the one region, and its changes are then made atomically on the host.
 */
#pragma once

#include "devices/offload/call.h"

/* Gives each such array its copy, and empties its footprint; or fails the call. */
bool atomics_begin(BeCall *call, size_t n_arrays, BeArray *arrays, Footprint *footprints);

/*
 * Comes after the launches. If another thread has changed what they took for granted, it changes
 * nothing and fails the call, and the loop can run again.
 */
void atomics_commit(BeCall *call, size_t n_arrays, const BeArray *arrays);
