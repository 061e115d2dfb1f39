/* Gives host memory a presence on the device, and moves only what the other side lacks. */
#include "devices/memory/buffer.h"

#include "devices/memory/pool.h"
#include "devices/memory/twin.h"

#include <string.h>

#define INTEL_PAGE_BYTES 4096
#define INTEL_LINE_BYTES 64

static void *pointer_to(uintptr_t address)
{
    return (void *)address;
}

static Buffer *buffer_describe(const Runtime *runtime, Range host, uintptr_t origin,
                               size_t size_bytes, GError **error)
{
    if (size_bytes > runtime->device->max_buffer_bytes) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "an array of %zu bytes is over the limit of %zu on '%s'",
                    range_size(host) > 0 ? range_size(host) : size_bytes,
                    (size_t)runtime->device->max_buffer_bytes, runtime->device->name);
        return NULL;
    }
    Buffer *buffer = g_new(Buffer, 1);

    *buffer = (Buffer){ .runtime = runtime,
                        .host = host,
                        .origin = origin,
                        .size_bytes = size_bytes,
                        .current = ranges_new(),
                        .dirty = ranges_new(),
                        .twinned = ranges_new(),
                        .unsure = ranges_new(),
                        .element_bytes = sizeof(uint64_t) };
    return buffer;
}

static Form form_of(const Buffer *buffer)
{
    return (Form){ buffer->size_bytes, buffer->image_width, buffer->image_type };
}

Buffer *buffer_new(const Runtime *runtime, Range host, uintptr_t origin, size_t size_bytes,
                   GError **error)
{
    g_autoptr(Buffer) buffer = buffer_describe(runtime, host, origin, size_bytes, error);

    if (buffer == NULL) {
        return NULL;
    }
    buffer->memory = pool_take(runtime, form_of(buffer), error);
    return buffer->memory != NULL ? g_steal_pointer(&buffer) : NULL;
}

Buffer *buffer_new_image(const Runtime *runtime, BeType type, size_t width, size_t height,
                         GError **error)
{
    g_autoptr(Buffer) buffer =
        buffer_describe(runtime, (Range){ 0, 0 }, 0, width * height * type_bytes(type), error);

    if (buffer == NULL) {
        return NULL;
    }
    buffer->image_width = width;
    buffer->image_type = type;
    buffer->memory = pool_take(runtime, form_of(buffer), error);
    return buffer->memory != NULL ? g_steal_pointer(&buffer) : NULL;
}

/*
 * Intel's drivers copy an array unless it begins a page and ends a cache line. So it is shared with
 * the bytes up to those, which are mapped too, and kernels get the part from `origin` on.
 */
static cl_mem share_pages(const Runtime *runtime, Range host, uintptr_t origin, cl_int *status)
{
    uintptr_t first = host.start - host.start % INTEL_PAGE_BYTES;
    size_t size_bytes =
        (host.end - first + INTEL_LINE_BYTES - 1) / INTEL_LINE_BYTES * INTEL_LINE_BYTES;
    cl_mem whole = clCreateBuffer(runtime->context, CL_MEM_USE_HOST_PTR, size_bytes,
                                  pointer_to(first), status);

    if (whole == NULL || origin == first) {
        return whole;
    }
    cl_mem part =
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){ origin - first, host.end - origin }, status);

    clReleaseMemObject(whole);
    return part;
}

Buffer *buffer_new_in_place(const Runtime *runtime, Range host, GError **error)
{
    const Device *device = runtime->device;
    uintptr_t origin =
        host.start - (device->shares_whole_pages ? host.start % device->alignment_bytes : 0);
    g_autoptr(Buffer) buffer = buffer_describe(runtime, host, origin, host.end - origin, error);
    cl_int status = CL_SUCCESS;

    if (buffer == NULL) {
        return NULL;
    }
    buffer->is_in_place = true;
    ranges_add(buffer->current, host);
    buffer->memory = device->shares_whole_pages
                         ? share_pages(runtime, host, origin, &status)
                         : clCreateBuffer(runtime->context, CL_MEM_USE_HOST_PTR, buffer->size_bytes,
                                          pointer_to(origin), &status);
    return opencl_check(status, "clCreateBuffer", error) ? g_steal_pointer(&buffer) : NULL;
}

/* Returns the longest run of rows, alike and evenly spaced, that starts at `index`. */
static Rows rows_from(const Buffer *buffer, const Ranges *set, guint index)
{
    Range first = ranges_at(set, index);
    Rows rows = { first.start - buffer->origin, range_size(first), 1, 0 };

    while (buffer->runtime->transport->move_rows != NULL && index + rows.count < set->len) {
        Range next = ranges_at(set, index + (guint)rows.count);

        rows.pitch_bytes = rows.count == 1 ? next.start - first.start : rows.pitch_bytes;
        /* Some drivers want room for the gap after the last row too. */
        if (range_size(next) != rows.size_bytes ||
            next.start != first.start + rows.count * rows.pitch_bytes ||
            next.start - buffer->origin + rows.pitch_bytes > buffer->size_bytes) {
            break;
        }
        rows.count++;
    }
    return rows;
}

