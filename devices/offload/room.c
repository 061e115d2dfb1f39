/* Keeps what a call has on a device within that device's memory. */
#include "devices/offload/room.h"

/* A buffer may begin this much before its array. */
#define SLACK_BYTES 128

/* The rest is for what kernels need beside the user's arrays. */
static size_t budget_bytes(const Runtime *runtime)
{
    return runtime->device->memory_bytes / 4 * 3;
}

static size_t buffer_bytes(const Footprint *footprint)
{
    return range_size(footprint->used) > 0 ? range_size(footprint->whole) + SLACK_BYTES : 0;
}

static bool holds(const Runtime *runtime, size_t count, const Footprint *footprints)
{
    size_t sum_bytes = 0;

    for (size_t i = 0; i < count; i++) {
        if (buffer_bytes(&footprints[i]) > runtime->device->max_buffer_bytes) {
            return false;
        }
        sum_bytes += buffer_bytes(&footprints[i]);
    }
    return sum_bytes <= budget_bytes(runtime);
}

bool room_suffices(const Runtime *runtime, size_t count, Footprint *footprints)
{
    if (holds(runtime, count, footprints)) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        footprints[i].whole = footprints[i].used;
    }
    return holds(runtime, count, footprints);
}

bool room_suffices_for(const Runtime *runtime, size_t n_arrays, const BeArray *arrays)
{
    g_autofree Footprint *footprints = g_new(Footprint, n_arrays + 1);

    for (size_t i = 0; i < n_arrays; i++) {
        footprint_locate(&arrays[i], &footprints[i]);
    }
    return room_suffices(runtime, n_arrays, footprints);
}

int be_fits(size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    const Runtime *runtime = runtime_get(NULL);

    return runtime == NULL || room_suffices_for(runtime, n_arrays, arrays);
}

static size_t resident_bytes(const BeCall *call)
{
    size_t sum_bytes = 0;

    for (guint i = 0; i < call->buffers->len; i++) {
        sum_bytes += ((const Buffer *)call->buffers->pdata[i])->size_bytes;
    }
    return sum_bytes;
}

/* Returns the buffer that holds all of `range`, or NULL. */
static const Buffer *holder_of(const BeCall *call, Range range)
{
    for (guint i = 0; i < call->buffers->len; i++) {
        const Buffer *buffer = call->buffers->pdata[i];

        if (buffer->host.start <= range.start && range.end <= buffer->host.end) {
            return buffer;
        }
    }
    return NULL;
}

static bool is_just_right(const Buffer *buffer, size_t count, const Footprint *footprints)
{
    bool is_wanted = false;

    for (size_t i = 0; i < count; i++) {
        Range whole = footprints[i].whole;

        if (range_size(footprints[i].used) > 0 && range_overlaps(whole, buffer->host)) {
            if (whole.start != buffer->host.start || whole.end != buffer->host.end) {
                return false;
            }
            is_wanted = buffer->size_bytes <= buffer_bytes(&footprints[i]);
        }
    }
    return is_wanted;
}

/* A buffer that `whole` overlaps is replaced by one that holds both, and lives until that is made.
 */
static size_t growth_bytes(const BeCall *call, const Footprint *footprint)
{
    Footprint joined = *footprint;

    for (guint i = 0; i < call->buffers->len; i++) {
        Range held = ((const Buffer *)call->buffers->pdata[i])->host;

        joined.whole =
            range_overlaps(held, footprint->whole) ? range_hull(joined.whole, held) : joined.whole;
    }
    return holder_of(call, footprint->whole) == NULL ? buffer_bytes(&joined) : 0;
}

void room_make(BeCall *call, size_t count, const Footprint *footprints)
{
    size_t sum_bytes = resident_bytes(call);

    for (size_t i = 0; i < count; i++) {
        sum_bytes += growth_bytes(call, &footprints[i]);
    }
    for (guint i = sum_bytes > budget_bytes(call->runtime) ? call->buffers->len : 0; i-- > 0;) {
        Buffer *buffer = call->buffers->pdata[i];

        if (range_size(buffer->host) > 0 && !is_just_right(buffer, count, footprints)) {
            if (!call_download(call, buffer, &call->error)) {
                call_exit(call); /* results would be lost */
            }
            g_ptr_array_remove_index_fast(call->buffers, i);
        }
    }
}

bool room_is_ample(const BeCall *call, Range range)
{
    return holder_of(call, range) != NULL ||
           resident_bytes(call) + range_size(range) <= budget_bytes(call->runtime) / 2;
}
