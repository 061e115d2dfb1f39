/*
 * Is part of a captured call's caller. Before the call, it moves the worker's arguments to the
 * variant's globals and turns tags into pointers. After it, it does the reverse, so that all that
 * the call wrote can be compared.
 */
#include "capture.h"

#include <stdlib.h>
#include <string.h>

int breakeven_bind(void (*list_addresses)(void **));
void breakeven_restore(void **arguments);
void breakeven_collect(void **arguments);
void *breakeven_untag(uint64_t tag);

static void **addresses;
static char **starts;  /* by region */
static uint64_t *tags; /* those of all pointers before the call, in order */

/* Returns 0 if the variant lacks the list, or memory is short. */
int breakeven_bind(void (*list_addresses)(void **))
{
    size_t n_pointers = 0;
    int ok = 1;

    addresses = (void **)calloc((size_t)breakeven_layout.n_addresses + 1, sizeof *addresses);
    starts = (char **)calloc((size_t)breakeven_layout.n_regions + 1, sizeof *starts);
    if (addresses == NULL || starts == NULL ||
        (breakeven_layout.n_addresses > 0 && list_addresses == NULL)) {
        return 0;
    }
    if (list_addresses != NULL) {
        list_addresses(addresses);
    }
    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        const CaptureRegion *region = &breakeven_layout.regions[i];

        for (int k = 0; k < region->n_links; k++) {
            n_pointers += region->size_bytes / region->element_bytes *
                          breakeven_layout.links[region->first_link + k].count;
        }
        if (region->argument < 0) {
            starts[i] = region->home == HOME_GLOBAL ? addresses[region->index]
                                                    : calloc(region->size_bytes + 1, 1);
            ok = ok && starts[i] != NULL;
        }
    }
    tags = calloc(n_pointers + 1, sizeof *tags);
    return ok && tags != NULL;
}

void *breakeven_untag(uint64_t tag)
{
    int region = TAG_REGION(tag);
    void *kept = NULL;

    memcpy((void *)&kept, &tag, sizeof kept);
    return region == TO_FUNCTION                ? addresses[TAG_OFFSET(tag)]
           : region < 0 || region > TO_FUNCTION ? kept
                                                : starts[region] + TAG_OFFSET(tag);
}

static uint64_t tag_of(const char *address, const CaptureLink *link)
{
    uint64_t tag =
        (uintptr_t)address < LEAST_ADDRESS || TAG_REGION((uintptr_t)address) == TO_NOWHERE
            ? (uintptr_t)address
            : TAG(TO_NEW_MEMORY, 0);

    for (int i = 0; link->target == TO_FUNCTION && i < breakeven_layout.n_addresses; i++) {
        tag = addresses[i] == address ? TAG(TO_FUNCTION, i) : tag;
    }
    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)starts[i];

        if (offset < breakeven_layout.regions[i].size_bytes) {
            return TAG(i, (int64_t)offset);
        }
        tag = offset == breakeven_layout.regions[i].size_bytes ? TAG(i, (int64_t)offset) : tag;
    }
    return tag;
}

static void convert_pointer(char *place, const CaptureLink *link, uint64_t *tag, int is_before)
{
    void *address = NULL;

    if (is_before) {
        memcpy(tag, place, sizeof *tag);
        address = breakeven_untag(*tag);
        memcpy(place, (void *)&address, sizeof address);
    } else {
        memcpy((void *)&address, place, sizeof address);
        *tag = address == breakeven_untag(*tag) ? *tag : tag_of(address, link);
        memcpy(place, tag, sizeof *tag);
    }
}

static void convert_pointers(int is_before)
{
    uint64_t *tag = tags;

    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        const CaptureRegion *region = &breakeven_layout.regions[i];
        const CaptureLink *links = &breakeven_layout.links[region->first_link];

        for (const CaptureLink *link = links; link < links + region->n_links; link++) {
            for (size_t start = 0; start < region->size_bytes; start += region->element_bytes) {
                for (size_t k = 0; k < link->count; k++) {
                    convert_pointer(starts[i] + start + link->offset_bytes + k * sizeof(void *),
                                    link, tag++, is_before);
                }
            }
        }
    }
}

static void copy_pieces(void **arguments, int is_before)
{
    for (const CapturePiece *piece = breakeven_layout.pieces;
         piece < breakeven_layout.pieces + breakeven_layout.n_pieces; piece++) {
        const CaptureRegion *region = &breakeven_layout.regions[piece->region];
        size_t step_bytes =
            piece->size_bytes == region->element_bytes ? region->size_bytes : piece->size_bytes;
        size_t stride_bytes =
            piece->size_bytes == region->element_bytes ? region->size_bytes : region->element_bytes;
        char *packed = (char *)arguments[piece->argument] + piece->argument_offset;

        for (size_t start = 0; region->argument < 0 && start < region->size_bytes;
             start += stride_bytes, packed += step_bytes) {
            char *own = starts[piece->region] + start + piece->offset_bytes;

            memcpy(is_before ? own : packed, is_before ? packed : own, step_bytes);
        }
    }
}

void breakeven_restore(void **arguments)
{
    for (int i = 0; i < breakeven_layout.n_regions; i++) {
        const CaptureRegion *region = &breakeven_layout.regions[i];

        starts[i] = region->argument >= 0
                        ? (char *)arguments[region->argument] + region->argument_offset
                        : starts[i];
    }
    copy_pieces(arguments, 1);
    convert_pointers(1);
}

void breakeven_collect(void **arguments)
{
    convert_pointers(0);
    copy_pieces(arguments, 0);
}
