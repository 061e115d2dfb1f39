/* Copies memory that may not be there, and stores only what has changed. */
#include "devices/memory/twin.h"

#include "devices/staging/copiers.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_VECTORS 256
#define MAX_VECTOR_BYTES ((size_t)4 << 20) /* all together stay below a system call's limit */
#define BLOCK_BYTES 256

typedef struct {
    struct iovec to[MAX_VECTORS];
    struct iovec from[MAX_VECTORS];
    unsigned long count;
    size_t size_bytes;
} Batch;

static bool batch_flush(Batch *batch, GError **error)
{
    size_t wanted_bytes = batch->size_bytes;
    ssize_t copied_bytes = batch->count > 0 ? process_vm_readv(getpid(), batch->to, batch->count,
                                                               batch->from, batch->count, 0)
                                            : 0;

    batch->count = batch->size_bytes = 0;
    if (copied_bytes < 0 && errno != EFAULT) {
        return device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                           "memory that it may use cannot be copied by process_vm_readv(): %s",
                           g_strerror(errno));
    }
    return copied_bytes == (ssize_t)wanted_bytes ||
           device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                       "it may use more of an array than there is");
}

static bool batch_add(Batch *batch, void *to, uintptr_t from, size_t size_bytes, GError **error)
{
    batch->to[batch->count] = (struct iovec){ to, size_bytes };
    batch->from[batch->count] = (struct iovec){ (void *)from, size_bytes };
    batch->size_bytes += size_bytes;
    return ++batch->count < MAX_VECTORS || batch_flush(batch, error);
}

/* Returns the next range of `set` within `*rest`, which then begins behind it. */
static Range next_inside(const Ranges *set, Range *rest)
{
    Range range = ranges_first_inside(set, *rest);

    rest->start = range_size(range) > 0 ? range.end : rest->end;
    return range;
}

typedef struct {
    char *twin;
    uintptr_t origin;
    const Ranges *set;
    Range object;
    GError *failure; /* the first */
} Taking;

static void take_part(void *context, Range part)
{
    Taking *taking = context;
    g_autoptr(GError) error = NULL;
    Batch batch;
    bool ok = true;

    batch.count = batch.size_bytes = 0;
    for (Range range; ok && range_size(range = next_inside(taking->set, &part)) > 0;) {
        if (range.start >= taking->object.start && range.end <= taking->object.end) {
            memcpy(taking->twin + (range.start - taking->origin), (const void *)range.start,
                   range_size(range));
            continue;
        }
        for (uintptr_t at = range.start; ok && at < range.end; at += MAX_VECTOR_BYTES) {
            ok = batch_add(&batch, taking->twin + (at - taking->origin), at,
                           MIN(range.end - at, MAX_VECTOR_BYTES), &error);
        }
    }
    if (!(ok && batch_flush(&batch, &error)) &&
        g_atomic_pointer_compare_and_exchange(&taking->failure, NULL, error)) {
        error = NULL;
    }
}

bool twin_take(char *twin, uintptr_t origin, const Ranges *set, Range object, GError **error)
{
    Taking taking = { twin, origin, set, object, NULL };

    copiers_divide(ranges_hull(set), ranges_size(set), take_part, &taking);
    if (taking.failure == NULL) {
        return true;
    }
    g_propagate_error(error, taking.failure);
    return false;
}

bool twin_probe(Range range, GError **error)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    Batch batch = { .count = 0 };
    char byte = 0;
    bool ok = true;

    for (uintptr_t at = range.start; ok && at < range.end; at += page_bytes - at % page_bytes) {
        ok = batch_add(&batch, &byte, at, 1, error);
    }
    return ok && batch_flush(&batch, error);
}

/* With a constant width, the first loop is vectorised, and the second has no branch. */
#define DEFINE_MERGE(name, Element)                                                                \
    static void name(char *host, const char *fresh, const char *twin, size_t size_bytes)           \
    {                                                                                              \
        Element after[BLOCK_BYTES / sizeof(Element)] = { 0 };                                      \
        Element before[G_N_ELEMENTS(after)] = { 0 };                                               \
        Element has_same = 0;                                                                      \
        Element unwanted = 0;                                                                      \
                                                                                                   \
        memcpy(after, fresh, size_bytes);                                                          \
        memcpy(before, twin, size_bytes);                                                          \
        for (size_t i = 0; i < G_N_ELEMENTS(after); i++) {                                         \
            has_same |= after[i] == before[i];                                                     \
        }                                                                                          \
        if (!has_same) {                                                                           \
            memcpy(host, after, size_bytes);                                                       \
        }                                                                                          \
        for (size_t i = 0; has_same && i < size_bytes / sizeof(Element); i++) {                    \
            char *const places[] = { (char *)&unwanted, host + i * sizeof(Element) };              \
                                                                                                   \
            memcpy(places[after[i] != before[i]], &after[i], sizeof(Element));                     \
        }                                                                                          \
    }

DEFINE_MERGE(merge_1, uint8_t)
DEFINE_MERGE(merge_2, uint16_t)
DEFINE_MERGE(merge_4, uint32_t)
DEFINE_MERGE(merge_8, uint64_t)

static void merge_range(Range range, const char *fresh, char *twin, size_t element_bytes)
{
    size_t size_bytes = range_size(range);
    size_t widths = element_bytes | range.start | size_bytes;
    void (*merge)(char *, const char *, const char *, size_t) = widths % 8 == 0   ? merge_8
                                                                : widths % 4 == 0 ? merge_4
                                                                : widths % 2 == 0 ? merge_2
                                                                                  : merge_1;
    char *host = (char *)range.start;

    for (size_t at = 0; at < size_bytes; at += BLOCK_BYTES) {
        size_t block_bytes = MIN(BLOCK_BYTES, size_bytes - at);

        if (memcmp(fresh + at, twin + at, block_bytes) != 0) {
            merge(host + at, fresh + at, twin + at, block_bytes);
            memcpy(twin + at, fresh + at, twin != host ? block_bytes : 0);
        }
    }
}

typedef struct {
    const Ranges *set;
    uintptr_t origin;
    const char *fresh;
    char *twin;
    size_t element_bytes;
} Merging;

static void merge_part(void *context, Range part)
{
    const Merging *merging = context;

    for (Range range; range_size(range = next_inside(merging->set, &part)) > 0;) {
        size_t at = range.start - merging->origin;

        merge_range(range, merging->fresh + at, merging->twin + at, merging->element_bytes);
    }
}

void twin_merge_all(const Ranges *set, uintptr_t origin, const char *fresh, char *twin,
                    size_t element_bytes)
{
    copiers_divide(ranges_hull(set), ranges_size(set), merge_part,
                   &(Merging){ set, origin, fresh, twin, element_bytes });
}

void twin_merge(Range range, const char *fresh, char *twin, size_t element_bytes)
{
    g_autoptr(Ranges) set = ranges_of(range);

    twin_merge_all(set, range.start, fresh, twin, element_bytes);
}
