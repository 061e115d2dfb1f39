/* Moves only every nth element of an array. */
#include "devices/offload/compaction.h"

#include <string.h>

/* The elements within some range, by their numbers after compaction. */
typedef struct {
    long long first;
    long long count;
    size_t element_bytes;
    size_t pitch_bytes;
    char *start; /* of the first, on the host */
} Selection;

static long long divide_up(long long a, long long b)
{
    return a / b + (a % b > 0);
}

static Selection select_within(const BeArray *array, Range range)
{
    long long unit = (long long)type_bytes(array->place.type);
    long long pitch = array->place.pitch * unit;
    uintptr_t origin = (uintptr_t)array->host + (uintptr_t)(array->place.phase * unit);
    long long first = divide_up((long long)(range.start - origin), pitch);
    long long end = divide_up((long long)(range.end - origin) - unit + 1, pitch);

    return (Selection){ first, range_size(range) > 0 ? MAX(end - first, 0) : 0, (size_t)unit,
                        (size_t)pitch, (char *)(origin + (uintptr_t)(first * pitch)) };
}

/* Inlined with a constant size, each copy is one move. What equals its twin is not copied. */
static inline void copy_each(const Selection *selection, char *packed, const char *twin,
                             size_t size_bytes)
{
    for (size_t i = 0; i < (size_t)selection->count; i++) {
        char *spaced = selection->start + i * selection->pitch_bytes;

        if (twin == NULL) {
            memcpy(packed + i * size_bytes, spaced, size_bytes);
        } else if (memcmp(packed + i * size_bytes, twin + i * size_bytes, size_bytes) != 0) {
            memcpy(spaced, packed + i * size_bytes, size_bytes);
        }
    }
}

/* Gathers into `packed` or, given its twin, scatters from it. */
static void copy_spaced(const Selection *selection, char *packed, const char *twin)
{
    switch (selection->element_bytes) {
    case 1:
        copy_each(selection, packed, twin, 1);
        break;
    case 2:
        copy_each(selection, packed, twin, 2);
        break;
    case 4:
        copy_each(selection, packed, twin, 4);
        break;
    default:
        copy_each(selection, packed, twin, 8);
        break;
    }
}

bool compaction_gather(BeCall *call, BeArray *array, Range used)
{
    const Runtime *runtime = call->runtime;
    Selection selection = select_within(array, used);
    size_t size_bytes = (size_t)selection.count * selection.element_bytes;

    array->memory = be_scratch(call, size_bytes);
    array->offset = -selection.first * (long long)selection.element_bytes;
    Buffer *buffer = (Buffer *)array->memory.data;

    if (buffer == NULL) {
        return call->error == NULL;
    }
    buffer->twin = be_borrow(1, size_bytes);
    copy_spaced(&selection, buffer->twin, NULL);
    call->is_busy = true;
    call->moved_bytes += size_bytes;
    return runtime->transport->write(runtime, buffer->memory, 0, size_bytes, buffer->twin,
                                     &call->error) &&
           call_wait(call, &call->error);
}

bool compaction_scatter(BeCall *call, const BeArray *array, Range written)
{
    const Runtime *runtime = call->runtime;
    Selection selection = select_within(array, written);
    size_t size_bytes = (size_t)selection.count * selection.element_bytes;
    size_t at = (size_t)(selection.first * (long long)selection.element_bytes + array->offset);
    const Buffer *buffer = array->memory.data;
    BE_BORROWED(char, packed, (long long)size_bytes);

    if (size_bytes == 0) {
        return true;
    }
    call->is_busy = true;
    if (!runtime->transport->read(runtime, buffer->memory, at, size_bytes, packed, &call->error) ||
        !call_wait(call, &call->error)) {
        return false;
    }
    copy_spaced(&selection, packed, buffer->twin + at);
    return true;
}
