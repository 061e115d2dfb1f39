/* Gives a native host's kernels whole arrays, each in a buffer of its own. */
#include "devices/offload/call.h"

/*
 * Resolves the buffers that overlap an array. Sets `same` if one is that very array, and
 * `must_copy` if another has to stay beside it.
 */
static bool resolve_overlaps(BeCall *call, Range host, bool is_written, Buffer **same,
                             bool *must_copy)
{
    for (guint i = 0; i < call->buffers->len; i++) {
        Buffer *buffer = call->buffers->pdata[i];

        if (buffer->host.start == host.start && buffer->host.end == host.end) {
            *same = buffer;
        } else if (range_overlaps(buffer->host, host)) {
            *must_copy = true;
            if (is_written || buffer->is_written) {
                return device_fail(&call->error, DEVICE_ERROR_FAILED,
                                   "an array that is written overlaps another");
            }
        }
    }
    return true;
}

static Buffer *add_buffer(BeCall *call, Range host, bool must_copy, bool is_needed)
{
    const Runtime *runtime = call->runtime;
    /* Kernels may assume the advertised alignment, so a less aligned array is copied. */
    bool can_share =
        runtime->shares_memory && !must_copy && host.start % runtime->device->alignment_bytes == 0;
    Buffer *buffer = can_share
                         ? buffer_new_in_place(runtime, host, &call->error)
                         : buffer_new(runtime, host, host.start, range_size(host), &call->error);

    if (buffer != NULL) {
        g_ptr_array_add(call->buffers, buffer);
        call->is_busy = true;
        buffer_upload(buffer, is_needed ? host : (Range){ 0, 0 }, &call->error);
    }
    return buffer;
}

/* An optional array, which is NULL when the code does not use it, reaches the kernel as NULL. */
static BeArg provide(BeCall *call, const void *host, size_t size_bytes, bool is_needed,
                     bool is_written)
{
    Range range = range_of(host, size_bytes);
    Buffer *buffer = NULL;
    bool must_copy = false;

    if (call->error == NULL && host != NULL && size_bytes > 0 &&
        resolve_overlaps(call, range, is_written, &buffer, &must_copy)) {
        buffer = buffer != NULL ? buffer : add_buffer(call, range, must_copy, is_needed);
    }
    if (buffer != NULL) {
        buffer->is_written |= is_written;
    }
    return (BeArg){ .kind = is_written ? ARG_WRITTEN : ARG_BUFFER, .data = buffer };
}

BeArg be_in(BeCall *call, const void *host, size_t size_bytes)
{
    return provide(call, host, size_bytes, true, false);
}

BeArg be_out(BeCall *call, void *host, size_t size_bytes)
{
    return provide(call, host, size_bytes, false, true);
}

BeArg be_inout(BeCall *call, void *host, size_t size_bytes)
{
    return provide(call, host, size_bytes, true, true);
}

BeArg be_scratch(BeCall *call, size_t size_bytes)
{
    Buffer *buffer = call->error == NULL && size_bytes > 0
                         ? buffer_new(call->runtime, (Range){ 0, 0 }, 0, size_bytes, &call->error)
                         : NULL;

    if (buffer != NULL) {
        g_ptr_array_add(call->buffers, buffer);
    }
    return (BeArg){ .kind = ARG_BUFFER, .data = buffer };
}

void be_fetch(BeCall *call, BeArg array)
{
    Buffer *buffer = (Buffer *)array.data;

    if (call->error == NULL && buffer != NULL && call_download(call, buffer, &call->error)) {
        g_ptr_array_remove(call->buffers, buffer);
    }
}
