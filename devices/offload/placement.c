/* Puts a region's arrays in the kinds of memory that its kernels' second form expects. */
#include "devices/offload/placement.h"

#include "devices/offload/compaction.h"

#include "devices/offload/resident.h"
#include "devices/offload/trial.h"

int be_is_placed(const BeCall *call)
{
    return call->is_placed;
}

static const BeArray *first_placed(size_t n_arrays, const BeArray *arrays)
{
    for (size_t i = 0; i < n_arrays; i++) {
        if (arrays[i].place.space != BE_GLOBAL) {
            return &arrays[i];
        }
    }
    return NULL;
}

static bool is_resident(const BeCall *call, Range range)
{
    for (guint i = 0; i < call->buffers->len; i++) {
        if (ranges_overlap(((const Buffer *)call->buffers->pdata[i])->current, range)) {
            return true;
        }
    }
    return false;
}

/* What a call comes back for had better stay on the device, gaps and all. */
static bool is_worth_compacting(const BeCall *call, size_t n_arrays, const BeArray *arrays,
                                const Footprint *footprints)
{
    bool is_worth = !call->runtime->shares_memory;

    for (size_t i = 0; is_worth && i < n_arrays; i++) {
        is_worth =
            arrays[i].place.space != BE_COMPACT ||
            (!(arrays[i].flags & (BE_MOVES_WHOLE | BE_ATOMIC)) &&
             !is_resident(call, footprints[i].used) &&
             (call->compacted == NULL || !ranges_overlap(call->compacted, footprints[i].used)));
    }
    return is_worth;
}

/* Kernels may take a buffer to be as aligned as the device says, so this one begins earlier. */
static bool leave_on_host(BeCall *call, BeArray *array, Range used)
{
    Range aligned = { used.start - used.start % call->runtime->device->alignment_bytes, used.end };

    be_host_reads(call, (const void *)used.start, range_size(used));
    Buffer *buffer = buffer_new_in_place(call->runtime, aligned, &call->error);

    if (buffer != NULL) {
        buffer->host = (Range){ 0, 0 }; /* it goes with the region */
        g_array_set_size(buffer->current, 0);
        g_ptr_array_add(call->buffers, buffer);
        array->memory.data = buffer;
        array->offset = (long long)((uintptr_t)array->host - aligned.start);
    }
    return buffer != NULL;
}

bool placement_divert(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays,
                      Footprint *footprints)
{
    const BeArray *first = first_placed(n_arrays, arrays);
    bool ok = true;

    call->trial = NULL;
    call->group_halvings = 0;
    call->is_placed =
        first != NULL &&
        (first->place.is_on_trial ? !be_cpu_shape(call) && trial_choose(call, region)
                                  : first->place.space != BE_COMPACT ||
                                        is_worth_compacting(call, n_arrays, arrays, footprints));
    for (size_t i = 0; ok && call->is_placed && i < n_arrays; i++) {
        Range used = footprints[i].used;

        if (arrays[i].place.space == BE_COMPACT) {
            call->compacted = call->compacted != NULL ? call->compacted : ranges_new();
            ranges_add(call->compacted, used);
            ok = compaction_gather(call, &arrays[i], used);
            footprints[i] = (Footprint){ 0 };
        } else if (arrays[i].place.space == BE_HOST && range_size(used) > 0 &&
                   !call->runtime->shares_memory) {
            ok = leave_on_host(call, &arrays[i], used);
            footprints[i] = (Footprint){ 0 };
        }
    }
    return ok;
}

static bool copy_to_constant(BeCall *call, BeArray *array, Range used, size_t *total_bytes,
                             GError **error)
{
    const Runtime *runtime = call->runtime;
    const Buffer *source = array->memory.data;
    size_t size_bytes = range_size(used);

    *total_bytes += size_bytes;
    if (*total_bytes > runtime->device->constant_bytes) {
        return device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                           "it would take %zu bytes of constant memory, and '%s' has %zu",
                           *total_bytes, runtime->device->name,
                           (size_t)runtime->device->constant_bytes);
    }
    Buffer *copy = buffer_new(runtime, (Range){ 0, 0 }, 0, MAX(size_bytes, 1), error);

    if (copy == NULL) {
        return false;
    }
    g_ptr_array_add(call->buffers, copy);
    array->memory.data = copy;
    array->offset = (long long)((uintptr_t)array->host - used.start);
    return source == NULL ||
           runtime->transport->copy(runtime, copy->memory, 0, source->memory,
                                    used.start - source->origin, size_bytes, error);
}

