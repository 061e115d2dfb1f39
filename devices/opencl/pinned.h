/* pinned.h: host memory that a device can read and write by itself, and fast copies to and from it.
 */
#pragma once

#include "devices/opencl/runtime.h"

typedef struct {
    cl_mem memory;
    void *host;
    size_t size_bytes;
    bool is_busy;
} PinnedBlock;

/*
 * Returns a block that is now busy, from `blocks` or new in it; or NULL if no more can be had.
 * `queue` is one on which no kernel runs.
 */
PinnedBlock *pinned_take(GPtrArray *blocks, const Runtime *runtime, cl_command_queue queue,
                         size_t size_bytes);

/* As memcpy(), on several threads, since one cannot keep up with a bus. */
void pinned_copy(void *to, const void *from, size_t size_bytes);
