/*
 * pool.h: device allocations, reused from call to call, because the first transfer into a new one
 * is several times slower than later ones. Thread-safe.
 */
#pragma once

#include "devices/memory/footprint.h"
#include "devices/opencl/runtime.h"

typedef struct {
    size_t size_bytes;
    size_t image_width; /* 0 for a plain buffer */
    BeType image_type;
} Form;

/*
 * Returns an allocation of exactly that form, with undefined contents. It fails rather than let
 * those of one device, idle ones included, pass that device's memory.
 */
void *pool_take(const Runtime *runtime, Form form, GError **error);

/* Queued commands may still be using `memory`. */
void pool_give_back(const Runtime *runtime, void *memory, Form form);