static bool copy_to_image(BeCall *call, BeArray *array, Range used, GError **error)
{
    const Device *device = call->runtime->device;
    const Buffer *source = array->memory.data;
    uintptr_t host = (uintptr_t)array->host;
    size_t row_bytes = (size_t)MAX(array->place.pitch, 1) * type_bytes(array->place.type);
    BeType texel = type_bytes(array->place.type) == 8 ? BE_U32 : array->place.type;
    size_t width = row_bytes / type_bytes(texel);
    size_t first = (used.start - host) / row_bytes;
    size_t height = (used.end - host + row_bytes - 1) / row_bytes - first;
    Range rows = { host + first * row_bytes, host + (first + height) * row_bytes };

    if (source == NULL || used.start < host || rows.start < source->origin ||
        rows.end > source->origin + source->size_bytes) {
        return device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                           "its rows are not on the device as a whole");
    }
    if (MAX(width, height) > device->max_image_side) {
        return device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                           "it is %zu by %zu, and no side of an image on '%s' is over %zu", height,
                           width, device->name, device->max_image_side);
    }
    Buffer *image = buffer_new_image(call->runtime, texel, width, height, error);

    if (image == NULL) {
        return false;
    }
    g_ptr_array_add(call->buffers, image);
    array->memory.data = image;
    array->offset = -(long long)first;
    bool ok = opencl_check(
        clEnqueueCopyBufferToImage(call->runtime->queue, source->memory, image->memory,
                                   rows.start - source->origin, (const size_t[]){ 0, 0, 0 },
                                   (const size_t[]){ width, height, 1 }, 0, NULL, NULL),
        "clEnqueueCopyBufferToImage", error);

    buffer_mark_used(source);
    return ok;
}

void placement_copy(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays)
{
    trial_start(call);
    if (!call->is_placed) {
        return;
    }
    g_autofree BeArray *copies = g_memdup2(arrays, n_arrays * sizeof *arrays);
    size_t constant_bytes = 0;

    for (size_t i = 0; call->is_placed && i < n_arrays; i++) {
        g_autoptr(GError) error = NULL;
        BeSpace space = arrays[i].place.space;
        Footprint footprint;

        footprint_locate(&arrays[i], &footprint);
        call->is_placed =
            space == BE_CONSTANT
                ? copy_to_constant(call, &copies[i], footprint.used, &constant_bytes, &error)
                : space != BE_IMAGE || copy_to_image(call, &copies[i], footprint.used, &error);
        if (!call->is_placed && !arrays[i].place.is_on_trial) {
            g_autofree char *text =
                g_strdup_printf("'%s' stays in global memory, as do the other arrays: %s",
                                arrays[i].name, error->message);

            be_remark(region, text);
        }
    }
    for (size_t i = 0; call->is_placed && i < n_arrays; i++) {
        arrays[i] = copies[i];
    }
}

/* The host may write what it has lent as soon as the region ends. */
void placement_end(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    size_t used_bytes = 0;

    for (size_t i = 0;
         (call->is_placed || call->trial != NULL) && call->error == NULL && i < n_arrays; i++) {
        Footprint footprint;

        footprint_locate(&arrays[i], &footprint);
        used_bytes += range_size(footprint.used);
        if (arrays[i].place.space == BE_HOST) {
            call_wait(call, &call->error);
        } else if (arrays[i].place.space == BE_COMPACT && call->has_launched &&
                   range_size(footprint.written) > 0) {
            /* Once the host has some results, it cannot start again. */
            if (call_wait(call, &call->error) &&
                !compaction_scatter(call, &arrays[i], footprint.written)) {
                call_exit(call);
            }
        }
    }
    trial_stop(call, used_bytes);
}