/* `base` stands for the buffer's origin, on the host. */
static bool move(const Buffer *buffer, const Ranges *set, uintptr_t base, bool is_upload,
                 GError **error)
{
    const Runtime *runtime = buffer->runtime;
    bool ok = true;

    for (guint i = 0; ok && i < set->len;) {
        Rows rows = rows_from(buffer, set, i);
        void *host = pointer_to(base + rows.at);

        ok = rows.count > 1 ? runtime->transport->move_rows(runtime, buffer->memory, rows, host,
                                                            is_upload, error)
             : is_upload    ? runtime->transport->write(runtime, buffer->memory, rows.at,
                                                        rows.size_bytes, host, error)
                            : runtime->transport->read(runtime, buffer->memory, rows.at,
                                                       rows.size_bytes, host, error);
        i += (guint)rows.count;
    }
    return ok;
}

static char *twin_of(Buffer *buffer)
{
    buffer->twin = buffer->twin != NULL ? buffer->twin : be_borrow(1, buffer->size_bytes);
    return buffer->twin;
}

/* Takes the ranges that meet `doubtful` out of `set`, whole, so that no transfer is cut in two. */
static Ranges *take_meeting(Ranges *set, const Ranges *doubtful)
{
    Ranges *taken = ranges_new();

    for (guint i = 0; doubtful->len > 0 && i < set->len; i++) {
        if (ranges_overlap(doubtful, ranges_at(set, i))) {
            g_array_append_vals(taken, &g_array_index(set, Range, i), 1);
        }
    }
    ranges_remove_all(set, taken);
    return taken;
}

bool buffer_upload_all(Buffer *buffer, const Ranges *set, const Ranges *sure, Range object,
                       size_t *moved_bytes, GError **error)
{
    g_autoptr(Ranges) lacking = ranges_without(set, buffer->current);
    g_autoptr(Ranges) doubtful = ranges_without(lacking, sure);
    g_autoptr(Ranges) twinned = take_meeting(lacking, doubtful);

    buffer->is_uploading |= lacking->len + twinned->len > 0;
    if (twinned->len > 0 && !(twin_take(twin_of(buffer), buffer->origin, twinned, object, error) &&
                              move(buffer, twinned, (uintptr_t)buffer->twin, true, error))) {
        return false;
    }
    if (!move(buffer, lacking, buffer->origin, true, error)) {
        return false;
    }
    ranges_add_all(lacking, twinned);
    ranges_add_all(buffer->twinned, twinned);
    ranges_add_all(buffer->current, lacking);
    *moved_bytes += ranges_size(lacking);
    return true;
}

bool buffer_upload(Buffer *buffer, Range range, GError **error)
{
    g_autoptr(Ranges) set = buffer_has(buffer, range) ? NULL : ranges_of(range);

    return set == NULL || buffer_upload_all(buffer, set, set, range, &(size_t){ 0 }, error);
}

bool buffer_has(const Buffer *buffer, Range range)
{
    return range_size(ranges_first_outside(buffer->current, range)) == 0;
}

/* Mapping is how OpenCL promises that shared memory is current. It copies nothing. */
static bool synchronise(const Buffer *buffer, Range part, GError **error)
{
    cl_command_queue queue = buffer->runtime->queue;
    cl_int status = CL_SUCCESS;
    void *mapped =
        clEnqueueMapBuffer(queue, buffer->memory, CL_FALSE, CL_MAP_READ,
                           part.start - buffer->origin, range_size(part), 0, NULL, NULL, &status);

    return opencl_check(status, "clEnqueueMapBuffer", error) &&
           opencl_check(clEnqueueUnmapMemObject(queue, buffer->memory, mapped, 0, NULL, NULL),
                        "clEnqueueUnmapMemObject", error);
}

static bool download_changes(const Buffer *buffer, const Ranges *set, GError **error)
{
    BE_BORROWED(char, fresh, (long long)buffer->size_bytes);
    bool ok = move(buffer, set, (uintptr_t)fresh, false, error);

    if (!buffer->runtime->transport->finish(buffer->runtime, ok ? error : NULL) || !ok) {
        return false;
    }
    g_autoptr(Ranges) twinned = ranges_common(set, buffer->twinned);
    g_autoptr(Ranges) others = ranges_without(set, buffer->twinned);

    twin_merge_all(twinned, buffer->origin, fresh, buffer->twin, buffer->element_bytes);
    /* No other thread can have changed these, so they are their own twin. */
    twin_merge_all(others, buffer->origin, fresh, pointer_to(buffer->origin),
                   buffer->element_bytes);
    return true;
}

