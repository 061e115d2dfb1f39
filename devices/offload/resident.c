/* Finds room on the device for the host memory that translated code uses. */
#include "devices/offload/resident.h"

void resident_return_all(BeCall *call)
{
    if (be_finish(call) != NULL) {
        call_exit(call);
    }
}

/* Returns whether it had to wait, and so has lost what it had claimed before. */
static bool waits_to_claim(BeCall *call, Range used, Range written)
{
    if (claim_try(call->claim, used, written)) {
        return false;
    }
    resident_return_all(call);
    claim_wait(call->claim, used, written);
    return true;
}

void resident_claim(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    const Device *device = call->runtime != NULL ? call->runtime->device : NULL;
    Range turn =
        device != NULL && device->serves_one_thread ? range_of(device, 1) : (Range){ 0, 0 };

    for (size_t i = 0; i < n_arrays;) {
        Footprint footprint;

        footprint_locate(&arrays[i++], &footprint);
        if ((range_size(turn) > 0 && waits_to_claim(call, turn, turn)) ||
            waits_to_claim(call, footprint.used, footprint.written)) {
            i = 0;
        }
    }
}

/* One that has had to grow gets room to grow further, so that all its copying stays linear. */
static Buffer *new_resident(const BeCall *call, Range range, bool has_grown, GError **error)
{
    const Runtime *runtime = call->runtime;
    uintptr_t origin = range.start - range.start % ORIGIN_ALIGNMENT;
    size_t size_bytes = range.end - origin;

    if (call_shares_memory(call)) {
        return buffer_new_in_place(runtime, range, error);
    }
    if (has_grown && size_bytes <= MIN(runtime->device->max_buffer_bytes / 2,
                                       runtime->device->memory_bytes / 16)) {
        size_bytes += size_bytes / 2;
    }
    return buffer_new(runtime, range, origin, size_bytes, error);
}

/* Puts one buffer for `range` in the place of those that lie within it. */
static Buffer *replace_within(BeCall *call, Range range, int family, bool has_grown, GError **error)
{
    bool is_in_place = call_shares_memory(call);
    g_autoptr(Buffer) buffer = is_in_place && has_grown && !call_download(call, NULL, error)
                                   ? NULL
                                   : new_resident(call, range, has_grown, error);

    for (guint i = 0; buffer != NULL && !is_in_place && i < call->buffers->len; i++) {
        Buffer *part = call->buffers->pdata[i];

        if (range_overlaps(part->host, range) && !buffer_absorb(buffer, part, error)) {
            return NULL;
        }
    }
    if (buffer == NULL) {
        return NULL;
    }
    for (guint i = call->buffers->len; i-- > 0;) {
        const Buffer *part = call->buffers->pdata[i];

        if (range_overlaps(part->host, range)) {
            family = part->family == family ? family : BE_ANY_FAMILY;
            g_ptr_array_remove_index_fast(call->buffers, i);
        }
    }
    buffer->family = family;
    g_ptr_array_add(call->buffers, buffer);
    return g_steal_pointer(&buffer);
}

Buffer *resident_cover(BeCall *call, Range range, int family, GError **error)
{
    Range hull = range;
    Buffer *last = NULL;
    unsigned count = 0;

    for (guint i = 0; i < call->buffers->len; i++) {
        Buffer *buffer = call->buffers->pdata[i];

        if (range_overlaps(buffer->host, range)) {
            hull = range_hull(hull, buffer->host);
            last = buffer;
            count++;
        }
    }
    call->is_busy = true;
    if (count != 1 || hull.start < last->origin || hull.end > last->origin + last->size_bytes) {
        return replace_within(call, hull, family, count > 0, error);
    }
    last->is_private &= range_size(hull) == range_size(last->host);
    last->host = hull;
    last->family = last->family == family ? family : BE_ANY_FAMILY;
    return last;
}
