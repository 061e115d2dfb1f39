/* buffer.h: a stretch of host memory's presence on the device, in either memory mode. */
#pragma once

#include "devices/ranges.h"
#include "devices/runtime.h"

typedef struct {
    const Runtime *runtime;
    Range host;        /* what it stands for; empty for scratch memory */
    uintptr_t origin;  /* the host address that the first byte of `memory` stands for */
    void *memory;      /* the transport's */
    size_t size_bytes; /* of `memory` */
    bool is_in_place;  /* `memory` is the host's own */
    bool is_uploading; /* a queued transfer may still be reading the host's memory */
    bool is_written;   /* a native host gave it to kernels to write */
    int family;
    Ranges *current; /* where the device has the latest values */
    Ranges *dirty;   /* where only the device has them */
} Buffer;

/*
 * Each returns a buffer in which nothing is current yet; the caller frees it with buffer_free().
 * In the first, `memory` begins at `origin`, and has room for `size_bytes`.
 */
Buffer *buffer_new(const Runtime *runtime, Range host, uintptr_t origin, size_t size_bytes,
                   GError **error);
Buffer *buffer_new_in_place(const Runtime *runtime, Range host, GError **error);

/* Each queues the transfers, if any, that bring one side up to date within `range`. */
bool buffer_upload(Buffer *buffer, Range range, GError **error);
bool buffer_download(Buffer *buffer, Range range, GError **error);

/* Queues what makes `buffer` take the place of `part`, which lies within it. */
bool buffer_absorb(Buffer *buffer, Buffer *part, GError **error);

/* Records that queued kernels write `range`. */
void buffer_mark_written(Buffer *buffer, Range range);

/* Accepts NULL. */
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)
