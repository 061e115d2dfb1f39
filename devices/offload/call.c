/* Begins and ends calls, and decides what a failure leads to. */
#include "devices/offload/call.h"

#include "devices/base/protocol.h"
#include "devices/opencl/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void call_use_program(BeCall *call, BeProgram *program)
{
    call->program = program;
    if (call->error == NULL) {
        call->runtime = runtime_at(call->member, &call->error);
    }
    if (call->error == NULL) {
        program_build(program, call->runtime, &call->error);
    }
}

BeCall *be_begin(BeProgram *program)
{
    BeCall *call = g_new0(BeCall, 1);

    call->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
    call->claim = claim_new();
    if (program != NULL) {
        call_use_program(call, program);
    }
    return call;
}

BeCall *be_begin_quietly(void)
{
    BeCall *call = be_begin(NULL);

    call->is_quiet = true;
    return call;
}

BeCall *be_begin_tentatively(void)
{
    BeCall *call = be_begin_quietly();

    call->is_tentative = true;
    return call;
}

char *be_take_failure(BeCall *call)
{
    g_autoptr(GError) failure = call->has_launched ? NULL : g_steal_pointer(&call->error);

    return call->error != NULL ? strdup(call->error->message)
           : failure != NULL   ? strdup(failure->message)
                               : NULL;
}

BeCall *call_for_device(BeCall *call, size_t index)
{
    if (index > 0 && call->peers[index] == NULL) {
        call->peers[index] = be_begin(NULL);
        call->peers[index]->member = index;
    }
    return index > 0 ? call->peers[index] : call;
}

int be_has_launched(const BeCall *call)
{
    return call->has_launched;
}

bool call_wait(BeCall *call, GError **error)
{
    if (!call->is_busy) {
        return true;
    }
    call->is_busy = false;
    for (guint i = 0; i < call->buffers->len; i++) {
        ((Buffer *)call->buffers->pdata[i])->is_uploading = false;
    }
    return call->runtime->transport->finish(call->runtime, error);
}

bool call_download(BeCall *call, Buffer *buffer, GError **error)
{
    bool ok = true;

    for (guint i = 0; ok && i < call->buffers->len; i++) {
        Buffer *other = call->buffers->pdata[i];

        if ((buffer == NULL || buffer == other) && other->dirty->len > 0) {
            call->is_busy = true;
            ok = buffer_download(other, RANGE_ALL, error);
        }
    }
    /* Even after a failure: no queued transfer may outlive its host array. */
    return call_wait(call, ok ? error : NULL) && ok;
}

const char *be_finish(BeCall *call)
{
    for (size_t i = 1; i < MAX_DEVICES; i++) {
        if (call->peers[i] != NULL && be_finish(call->peers[i]) != NULL && call->error == NULL) {
            call->error = g_error_copy(call->peers[i]->error);
        }
    }
    if (call->error == NULL) {
        call_download(call, NULL, &call->error);
    } else {
        call_wait(call, NULL);
    }
    if (call->buffers->len > 0) {
        g_ptr_array_set_size(call->buffers, 0);
    }
    claim_release(call->claim);
    return call->error != NULL ? call->error->message : NULL;
}

void be_free(BeCall *call)
{
    for (size_t i = 1; i < MAX_DEVICES; i++) {
        g_clear_pointer(&call->peers[i], be_free);
    }
    g_clear_pointer(&call->step_profiles, g_ptr_array_unref);
    g_clear_pointer(&call->compacted, g_array_unref);
    g_ptr_array_unref(call->buffers);
    claim_free(call->claim);
    g_clear_pointer(&call->ends, g_hash_table_unref);
    g_clear_error(&call->error);
    g_free(call);
}

void call_exit(const BeCall *call)
{
    bool is_unavailable = g_error_matches(call->error, DEVICE_ERROR, DEVICE_ERROR_UNAVAILABLE);

    fprintf(stderr, "%s%s: %s\n", is_unavailable ? MARK_UNAVAILABLE : "breakeven: error: ",
            call->program != NULL ? call->program->name : "a transfer", call->error->message);
    exit(EXIT_FAILURE);
}

void be_end(BeCall *call)
{
    if (be_finish(call) != NULL) {
        call_exit(call);
    }
    be_free(call);
}
