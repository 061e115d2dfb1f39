/* Brings a translated loop's arrays to the device, or else hands the loop back to the host. */
#include "devices/region.h"

#include "devices/learning.h"
#include "devices/overlap.h"
#include "devices/protocol.h"

#include <stdio.h>

void be_report(const char *place, int *has_reported, const char *subject, const char *reason)
{
    KEEP_ERRNO;
    if (g_atomic_int_compare_and_exchange(has_reported, 0, 1)) {
        fprintf(stderr, "%s: warning: %s " MARK_ON_HOST "%s\n", place, subject, reason);
    }
}

int be_has_device(const char *place)
{
    KEEP_ERRNO;
    static int has_reported;
    g_autoptr(GError) error = NULL;

    if (runtime_get(&error) == NULL) {
        be_report(place, &has_reported, "this loop, like any other,", error->message);
        return false;
    }
    return true;
}

const char *be_device_lacks(unsigned needs)
{
    KEEP_ERRNO;
    g_autoptr(GError) error = NULL;
    const Runtime *runtime = runtime_get(&error);

    return runtime != NULL && device_meets(runtime->device, needs, &error)
               ? NULL
               : g_intern_string(error->message);
}

int be_describe_device(const char *place, BeDevice *device)
{
    if (!be_has_device(place)) {
        return false;
    }
    const Runtime *runtime = runtime_get(NULL);

    *device = (BeDevice){ .name = runtime->device->name,
                          .driver = runtime->device->driver,
                          .is_cpu = g_str_equal(runtime->device->kind, "cpu"),
                          .has_cpu_shape = runtime->cpu_shape,
                          .units = runtime->device->units,
                          .vector_bytes = runtime->device->vector_bytes };
    return true;
}

/* What lies between the elements that are written goes up too, as it will come down with them. */
static bool upload(BeCall *call, BeArray *array, const Footprint *footprint)
{
    Buffer *buffer = resident_cover(call, footprint->whole, array->family, &call->error);

    if (buffer == NULL) {
        return false;
    }
    array->memory.data = buffer;
    array->offset = (long long)((uintptr_t)array->host - buffer->origin);
    return buffer_upload(buffer,
                         array->flags & BE_MOVES_WHOLE ? footprint->whole
                         : array->is_filled            ? footprint->read
                                                       : footprint->used,
                         &call->error);
}

/* A loop that comes back for another part of an input is likely to go on, so it gets the rest at
 * once. */
static void read_ahead(const BeCall *call, BeArray *array, Footprint *footprint)
{
    for (guint i = 0;
         array->size_bytes > 0 && range_size(footprint->written) == 0 && i < call->buffers->len;
         i++) {
        const Buffer *buffer = call->buffers->pdata[i];

        if (range_overlaps(buffer->host, footprint->read) &&
            range_size(ranges_first_outside(buffer->current, footprint->read)) > 0) {
            be_reads(array, 0, array->size_bytes, 1);
            resident_footprint(array, footprint);
            return;
        }
    }
}

/* A buffer or a block of the heap may hold several arrays, so neither tells be_discard() this. */
static void note_end(BeCall *call, const BeArray *array, const Footprint *footprint)
{
    uintptr_t end = array->size_bytes >= 0 ? (uintptr_t)array->host + (size_t)array->size_bytes
                    : (array->flags & BE_IN_BOUNDS) ? footprint->used.end
                                                    : 0;

    call->ends = call->ends != NULL ? call->ends : g_hash_table_new(NULL, NULL);
    if (end > (uintptr_t)g_hash_table_lookup(call->ends, array->host)) {
        g_hash_table_insert(call->ends, (void *)array->host, (void *)end);
    }
}

