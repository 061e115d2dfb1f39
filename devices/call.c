/* Begins and ends calls and their regions, and decides what a failure leads to. */
#include "devices/call.h"

#include "devices/program.h"
#include "devices/protocol.h"

#include <stdio.h>
#include <stdlib.h>

static void use_program(BeCall *call, BeProgram *program)
{
    call->program = program;
    if (call->error == NULL) {
        call->runtime = runtime_get(&call->error);
    }
    if (call->error == NULL) {
        program_build(program, call->runtime, &call->error);
    }
}

BeCall *be_begin(BeProgram *program)
{
    BeCall *call = g_new0(BeCall, 1);

    call->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);
    if (program != NULL) {
        use_program(call, program);
    }
    return call;
}

const char *be_finish(BeCall *call)
{
    if (call->runtime != NULL && call->error == NULL) {
        call_download(call, NULL, &call->error);
    } else if (call->runtime != NULL) {
        clFinish(call->runtime->queue);
    }
    g_ptr_array_set_size(call->buffers, 0);
    return call->error != NULL ? call->error->message : NULL;
}

void be_free(BeCall *call)
{
    g_ptr_array_unref(call->buffers);
    g_clear_error(&call->error);
    g_free(call);
}

G_GNUC_NORETURN static void exit_with(const BeCall *call)
{
    bool is_unavailable = g_error_matches(call->error, DEVICE_ERROR, DEVICE_ERROR_UNAVAILABLE);

    fprintf(stderr, "%s%s: %s\n",
            is_unavailable ? MARK_UNAVAILABLE : "breakeven: error: ", call->program->name,
            call->error->message);
    exit(EXIT_FAILURE);
}

void be_end(BeCall *call)
{
    if (be_finish(call) != NULL) {
        exit_with(call);
    }
    be_free(call);
}

void be_region(BeCall *call, BeProgram *program)
{
    call->region = MAX(call->region + 1, 1);
    call->has_launched = false;
    use_program(call, program);
}

static void drop_scratch(BeCall *call)
{
    for (guint i = call->buffers->len; i-- > 0;) {
        if (((const Buffer *)call->buffers->pdata[i])->host == NULL) {
            g_ptr_array_remove_index(call->buffers, i);
        }
    }
}

int be_region_end(BeCall *call)
{
    if (call->error == NULL) {
        drop_scratch(call);
        return true;
    }
    /* Running a half-done region again on the host would give a wrong answer. */
    if (call->has_launched) {
        exit_with(call);
    }
    g_autoptr(GError) cause = g_steal_pointer(&call->error);
    if (be_finish(call) != NULL) {
        exit_with(call);
    }
    if (program_first_fallback(call->program)) {
        fprintf(stderr, "%s: warning: this loop " MARK_ON_HOST "%s\n", call->program->name,
                cause->message);
    }
    return false;
}
