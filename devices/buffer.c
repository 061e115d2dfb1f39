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

Buffer *buffer_new(const Runtime *runtime, Range host, uintptr_t origin, size_t size_bytes,
                   GError **error)
{
    g_autoptr(Buffer) buffer = buffer_describe(runtime, host, origin, size_bytes, error);

    if (buffer == NULL) {
        return NULL;
    }
    buffer->memory = pool_take(runtime, size_bytes, error);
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

bool buffer_upload(Buffer *buffer, Range range, GError **error)
{
    for (Range part; range_size(part = ranges_first_outside(buffer->current, range)) > 0;) {
        if (!buffer->runtime->transport->write(buffer->runtime, buffer->memory,
                                               part.start - buffer->origin, range_size(part),
                                               pointer_to(part.start), error)) {
            return false;
        }
        buffer->is_uploading = true;
        ranges_add(buffer->current, part);
    }
    return true;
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

static bool read_back(const Buffer *buffer, Range part, GError **error)
{
    return buffer->runtime->transport->read(buffer->runtime, buffer->memory,
                                            part.start - buffer->origin, range_size(part),
                                            pointer_to(part.start), error);
}

bool buffer_download(Buffer *buffer, Range range, GError **error)
{
    for (Range part; range_size(part = ranges_first_inside(buffer->dirty, range)) > 0;) {
        if (!(buffer->is_in_place ? synchronise : read_back)(buffer, part, error)) {
            return false;
        }
        ranges_remove(buffer->dirty, part);
    }
    return true;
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
    for (guint i = 0; i < part->dirty->len; i++) {
        ranges_add(buffer->dirty, ranges_at(part->dirty, i));
    }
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
        pool_give_back(buffer->runtime, buffer->memory, buffer->size_bytes);
    }
    g_array_unref(buffer->current);
    g_array_unref(buffer->dirty);
    g_free(buffer);
}
