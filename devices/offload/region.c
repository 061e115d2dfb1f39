/* Brings a translated loop's arrays to the device, or else hands the loop back to the host. */
#include "devices/offload/region.h"

#include "devices/base/protocol.h"
#include "devices/offload/atomics.h"
#include "devices/offload/overlap.h"
#include "devices/offload/placement.h"
#include "devices/offload/room.h"
#include "devices/offload/stopwatch.h"

#include "devices/process/driver.h"
#include <stdio.h>

void be_report(const char *place, int *has_reported, const char *subject, const char *reason)
{
    KEEP_ERRNO;
    if (g_atomic_int_compare_and_exchange(has_reported, 0, 1)) {
        fprintf(stderr, "%s: warning: %s " MARK_ON_HOST "%s\n", place, subject, reason);
    }
}

long long be_count_brief(BeCall *call, int is_brief)
{
    if (call == NULL) {
        return 0;
    }
    call->n_brief = is_brief ? call->n_brief + 1 : 0;
    return call->n_brief;
}

int be_decline(BeCall *call, const char *place, const char *reason)
{
    KEEP_ERRNO;
    static GMutex lock;
    static GHashTable *said;

    be_host_anything(call);
    if (reason != NULL) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

        said = said != NULL ? said : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        be_report(place, &(int){ !g_hash_table_add(said, g_strconcat(place, reason, NULL)) },
                  "this loop", reason);
    }
    return false;
}

void be_remark(const BeRegion *region, const char *text)
{
    KEEP_ERRNO;
    static GMutex lock;
    static GHashTable *remarked;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    remarked = remarked != NULL ? remarked : g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(remarked, (char *)g_intern_string(region->place))) {
        fprintf(stderr, "%s" MARK_REMARK "%s\n", region->place, text);
    }
}

