/* packing.h: a recording's regions as the arrays that a worker fences, restores and checks. */
#pragma once

#include "harness/capture/callee.h"

typedef struct {
    GMappedFile *file;
    const RecordedRegion *recorded; /* by region */
    GArray *layouts;                /* a CaptureRegion for each */
    GArray *pieces;                 /* of CapturePiece */
    Size size;
    char *mixed; /* the name of a region that holds numbers of several types, or NULL */
} Packing;

/* The recording is complete. It takes over `file`. The caller frees the result with packing_free().
 */
Packing *packing_new(const Callee *callee, GMappedFile *file, GError **error);

/* Returns where a region starts in the file. */
const char *packing_contents(const Packing *packing, guint region);

/* Writes the inputs of each argument. */
void packing_fill(const Packing *packing, char *const *inputs);

void packing_free(Packing *packing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packing, packing_free)
