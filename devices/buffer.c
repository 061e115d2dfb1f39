/* Gives a host array a presence on the device, in either memory mode. */
#include "devices/buffer.h"

#include "devices/pool.h"

#include <stdint.h>

/* Kernels may assume the advertised alignment, so a less aligned array is copied. */
static bool can_share(const Runtime *runtime, const void *host)
{
    return runtime->shares_memory && host != NULL &&
           (uintptr_t)host % runtime->device->alignment_bytes == 0;
}

Buffer *buffer_new(const Runtime *runtime, void *host, size_t size_bytes, unsigned flags,
                   GError **error)
{
    g_autoptr(Buffer) buffer = g_new0(Buffer, 1);
    cl_int status = CL_SUCCESS;

    if (size_bytes > runtime->device->max_buffer_bytes) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "an array of %zu bytes is over the limit of %zu on '%s'", size_bytes,
                    (size_t)runtime->device->max_buffer_bytes, runtime->device->name);
        return NULL;
    }
    buffer->host = host;
    buffer->size_bytes = size_bytes;
    buffer->is_in_place = !(flags & BUFFER_APART) && can_share(runtime, host);
    if (buffer->is_in_place) {
        buffer->memory =
            clCreateBuffer(runtime->context, CL_MEM_USE_HOST_PTR, size_bytes, host, &status);
        return opencl_check(status, "clCreateBuffer", error) ? g_steal_pointer(&buffer) : NULL;
    }
    buffer->memory = pool_take(runtime, size_bytes, error);
    if (buffer->memory == NULL) {
        return NULL;
    }
    if (flags & BUFFER_UPLOAD) {
        status = clEnqueueWriteBuffer(runtime->queue, buffer->memory, CL_FALSE, 0, size_bytes, host,
                                      0, NULL, NULL);
    }
    return opencl_check(status, "clEnqueueWriteBuffer", error) ? g_steal_pointer(&buffer) : NULL;
}

/* Mapping is how OpenCL promises that shared memory is current. It copies nothing. */
static bool synchronise(const Buffer *buffer, const Runtime *runtime, GError **error)
{
    cl_int status = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(runtime->queue, buffer->memory, CL_FALSE, CL_MAP_READ, 0,
                                      buffer->size_bytes, 0, NULL, NULL, &status);

    return opencl_check(status, "clEnqueueMapBuffer", error) &&
           opencl_check(
               clEnqueueUnmapMemObject(runtime->queue, buffer->memory, mapped, 0, NULL, NULL),
               "clEnqueueUnmapMemObject", error);
}

bool buffer_download(Buffer *buffer, const Runtime *runtime, GError **error)
{
    if (!buffer->is_dirty || buffer->host == NULL) {
        return true;
    }
    buffer->is_dirty = false;
    if (buffer->is_in_place) {
        return synchronise(buffer, runtime, error);
    }
    return opencl_check(clEnqueueReadBuffer(runtime->queue, buffer->memory, CL_FALSE, 0,
                                            buffer->size_bytes, buffer->host, 0, NULL, NULL),
                        "clEnqueueReadBuffer", error);
}

bool buffer_overlaps(const Buffer *buffer, const void *host, size_t size_bytes)
{
    uintptr_t start = (uintptr_t)buffer->host;

    return buffer->host != NULL && start < (uintptr_t)host + size_bytes &&
           (uintptr_t)host < start + buffer->size_bytes;
}

void buffer_free(Buffer *buffer)
{
    if (buffer == NULL) {
        return;
    }
    if (buffer->memory != NULL && buffer->is_in_place) {
        clReleaseMemObject(buffer->memory);
    } else if (buffer->memory != NULL) {
        pool_give_back(buffer->memory, buffer->size_bytes);
    }
    g_free(buffer);
}
