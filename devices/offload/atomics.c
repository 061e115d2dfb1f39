/* Merges a loop's atomic updates with those that other threads have made meanwhile. */
#include "devices/offload/atomics.h"

#include "devices/memory/partials.h"
#include "devices/memory/twin.h"
#include "devices/offload/resident.h"

#include <string.h>

/* An array's copy, as it was given to the device and as it has come back. */
typedef struct {
    const BeArray *array;
    Range range;
    const char *before;
    char *after;
} Change;

static bool commutes(const BeArray *array)
{
    return array->update.op != BE_NO_REDUCTION;
}

/* In the host's own memory, a kernel's atomic operations do without help. A reduction does not. */
static bool needs_copy(const BeCall *call, const BeArray *array, const Footprint *footprint)
{
    return (array->flags & BE_ATOMIC) && range_size(footprint->written) > 0 &&
           (commutes(array) || !call_shares_memory(call));
}

static bool give_copy(BeCall *call, BeArray *array, Range used)
{
    uintptr_t origin = used.start - used.start % ORIGIN_ALIGNMENT;
    g_autoptr(Ranges) set = ranges_of(used);
    g_autoptr(Ranges) none = ranges_new();

    resident_return(call, used);
    Buffer *copy = buffer_new(call->runtime, used, origin, used.end - origin, &call->error);

    if (copy == NULL) {
        return false;
    }
    copy->host = (Range){ 0, 0 }; /* it goes with the region */
    g_ptr_array_add(call->buffers, copy);
    array->memory.data = copy;
    array->offset = (long long)((uintptr_t)array->host - origin);
    call->is_busy = true;
    bool ok = buffer_upload_all(copy, set, none, (Range){ 0 }, &call->moved_bytes, &call->error);

    g_array_set_size(copy->current, 0);
    return ok;
}

bool atomics_begin(BeCall *call, size_t n_arrays, BeArray *arrays, Footprint *footprints)
{
    bool may_run_again = false;
    bool ok = true;

    for (size_t i = 0; ok && i < n_arrays; i++) {
        if (needs_copy(call, &arrays[i], &footprints[i])) {
            may_run_again |= !commutes(&arrays[i]);
            ok = give_copy(call, &arrays[i], footprints[i].used);
            footprints[i] = (Footprint){ 0 };
        }
    }
    for (size_t i = 0; may_run_again && i < n_arrays; i++) {
        be_host_reads(call, (const void *)footprints[i].written.start,
                      range_size(footprints[i].written));
    }
    return ok;
}

static size_t width_of(const BeArray *array)
{
    return commutes(array) ? type_bytes(array->update.type) : (size_t)MAX(array->element_bytes, 1);
}

static bool is_undisturbed(const Change *change)
{
    return commutes(change->array) || memcmp((const void *)change->range.start, change->before,
                                             range_size(change->range)) == 0;
}

/* Returns false if it cannot go on. */
static bool apply(const Change *change, bool *has_stored)
{
    const BeArray *array = change->array;
    size_t width = width_of(array);

    for (size_t at = 0; at + width <= range_size(change->range); at += width) {
        char *place = (char *)change->range.start + at;
        char seen[sizeof(uint64_t)];

        if (memcmp(change->before + at, change->after + at, width) == 0) {
            continue;
        }
        if (!element_exchange(place, memcpy(seen, change->before + at, width), change->after + at,
                              width)) {
            if (!commutes(array)) {
                return false;
            }
            element_redo(array->update, place, change->before + at, change->after + at);
        }
        *has_stored = true;
    }
    return true;
}

static void change_clear(void *change)
{
    be_give_back((const void *)&((Change *)change)->after);
}

static GArray *fetch_changes(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));

    g_array_set_clear_func(changes, change_clear);
    for (const BeArray *array = arrays; call->error == NULL && array < arrays + n_arrays; array++) {
        const Buffer *copy = array->memory.data;

        if ((array->flags & BE_ATOMIC) && copy != NULL && range_size(copy->host) == 0 &&
            copy->twin != NULL) {
            Range range = ranges_hull(copy->twinned);
            size_t at = range.start - copy->origin;
            Change change = { array, range, copy->twin + at,
                              be_borrow((long long)range_size(range), 1) };

            /* Those that can fail come first. */
            g_array_insert_val(changes, commutes(array) ? changes->len : 0, change);
            call->is_busy = true;
            call->moved_bytes += range_size(range);
            call->runtime->transport->read(call->runtime, copy->memory, at, range_size(range),
                                           change.after, &call->error);
        }
    }
    if (changes->len > 0) {
        call_wait(call, call->error == NULL ? &call->error : NULL);
    }
    return changes;
}

void atomics_commit(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    g_autoptr(GArray) changes = fetch_changes(call, n_arrays, arrays);
    bool has_stored = false;

    /* All are looked at before any is stored. */
    for (guint i = 0; call->error == NULL && i < 2 * changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i % changes->len);

        if (!(i < changes->len ? is_undisturbed(change) : apply(change, &has_stored))) {
            device_fail(&call->error, DEVICE_ERROR_UNAVAILABLE,
                        "another thread changed '%s' while the device was using its values",
                        change->array->name);
            call->has_stored = has_stored;
        }
    }
}

int be_store_changes(const BeArray *array, const void *after, void *before)
{
    Range range = range_of(array->host, (size_t)array->size_bytes);

    if (!(array->flags & BE_ATOMIC)) {
        twin_merge(range, after, before, (size_t)MAX(array->element_bytes, 1));
        return true;
    }
    bool ok = apply(&(Change){ array, range, before, (char *)after }, &(bool){ false });

    memcpy(before, after, range_size(range));
    return ok;
}
