/* Finds arrays that a translated loop cannot treat as separate. */
#include "devices/offload/overlap.h"

/* The footprints of so many arrays are kept at hand. Those of any more are worked out anew. */
#define MAX_KEPT 32

typedef bool (*Locator)(const BeArray *array, Footprint *footprint);

static _Thread_local char message[256];

static const char *say_unknown(const BeArray *array)
{
    g_snprintf(message, sizeof message,
               array->size_bytes != BE_SIZE_UNKNOWN
                   ? "the size of '%s' is not known, as its allocation was not seen; give it a "
                     "shape with '#pragma breakeven shape'"
                   : "there is no telling how much of '%s' it uses",
               array->name);
    return message;
}

const char *overlap_find_unknown(size_t n_arrays, const BeArray *arrays)
{
    for (size_t i = 0; i < n_arrays; i++) {
        if (!footprint_locate(&arrays[i], &(Footprint){ 0 })) {
            return say_unknown(&arrays[i]);
        }
    }
    return NULL;
}

static const char *find(size_t n_arrays, const BeArray *arrays, Locator locate)
{
    Footprint kept[MAX_KEPT + 2];

    for (size_t i = 0; i < n_arrays; i++) {
        Footprint *own = &kept[MIN(i, MAX_KEPT + 1)];

        if (!locate(&arrays[i], own)) {
            return say_unknown(&arrays[i]);
        }
        for (size_t k = 0; k < i; k++) {
            Footprint *other = &kept[MIN(k, MAX_KEPT)];

            if (k >= MAX_KEPT) {
                locate(&arrays[k], other);
            }
            if (range_overlaps(own->written, other->used) ||
                range_overlaps(other->written, own->used)) {
                g_snprintf(message, sizeof message, "'%s' and '%s' overlap, and one is written",
                           arrays[k].name, arrays[i].name);
                return message;
            }
        }
    }
    return NULL;
}

bool overlap_footprint(const BeArray *array, Footprint *footprint)
{
    if (array->size_bytes >= 0 || (array->flags & (BE_IN_BOUNDS | BE_READS_ANY | BE_WRITES_ANY))) {
        return footprint_locate(array, footprint);
    }
    BeArray trusted = *array;

    trusted.flags |= BE_IN_BOUNDS;
    return footprint_locate(&trusted, footprint);
}

const char *overlap_find_for_device(size_t n_arrays, const BeArray *arrays)
{
    return find(n_arrays, arrays, footprint_locate);
}

const char *be_find_overlap(size_t n_arrays, const BeArray *arrays)
{
    return find(n_arrays, arrays, overlap_footprint);
}