static bool download(Buffer *buffer, const Ranges *set, GError **error)
{
    g_autoptr(Ranges) sure = g_array_copy((Ranges *)set);
    g_autoptr(Ranges) unsure = take_meeting(sure, buffer->unsure);

    ranges_remove_all(buffer->twinned, sure);
    ranges_remove_all(buffer->unsure, unsure);
    return move(buffer, sure, buffer->origin, false, error) &&
           (unsure->len == 0 || download_changes(buffer, unsure, error));
}

bool buffer_download_all(Buffer *buffer, const Ranges *set, size_t *moved_bytes, GError **error)
{
    g_autoptr(Ranges) lacking = ranges_common(set, buffer->dirty);

    if (lacking->len > 0 && !(buffer->is_in_place ? synchronise(buffer, ranges_hull(lacking), error)
                                                  : download(buffer, lacking, error))) {
        return false;
    }
    ranges_remove_all(buffer->dirty, lacking);
    *moved_bytes += ranges_size(lacking);
    return true;
}

bool buffer_download(Buffer *buffer, Range range, GError **error)
{
    g_autoptr(Ranges) set = ranges_overlap(buffer->dirty, range) ? ranges_of(range) : NULL;

    return set == NULL || buffer_download_all(buffer, set, &(size_t){ 0 }, error);
}

bool buffer_absorb(Buffer *buffer, Buffer *part, GError **error)
{
    for (guint i = 0; i < part->current->len; i++) {
        Range kept = ranges_at(part->current, i);

        if (!buffer->runtime->transport->copy(buffer->runtime, buffer->memory,
                                              kept.start - buffer->origin, part->memory,
                                              kept.start - part->origin, range_size(kept), error)) {
            return false;
        }
        ranges_add(buffer->current, kept);
    }
    for (guint i = 0; i < part->twinned->len; i++) {
        Range kept = ranges_at(part->twinned, i);

        memcpy(twin_of(buffer) + (kept.start - buffer->origin),
               part->twin + (kept.start - part->origin), range_size(kept));
    }
    ranges_add_all(buffer->dirty, part->dirty);
    ranges_add_all(buffer->twinned, part->twinned);
    ranges_add_all(buffer->unsure, part->unsure);
    buffer->element_bytes = MIN(buffer->element_bytes, part->element_bytes);
    buffer->is_uploading |= part->is_uploading;
    return true;
}

void buffer_mark_used(const Buffer *buffer)
{
    if (buffer->runtime->transport->note_use != NULL) {
        buffer->runtime->transport->note_use(buffer->runtime, buffer->memory);
    }
}

void buffer_mark_written(Buffer *buffer, Range range)
{
    ranges_add(buffer->current, range);
    ranges_add(buffer->dirty, range);
    buffer->was_sampled = false;
    ranges_remove(buffer->unsure, range);
}

void buffer_mark_changed(Buffer *buffer, const Ranges *set, const Ranges *sure,
                         size_t element_bytes)
{
    g_autoptr(Ranges) unsure = ranges_without(set, sure);

    ranges_add_all(buffer->dirty, set);
    buffer->was_sampled = false;
    ranges_add_all(buffer->unsure, unsure);
    buffer->element_bytes = MIN(buffer->element_bytes, element_bytes);
}

void buffer_invalidate(Buffer *buffer, Range range)
{
    buffer->was_invalidated = true;
    ranges_remove(buffer->current, range);
    ranges_remove(buffer->twinned, range);
}

void buffer_invalidate_all(Buffer *buffer, const Ranges *set)
{
    ranges_remove_all(buffer->current, set);
    ranges_remove_all(buffer->twinned, set);
}

void buffer_free(Buffer *buffer)
{
    if (buffer == NULL) {
        return;
    }
    if (buffer->memory != NULL && buffer->is_in_place) {
        clReleaseMemObject(buffer->memory);
    } else if (buffer->memory != NULL) {
        pool_give_back(buffer->runtime, buffer->memory, form_of(buffer));
    }
    if (buffer->twin != NULL) {
        if (buffer->is_uploading) {
            buffer->runtime->transport->finish(buffer->runtime, NULL);
        }
        be_give_back((const void *)&buffer->twin);
    }
    g_array_unref(buffer->twinned);
    g_array_unref(buffer->unsure);
    g_array_unref(buffer->current);
    g_array_unref(buffer->dirty);
    g_free(buffer);
}
