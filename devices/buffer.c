/* Gives host memory a presence on the device, and moves only what the other side lacks. */
#include "devices/buffer.h"

#include "devices/pool.h"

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
                        .dirty = ranges_new() };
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

Buffer *buffer_new_in_place(const Runtime *runtime, Range host, GError **error)
{
    g_autoptr(Buffer) buffer = buffer_describe(runtime, host, host.start, range_size(host), error);
    cl_int status = CL_SUCCESS;

    if (buffer == NULL) {
        return NULL;
    }
    buffer->is_in_place = true;
    ranges_add(buffer->current, host);
    buffer->memory = clCreateBuffer(runtime->context, CL_MEM_USE_HOST_PTR, buffer->size_bytes,
                                    pointer_to(host.start), &status);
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

static bool move(const Buffer *buffer, const Ranges *set, bool is_upload, GError **error)
{
    const Runtime *runtime = buffer->runtime;
    bool ok = true;

    for (guint i = 0; ok && i < set->len;) {
        Rows rows = rows_from(buffer, set, i);
        void *host = pointer_to(buffer->origin + rows.at);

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

bool buffer_upload_all(Buffer *buffer, const Ranges *set, size_t *moved_bytes, GError **error)
{
    g_autoptr(Ranges) lacking = ranges_without(set, buffer->current);

    buffer->is_uploading |= lacking->len > 0;
    if (!move(buffer, lacking, true, error)) {
        return false;
    }
    ranges_add_all(buffer->current, lacking);
    *moved_bytes += ranges_size(lacking);
    return true;
}

bool buffer_upload(Buffer *buffer, Range range, GError **error)
{
    g_autoptr(Ranges) set = buffer_has(buffer, range) ? NULL : ranges_of(range);

    return set == NULL || buffer_upload_all(buffer, set, &(size_t){ 0 }, error);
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

bool buffer_download_all(Buffer *buffer, const Ranges *set, size_t *moved_bytes, GError **error)
{
    g_autoptr(Ranges) lacking = ranges_common(set, buffer->dirty);

    if (lacking->len > 0 && !(buffer->is_in_place ? synchronise(buffer, ranges_hull(lacking), error)
                                                  : move(buffer, lacking, false, error))) {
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
    ranges_add_all(buffer->dirty, part->dirty);
    buffer->is_uploading |= part->is_uploading;
    return true;
}

void buffer_mark_written(Buffer *buffer, Range range)
{
    ranges_add(buffer->current, range);
    ranges_add(buffer->dirty, range);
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
    g_array_unref(buffer->current);
    g_array_unref(buffer->dirty);
    g_free(buffer);
}
