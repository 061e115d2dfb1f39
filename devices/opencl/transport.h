/* transport.h: how bytes get to a device and back, which differs between OpenCL and OpenGL. */
#pragma once

#include "devices/base/error.h"

typedef struct Runtime Runtime;

/* `count` ranges of `size_bytes`, which are `pitch_bytes` apart on both sides. */
typedef struct {
    size_t at; /* in the device's memory */
    size_t size_bytes;
    size_t count;
    size_t pitch_bytes;
} Rows;

/* A `memory` is the interface's own handle. A transfer may be queued until `finish`. */
typedef struct {
    void *(*allocate)(const Runtime *runtime, size_t size_bytes, GError **error);
    void (*release)(void *memory);
    bool (*write)(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                  const void *host, GError **error);
    bool (*read)(const Runtime *runtime, void *memory, size_t at, size_t size_bytes, void *host,
                 GError **error);
    bool (*copy)(const Runtime *runtime, void *to, size_t to_at, void *from, size_t from_at,
                 size_t size_bytes, GError **error);
    void (*flush)(const Runtime *runtime);
    bool (*finish)(const Runtime *runtime, GError **error);
    /* NULL if rows have to go one by one. */
    bool (*move_rows)(const Runtime *runtime, void *memory, Rows rows, void *host, bool is_upload,
                      GError **error);
    /* Unless it is NULL, it is told of `memory` once any other command on that has been queued. */
    void (*note_use)(const Runtime *runtime, void *memory);
} Transport;

extern const Transport opencl_transport;

/* staged.c: the same for a device across a bus. */
extern const Transport staged_transport;
