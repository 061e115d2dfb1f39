/*
 * Keeps track of which host arrays a call has on the device. They are found by address, so data
 * stays there from kernel to kernel, also when the host swaps its pointers in between.
 */
#include "devices/call.h"

bool call_download(BeCall *call, Buffer *buffer, GError **error)
{
    bool ok = true;

    for (guint i = 0; ok && i < call->buffers->len; i++) {
        if (buffer == NULL || buffer == call->buffers->pdata[i]) {
            ok = buffer_download(call->buffers->pdata[i], call->runtime, error);
        }
    }
    /* Even after a failure: no queued transfer may outlive its host array. */
    cl_int status = clFinish(call->runtime->queue);
    if (!ok || !opencl_check(status, "clFinish", error)) {
        call->has_launched = true; /* results may be lost, so nothing can be done over */
        return false;
    }
    return true;
}

/*
 * Settles the buffers that overlap an array. Sets `same` if one is that very array, and adds to
 * `flags` if another must stay beside it.
 */
static bool settle_overlaps(BeCall *call, const Buffer *array, Buffer **same, unsigned *flags)
{
    for (guint i = call->buffers->len; i-- > 0;) {
        Buffer *buffer = call->buffers->pdata[i];

        if (!buffer_overlaps(buffer, array->host, array->size_bytes)) {
            continue;
        }
        bool is_same = buffer->host == array->host && buffer->size_bytes == array->size_bytes;
        bool is_in_use = buffer->region == call->region;
        if (is_in_use && (array->is_written || buffer->is_written) &&
            (call->region > 0 || !is_same)) {
            return device_fail(&call->error, DEVICE_ERROR_FAILED,
                               "an array that is written overlaps another");
        }
        if (is_same) {
            *same = buffer;
        } else if (!call_download(call, buffer, &call->error)) {
            return false;
        } else if (is_in_use) {
            *flags |= BUFFER_APART;
        } else {
            g_ptr_array_remove_index(call->buffers, i);
        }
    }
    return true;
}

static BeArg provide(BeCall *call, void *host, size_t size_bytes, unsigned flags, bool is_written)
{
    const Buffer array = { .host = host, .size_bytes = size_bytes, .is_written = is_written };
    BeArg arg = { .kind = is_written ? ARG_WRITTEN : ARG_READ };
    Buffer *buffer = NULL;

    if (call->error != NULL || size_bytes == 0 ||
        (host != NULL && !settle_overlaps(call, &array, &buffer, &flags))) {
        return arg;
    }
    if (buffer == NULL) {
        buffer = buffer_new(call->runtime, host, size_bytes, flags, &call->error);
        if (buffer == NULL) {
            return arg;
        }
        g_ptr_array_add(call->buffers, buffer);
    }
    buffer->is_written = is_written || (buffer->is_written && buffer->region == call->region);
    buffer->region = call->region;
    arg.data = buffer;
    return arg;
}

/* An optional array, which is NULL when the code does not use it, reaches the kernel as NULL. */
BeArg be_in(BeCall *call, const void *host, size_t size_bytes)
{
    return provide(call, (void *)host, host != NULL ? size_bytes : 0, BUFFER_UPLOAD, false);
}

BeArg be_out(BeCall *call, void *host, size_t size_bytes)
{
    return provide(call, host, host != NULL ? size_bytes : 0, 0, true);
}

BeArg be_inout(BeCall *call, void *host, size_t size_bytes)
{
    return provide(call, host, host != NULL ? size_bytes : 0, BUFFER_UPLOAD, true);
}

BeArg be_scratch(BeCall *call, size_t size_bytes)
{
    return provide(call, NULL, size_bytes, 0, true);
}

void be_fetch(BeCall *call, BeArg array)
{
    Buffer *buffer = (Buffer *)array.data;

    if (call->error == NULL && buffer != NULL && call_download(call, buffer, &call->error)) {
        g_ptr_array_remove(call->buffers, buffer);
    }
}