int be_has_device(const char *place)
{
    KEEP_ERRNO;
    static int has_reported;
    g_autoptr(GError) error = NULL;

    if (process_is_exiting()) {
        return false;
    }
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

/* A loop that comes back for more rows is likely to go on, and then keeping count would cost most.
 * That is, unless the host keeps taking back what was sent.
 */
static bool upload(BeCall *call, BeArray *array, const Footprint *footprint)
{
    Buffer *buffer = resident_cover(call, footprint->whole, array->family, &call->error);

    if (buffer == NULL) {
        return false;
    }
    Grain grain = call->grain == GRAIN_HULL && (buffer->was_invalidated ||
                                                !ranges_overlap(buffer->current, footprint->used))
                      ? GRAIN_THRIFTY
                      : call->grain;
    g_autoptr(Ranges) needed =
        buffer_has(buffer, footprint->used) ? NULL : footprint_needed(array, grain);

    g_autoptr(Ranges) sure = needed != NULL ? footprint_sure(array, false, grain) : NULL;

    buffer->was_invalidated = false;
    array->memory.data = buffer;
    array->offset = (long long)((uintptr_t)array->host - buffer->origin);
    return needed == NULL || buffer_upload_all(buffer, needed, sure, footprint_object(array),
                                               &call->moved_bytes, &call->error);
}

/* A loop that comes back for another part of an input is likely to go on, so it gets the rest at
 * once. */
static void read_ahead(const BeCall *call, BeArray *array, Footprint *footprint)
{
    for (guint i = 0;
         array->size_bytes > 0 && range_size(footprint->written) == 0 && i < call->buffers->len;
         i++) {
        const Buffer *buffer = call->buffers->pdata[i];

        if (range_overlaps(buffer->host, footprint->read) && !buffer->was_invalidated &&
            range_size(ranges_first_outside(buffer->current, footprint->read)) > 0) {
            be_reads(array, 0, array->size_bytes, 1);
            array->uses_pieces = false;
            footprint_locate(array, footprint);
            return;
        }
    }
}

/* A buffer or a block of the heap may hold several arrays, so neither tells be_discard() this. */
void region_note_ends(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    for (const BeArray *array = arrays; !call->is_one_region && array < arrays + n_arrays;
         array++) {
        Footprint footprint;

        footprint_locate(array, &footprint);
        uintptr_t end = array->size_bytes >= 0 ? (uintptr_t)array->host + (size_t)array->size_bytes
                        : (array->flags & (BE_IN_BOUNDS | BE_FETCHED)) == BE_IN_BOUNDS
                            ? footprint.used.end
                            : 0;

        call->ends = call->ends != NULL ? call->ends : g_hash_table_new(NULL, NULL);
        if (end > (uintptr_t)g_hash_table_lookup(call->ends, array->host)) {
            g_hash_table_insert(call->ends, (void *)array->host, (void *)end);
        }
    }
}

/* Buffers may merge as they are made, so none is handed out until all are there. */
static bool upload_all(BeCall *call, size_t n_arrays, BeArray *arrays, Footprint *footprints)
{
    bool ok = true;

    room_suffices(call->runtime, n_arrays, footprints);
    room_make(call, n_arrays, footprints);
    for (size_t i = 0; call->grain == GRAIN_HULL && i < n_arrays; i++) {
        if (arrays[i].size_bytes > 0 &&
            range_size(footprints[i].whole) >= (size_t)arrays[i].size_bytes) {
            read_ahead(call, &arrays[i], &footprints[i]);
        }
    }
    for (size_t i = 0; ok && i < n_arrays; i++) {
        ok = range_size(footprints[i].used) == 0 ||
             resident_cover(call, footprints[i].whole, arrays[i].family, &call->error) != NULL;
    }
    for (size_t i = 0; ok && i < n_arrays; i++) {
        ok = range_size(footprints[i].used) == 0 || upload(call, &arrays[i], &footprints[i]);
    }
    return ok;
}

void region_furnish(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays)
{
    g_autofree Footprint *footprints = g_new(Footprint, n_arrays + 1);

    for (size_t i = 0; i < n_arrays; i++) {
        arrays[i].memory = (BeArg){ .kind = ARG_BUFFER };
        footprint_locate(&arrays[i], &footprints[i]);
        if (call->grain != GRAIN_HULL && call_shares_memory(call)) { /* the rest is another's */
            footprints[i].whole = footprints[i].used;
        }
    }
    if (atomics_begin(call, n_arrays, arrays, footprints) &&
        placement_divert(call, region, n_arrays, arrays, footprints) &&
        upload_all(call, n_arrays, arrays, footprints)) {
        placement_copy(call, region, n_arrays, arrays);
    }
}

static void place(BeCall *call, BeRegion *region, size_t n_arrays, BeArray *arrays)
{
    const char *overlap = overlap_find_for_device(n_arrays, arrays);

    if (overlap != NULL) {
        device_fail(&call->error, DEVICE_ERROR_FAILED, "%s", overlap);
        return;
    }
    region_note_ends(call, n_arrays, arrays);
    for (size_t i = 1; i < MAX_DEVICES; i++) {
        if (call->peers[i] != NULL) {
            resident_return_all(call->peers[i]);
        }
    }
    call->grain = GRAIN_HULL;
    resident_claim(call, n_arrays, arrays);
    region_furnish(call, region, n_arrays, arrays);
}

void region_place(BeCall *call, size_t n_arrays, BeArray *arrays)
{
    place(call, NULL, n_arrays, arrays);
}

static void drop_scratch(BeCall *call)
{
    for (guint i = call->buffers->len; i-- > 0;) {
        if (range_size(((const Buffer *)call->buffers->pdata[i])->host) == 0) {
            g_ptr_array_remove_index_fast(call->buffers, i);
        }
    }
}

/* What is marked has to be what went up, or more of what is current. */
static void mark_written(const BeCall *call, const BeArray *array, Range hull)
{
    Buffer *buffer = (Buffer *)array->memory.data;
    size_t element_bytes = (size_t)MAX(array->element_bytes, 1);

    if (array->is_filled && !(array->flags & BE_MOVES_WHOLE)) {
        buffer_mark_written(buffer, hull);
        return;
    }
    Grain grain = call->grain == GRAIN_HULL && buffer_has(buffer, hull)
                      ? GRAIN_HULL
                      : MAX(call->grain, GRAIN_THRIFTY);
    g_autoptr(Ranges) written = footprint_written(array, grain);
    g_autoptr(Ranges) sure = footprint_sure(array, true, grain);

    buffer_mark_changed(buffer, written, sure, element_bytes);
}

void region_record_writes(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    if (call->has_launched) {
        atomics_commit(call, n_arrays, arrays);
    }
    placement_end(call, n_arrays, arrays);
    for (size_t i = 0; call->error == NULL && call->has_launched && i < n_arrays; i++) {
        const Buffer *buffer = arrays[i].memory.data;
        Footprint footprint;

        if (buffer != NULL && range_size(buffer->host) > 0 &&
            footprint_locate(&arrays[i], &footprint) && range_size(footprint.written) > 0) {
            mark_written(call, &arrays[i], footprint.written);
        }
    }
    drop_scratch(call);
}

bool region_undo(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    call_wait(call, NULL);
    drop_scratch(call);
    if (call->has_stored) {
        return false;
    }
    for (size_t i = 0; call->has_launched && i < n_arrays; i++) {
        Footprint footprint;

        footprint_locate(&arrays[i], &footprint);
        for (guint k = 0; k < call->buffers->len; k++) {
            Buffer *buffer = call->buffers->pdata[k];

            if (range_overlaps(buffer->host, footprint.written) &&
                (buffer->is_in_place || ranges_overlap(buffer->dirty, footprint.written))) {
                return false;
            }
            buffer_invalidate(buffer, footprint.written);
        }
    }
    call->has_launched = false;
    return true;
}

static void fall_back(BeCall *call, BeRegion *region, size_t n_arrays, const BeArray *arrays)
{
    bool is_undone = region_undo(call, n_arrays, arrays);

    if (call->is_quiet) {
        return;
    }
    if (!is_undone) {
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
        place(call, region, n_arrays, arrays);
        stopwatch_before_kernels(call);
    }
    if (call->error != NULL) {
        fall_back(call, region, n_arrays, arrays);
        return NULL;
    }
    return call;
}

BeArray be_temporary(BeCall *call, long long size_bytes)
{
    KEEP_ERRNO;
    return (BeArray){ .memory = be_scratch(call, (size_t)MAX(size_bytes, 0)) };
}

void region_fetch(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    for (size_t i = 0; i < n_arrays; i++) {
        Footprint footprint;

        if ((arrays[i].flags & BE_FETCHED) && footprint_locate(&arrays[i], &footprint)) {
            resident_return(call, footprint.used);
        }
    }
}

int be_region_undo_if(BeCall *call, size_t n_arrays, const BeArray *arrays, const BeArray *flag,
                      int value)
{
    const Buffer *buffer = flag->memory.data;
    int found = 0;

    call->is_busy |= call->error == NULL && buffer != NULL;
    return call->error == NULL && buffer != NULL &&
           call->runtime->transport->read(call->runtime, buffer->memory, (size_t)flag->offset,
                                          sizeof found, &found, &call->error) &&
           call_wait(call, &call->error) && found == value && region_undo(call, n_arrays, arrays);
}

int be_region_end(BeCall *call, BeRegion *region, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    stopwatch_after_kernels(call);
    if (call->error == NULL) {
        region_record_writes(call, n_arrays, arrays);
    }
    if (call->error != NULL) {
        fall_back(call, region, n_arrays, arrays);
        return false;
    }
    if (call->is_one_region) {
        be_end(call);
        return true;
    }
    region_fetch(call, n_arrays, arrays);
    /* A driver may hold queued work back until it is asked for, and the host is moving on. */
    call->runtime->transport->flush(call->runtime);
    return true;
}
