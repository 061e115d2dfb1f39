/*
 * resident.h: the host memory that translated code has on the device. It is found by address, so
 * data stays there from kernel to kernel whatever the pointers to it are called. No two buffers of
 * a call stand for the same byte.
 */
#pragma once

#include "devices/memory/footprint.h"
#include "devices/offload/call.h"

/* A buffer begins at a multiple of this, so an element is as well aligned as it is on the host. */
#define ORIGIN_ALIGNMENT 128

/* Waits until no other thread's call has what these arrays use, and claims it. */
void resident_claim(BeCall *call, size_t n_arrays, const BeArray *arrays);

/* Returns the one buffer that holds `range`, which it makes, or makes larger, if need be. */
Buffer *resident_cover(BeCall *call, Range range, int family, GError **error);

/* Each hands memory back to the host. A failure, which would lose results, ends the process. */
void resident_return(BeCall *call, Range range);
void resident_return_all(BeCall *call);

/* Forgets what the device has of memory that is dead. */
void resident_drop(BeCall *call, Range range);
