/* regions.h: the kinds of memory that a function can reach, by the types of its parameters and
 * globals. */
#pragma once

#include "harness/recipes/capture.h"
#include "signature/param.h"

/* Numbers within each element of a region, which can be compared as an array of `element`. */
typedef struct {
    char *path; /* as in ".mass"; "" if it is the whole */
    size_t offset_bytes;
    size_t size_bytes;
    Element element;
} Slice;

typedef struct {
    char *name;
    CXType type; /* of an element */
    CaptureRegion layout;
    GArray *slices;
    int rank;                 /* as it was declared, or 1 */
    size_t extents[MAX_RANK]; /* the first is not set; a variable one is 0 */
} Region;

typedef struct {
    GPtrArray *regions;    /* the parameters' and the result's come first */
    GArray *links;         /* of CaptureLink */
    GPtrArray *link_names; /* each with its type, for messages */
    GHashTable *known;     /* the indices of the regions of blocks */
    guint n_laid_out;
    bool has_functions; /* some pointer leads to one */
} Regions;

Regions *regions_new(void);

/* Adds a parameter, a global or a function's result. `seen_as`, unless invalid, is the type that a
 * `void *` is converted to. */
void regions_add_root(Regions *regions, CXCursor declaration, Home home, int index, CXType seen_as);

/* Adds all that the roots lead to. It may be called again after more roots. Fails if that is too
 * much. */
bool regions_close(Regions *regions, GError **error);

static inline Region *regions_at(const Regions *regions, guint index)
{
    return regions->regions->pdata[index];
}

void regions_free(Regions *regions);
