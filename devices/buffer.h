/* buffer.h: one host array's presence on the device, in either memory mode. */
#pragma once

#include "devices/runtime.h"

typedef struct {
    char *host; /* NULL for scratch memory */
    size_t size_bytes;
    cl_mem memory;
    bool is_in_place; /* `memory` is the host's own */
    bool is_dirty;    /* the device has written what the host has not seen */
    unsigned region;  /* the last one that asked for it */
    bool is_written;  /* by that region */
} Buffer;

typedef enum {
    BUFFER_UPLOAD = 1, /* the device needs the present contents */
    BUFFER_APART = 2,  /* it needs its own storage, whatever the memory mode */
} BufferFlags;

/* `size_bytes` is not 0. An upload is only queued. The caller frees the result with buffer_free().
 */
Buffer *buffer_new(const Runtime *runtime, void *host, size_t size_bytes, unsigned flags,
                   GError **error);

/* Queues what brings the host up to date, which is nothing unless the buffer is dirty. */
bool buffer_download(Buffer *buffer, const Runtime *runtime, GError **error);

bool buffer_overlaps(const Buffer *buffer, const void *host, size_t size_bytes);

/* Accepts NULL. */
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)
