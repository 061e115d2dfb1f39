/*
 * ring.h: a ring buffer in pinned memory, which a device can read and write by itself. Transfers
 * pass through it in chunks, and the meter counts each as one. It is not thread-safe.
 */
#pragma once

#include "devices/opencl/runtime.h"

typedef struct Ring Ring;

/* `host` is the first row's address. */
typedef struct {
    void *memory;
    Rows rows;
    char *host;
    bool is_upload;
} Transfer;

/* Returns NULL if no memory can be pinned. `queue` is one on which no kernel runs. */
Ring *ring_new(const Runtime *runtime, cl_command_queue queue);

/* Queues a transfer. An upload has then been read, but a download may not be there before a drain.
 */
bool ring_move(Ring *ring, cl_command_queue queue, const Transfer *transfer, GError **error);

/* Returns the event of the chunk that was queued last. It lasts until the ring is next used. */
cl_event ring_last_event(Ring *ring);

/* Waits for all chunks, and delivers those that came down. */
bool ring_drain(Ring *ring, GError **error);
