/* call.h: the inside of a BeCall. */
#pragma once

#include "devices/breakeven.h"
#include "devices/buffer.h"

/* The kinds of BeArg. The `data` of an array is its Buffer, or NULL if it is empty. */
enum { ARG_VALUE, ARG_READ, ARG_WRITTEN };

struct BeCall {
    const Runtime *runtime; /* NULL until a program is chosen, and if there is no device */
    BeProgram *program;
    GPtrArray *buffers;
    GError *error;     /* the first failure */
    unsigned region;   /* counts regions; 0 in a native host */
    bool has_launched; /* in this region */
};

/* Brings the host up to date with `buffer`, or with all buffers if it is NULL, and waits. */
bool call_download(BeCall *call, Buffer *buffer, GError **error);
