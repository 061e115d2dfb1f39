/* Runs a slice of a step on one device, in as few chunks as its memory allows. */
#include "devices/split/part.h"

#include "devices/base/clock.h"
#include "devices/offload/region.h"
#include "devices/offload/room.h"

/* A ring's ends may not fit where all between them does. After so many, the rest is not tried. */
#define MAX_MISFITS 16

BeArray *step_describe(const BeStep *step, BeSlice slice)
{
    BeArray *arrays = g_new0(BeArray, step->n_arrays + 1);

    step->describe(slice, arrays);
    return arrays;
}

static BeArray *describe(const Part *part, BeSlice chunk)
{
    BeArray *arrays = step_describe(part->step, chunk);

    for (size_t i = 0; part->partials != NULL && i < part->step->n_arrays; i++) {
        partial_redirect(&part->partials[i], &arrays[i]);
    }
    return arrays;
}

static bool fits(const Part *part, long long first, long long end)
{
    g_autofree BeArray *arrays = describe(part, (BeSlice){ part->slice.context, first, end });

    return room_suffices_for(part->call->runtime, part->step->n_arrays, arrays);
}

/* Returns the chunk that starts at `first`, which is empty if not one iteration fits. */
static BeSlice chunk_from(const Part *part, long long first)
{
    long long count = part->slice.end - first;

    while (count > 0 && !fits(part, first, first + count)) {
        count = count > 1 ? (count + 1) / 2 : 0;
    }
    return (BeSlice){ part->slice.context, first, first + count };
}

static bool fail_to_fit(const Part *part, GError **error)
{
    const Device *device = part->call->runtime->device;

    return device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                       "what one iteration uses is over the limit on '%s', which has %zu bytes, "
                       "and %zu for a buffer",
                       device->name, (size_t)device->memory_bytes,
                       (size_t)device->max_buffer_bytes);
}

bool part_fits(const Part *part, GError **error)
{
    for (BeSlice chunk = { .end = part->slice.first }; chunk.end < part->slice.end;) {
        chunk = chunk_from(part, chunk.end);
        if (chunk.first == chunk.end) {
            return fail_to_fit(part, error);
        }
    }
    return true;
}

static void leave(Part *part, long long first, long long end)
{
    BeSlice slice = { part->slice.context, first, end };

    part->left = part->left != NULL ? part->left : g_array_new(FALSE, FALSE, sizeof slice);
    g_array_append_val(part->left, slice);
}

static bool run_chunk(Part *part, BeSlice chunk)
{
    BeCall *call = part->call;
    size_t n_arrays = part->step->n_arrays;
    g_autofree BeArray *arrays = describe(part, chunk);

    call->has_launched = false;
    region_furnish(call, &part->step->region, n_arrays, arrays);
    if (call->error == NULL && call_wait(call, &call->error)) {
        int64_t start_ns = clock_ns();

        part->step->launch(chunk, call, arrays);
        if (call->error == NULL && call_wait(call, &call->error)) {
            part->elapsed_ns += clock_since_ns(start_ns);
            region_record_writes(call, n_arrays, arrays);
        }
    }
    if (call->error != NULL) {
        part->is_lost = !region_undo(call, n_arrays, arrays);
        g_clear_error(&part->failure);
        part->failure = g_steal_pointer(&call->error);
        return false;
    }
    /* The host may write beside these bytes next, which it must not while a buffer shares them. */
    if (call->runtime->shares_memory) {
        part->is_lost = !call_download(call, NULL, &part->failure);
        g_ptr_array_set_size(call->buffers, 0);
    }
    return !part->is_lost;
}

void part_run(Part *part)
{
    int n_misfits = 0;

    for (long long first = part->slice.first; first < part->slice.end;) {
        BeSlice chunk = chunk_from(part, first);

        if (chunk.first == chunk.end) {
            chunk.end = ++n_misfits < MAX_MISFITS ? first + 1 : part->slice.end;
            leave(part, first, chunk.end);
            fail_to_fit(part, part->failure == NULL ? &part->failure : NULL);
        } else if (!run_chunk(part, chunk)) {
            leave(part, first, part->slice.end);
            return;
        }
        first = chunk.end;
    }
}
