/* part.h: one side's slice of a step, and how a device runs one: in chunks, if it has to. */
#pragma once

#include "devices/include/breakeven-steps.h"
#include "devices/memory/partials.h"
#include "devices/offload/call.h"

typedef struct {
    BeStep *step;
    BeCall *call; /* its device's; NULL for the host */
    BeSlice slice;
    Partial *partials; /* one for each array, or NULL */

    /* What it came to. */
    double elapsed_ns; /* of the host's threads, or of the kernels alone */
    GArray *left;      /* of BeSlice, for the host to do; may be NULL */
    GError *failure;   /* why some is left */
    bool is_lost;      /* the device failed, and took inputs with it */
} Part;

/* Returns the step's arrays as `slice` uses them. The caller frees the result with g_free(). */
BeArray *step_describe(const BeStep *step, BeSlice slice);

/* Whether each iteration of the part fits its device, in some chunk. */
bool part_fits(const Part *part, GError **error);

/* Runs a device's part, and waits for it. Its inputs are current on the host, or on that device. */
void part_run(Part *part);
