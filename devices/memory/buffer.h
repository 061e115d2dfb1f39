/* buffer.h: a range of host memory's presence on the device, in either memory mode. */
#pragma once

#include "devices/memory/footprint.h"
#include "devices/opencl/runtime.h"

typedef struct {
    const Runtime *runtime;
    Range host;           /* what it stands for; empty for scratch memory */
    uintptr_t origin;     /* the host address that the first byte of `memory` stands for */
    void *memory;         /* the transport's */
    size_t size_bytes;    /* of `memory` */
    bool was_invalidated; /* in part, since a region last asked for some of it */
    bool was_sampled;     /* the host has fetched a few columns, since the device last wrote */
    bool is_in_place;     /* `memory` is the host's own */
    bool is_uploading;    /* a queued transfer may still be reading the host's memory */
    bool is_written;      /* a native host gave it to kernels to write */
    int family;
    size_t image_width; /* 0 unless `memory` is an image */
    BeType image_type;
    Ranges *current; /* where the device has the latest values */
    Ranges *dirty;   /* where only the device may have them */
    bool is_private; /* `host` is known not to be shared with a file or another process */

    /* See twin.h. A current byte without a twin is one that this call has surely used. */
    char *twin;           /* laid out as `memory` is; NULL until it is needed */
    Ranges *twinned;      /* a part of `current` */
    Ranges *unsure;       /* what is dirty there may not have been written */
    size_t element_bytes; /* of the narrowest store there */
} Buffer;

/*
 * Each returns a buffer in which nothing is current yet; the caller frees it with buffer_free().
 * In the first, `memory` begins at `origin`, and has room for `size_bytes`.
 */
Buffer *buffer_new(const Runtime *runtime, Range host, uintptr_t origin, size_t size_bytes,
                   GError **error);
Buffer *buffer_new_in_place(const Runtime *runtime, Range host, GError **error);
Buffer *buffer_new_image(const Runtime *runtime, BeType type, size_t width, size_t height,
                         GError **error);

/*
 * Each queues the transfers, if any, that bring one side up to date within `range`. Kernels are
 * sure to use all that is uploaded.
 */
bool buffer_upload(Buffer *buffer, Range range, GError **error);
bool buffer_download(Buffer *buffer, Range range, GError **error);

/*
 * Likewise within a set, whose regular rows go together, and of which they are sure to use only
 * `sure`. `object` is as for twin_take(). Each adds to `*moved_bytes`.
 */
bool buffer_upload_all(Buffer *buffer, const Ranges *set, const Ranges *sure, Range object,
                       size_t *moved_bytes, GError **error);
bool buffer_download_all(Buffer *buffer, const Ranges *set, size_t *moved_bytes, GError **error);

/* Each records that the device no longer has the latest values there. */
void buffer_invalidate(Buffer *buffer, Range range);
void buffer_invalidate_all(Buffer *buffer, const Ranges *set);

/* Whether all of `range` is current. */
bool buffer_has(const Buffer *buffer, Range range);

/* Queues what makes `buffer` take the place of `part`, which lies within it. */
bool buffer_absorb(Buffer *buffer, Buffer *part, GError **error);

/* Records that a command other than a transfer has been queued that uses it. */
void buffer_mark_used(const Buffer *buffer);

/* Records that queued kernels write all of `range`. */
void buffer_mark_written(Buffer *buffer, Range range);

/* Records that they may write `set`, which is current, and are sure to write `sure` of it. */
void buffer_mark_changed(Buffer *buffer, const Ranges *set, const Ranges *sure,
                         size_t element_bytes);

/* Accepts NULL. */
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)