/* Buffers may merge as they are made, so none is handed out until all are there. */
void region_place(BeCall *call, size_t n_arrays, BeArray *arrays)
{
    g_autofree Footprint *footprints = g_new(Footprint, n_arrays);
    const char *overlap = overlap_find_for_device(n_arrays, arrays);
    bool ok = overlap == NULL || device_fail(&call->error, DEVICE_ERROR_FAILED, "%s", overlap);

    for (size_t i = 0; ok && i < n_arrays; i++) {
        resident_footprint(&arrays[i], &footprints[i]);
        if (!call->is_one_region) {
            note_end(call, &arrays[i], &footprints[i]);
        }
        if (range_size(footprints[i].whole) <= call->runtime->device->max_buffer_bytes) {
            read_ahead(call, &arrays[i], &footprints[i]);
        } else if (!(arrays[i].flags & BE_MOVES_WHOLE)) { /* the part that is used may still fit */
            footprints[i].whole = footprints[i].used;
        }
    }
    if (ok) {
        resident_claim(call, n_arrays, arrays);
    }
    for (size_t i = 0; ok && i < n_arrays; i++) {
        ok = range_size(footprints[i].used) == 0 ||
             resident_cover(call, footprints[i].whole, arrays[i].family, &call->error) != NULL;
    }
    for (size_t i = 0; ok && i < n_arrays; i++) {
        arrays[i].memory = (BeArg){ .kind = ARG_BUFFER };
        ok = range_size(footprints[i].used) == 0 || upload(call, &arrays[i], &footprints[i]);
    }
}

/* Running a half-done region again on the host would give a wrong answer. */
static void fall_back(BeCall *call, BeRegion *region)
{
    if (call->is_quiet) {
        return;
    }
    if (call->has_launched) {
        call_exit(call);
    }
    g_autoptr(GError) cause = g_steal_pointer(&call->error);

    be_host_anything(call);
    be_report(region->place, &region->has_reported, "this loop", cause->message);
    if (call->is_one_region) {
        be_free(call);
    }
}

BeCall *be_region(BeCall *call, BeRegion *region, const char *obstacle, size_t n_arrays,
                  BeArray *arrays)
{
    KEEP_ERRNO;
    if (!be_has_device(region->place)) { /* several threads may then share `call`, which is empty */
        be_host_anything(call);
        return NULL;
    }
    if (call == NULL) {
        call = be_begin(NULL);
        call->is_one_region = true;
    }
    call->has_launched = false;
    if (obstacle != NULL) {
        device_fail(&call->error, DEVICE_ERROR_FAILED, "%s", obstacle);
    }
    call_use_program(call, region->program);
    if (call->error == NULL) {
        region_place(call, n_arrays, arrays);
        learning_before_kernels(call);
    }
    if (call->error != NULL) {
        fall_back(call, region);
        return NULL;
    }
    return call;
}

BeArray be_temporary(BeCall *call, long long size_bytes)
{
    KEEP_ERRNO;
    return (BeArray){ .memory = be_scratch(call, (size_t)MAX(size_bytes, 0)) };
}

static void drop_scratch(BeCall *call)
{
    for (guint i = call->buffers->len; i-- > 0;) {
        if (range_size(((const Buffer *)call->buffers->pdata[i])->host) == 0) {
            g_ptr_array_remove_index_fast(call->buffers, i);
        }
    }
}

int be_region_end(BeCall *call, BeRegion *region, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    learning_after_kernels(call);
    if (call->error != NULL) {
        fall_back(call, region);
        return false;
    }
    drop_scratch(call);
    for (size_t i = 0; call->has_launched && i < n_arrays; i++) {
        Footprint footprint;

        if (arrays[i].memory.data != NULL && resident_footprint(&arrays[i], &footprint)) {
            bool is_whole = (arrays[i].flags & BE_MOVES_WHOLE) && range_size(footprint.written) > 0;

            buffer_mark_written((Buffer *)arrays[i].memory.data,
                                is_whole ? footprint.whole : footprint.written);
        }
    }
    if (call->is_one_region) {
        be_end(call);
        return true;
    }
    for (size_t i = 0; i < n_arrays; i++) {
        Footprint footprint;

        if ((arrays[i].flags & BE_FETCHED) && resident_footprint(&arrays[i], &footprint)) {
            resident_return(call, footprint.used);
        }
    }
    /* A driver may hold queued work back until it is asked for, and the host is moving on. */
    call->runtime->transport->flush(call->runtime);
    return true;
}
