/*
 * pool.h: device allocations, reused from call to call, because the first transfer into a new one
 * is several times slower than later ones. Thread-safe.
 */
#pragma once

#include "devices/runtime.h"

/* Returns an allocation of exactly `size_bytes`, with undefined contents. */
void *pool_take(const Runtime *runtime, size_t size_bytes, GError **error);

/* Queued commands may still be using `memory`. */
void pool_give_back(const Runtime *runtime, void *memory, size_t size_bytes);
