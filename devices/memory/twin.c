/* Copies memory that may not be there, and stores only what has changed. */
#include "devices/memory/twin.h"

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

bool twin_take(char *twin, uintptr_t origin, const Ranges *set, Range object, GError **error)
{
    Batch batch;
    bool ok = true;

    batch.count = batch.size_bytes = 0;
    for (guint i = 0; ok && i < set->len; i++) {
        Range range = ranges_at(set, i);

        if (range.start >= object.start && range.end <= object.end) {
            memcpy(twin + (range.start - origin), (const void *)range.start, range_size(range));
            continue;
        }
        for (uintptr_t at = range.start; ok && at < range.end; at += MAX_VECTOR_BYTES) {
            ok = batch_add(&batch, twin + (at - origin), at, MIN(range.end - at, MAX_VECTOR_BYTES),
                           error);
        }
    }
    return ok && batch_flush(&batch, error);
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

void twin_merge(Range range, const char *fresh, char *twin, size_t element_bytes)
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
