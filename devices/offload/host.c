/* Keeps the host and the device coherent while translated code runs between its regions. */
#include "devices/include/breakeven-image.h"
#include "devices/offload/room.h"
#include "devices/process/mappings.h"

#include <malloc.h>

typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,     /* some of it, so the rest is still needed */
    TOUCH_OVERWRITE, /* all of it, or it is dead */
} Touch;

/* Columns are narrow if what lies between them is so many times as much. */
#define NARROW 16

/* The call that the next translated function on this thread is to join. */
static _Thread_local BeCall *lent;

BeScope be_enter(int is_alone)
{
    if (!is_alone) {
        be_host_anything(lent);
        return (BeScope){ NULL, true };
    }
    BeScope scope = { lent != NULL ? lent : be_begin(NULL), lent != NULL };

    scope.call->n_borrowers += scope.is_borrowed;
    lent = NULL;
    return scope;
}

void be_lend(BeCall *call)
{
    lent = call;
}

void be_lend_if(BeCall *call, const char *marker)
{
    if (marker != NULL) {
        be_lend(call);
    } else {
        be_host_anything(call);
    }
}

void be_return_all(BeCall *const *call)
{
    be_host_anything(*call);
}

/* The linker may have taken another file's copy of an inline function, which knows no device. */
void be_lent(void)
{
    if (lent != NULL && lent->buffers->len > 0) {
        device_fail(&lent->error, DEVICE_ERROR_FAILED,
                    "a function ran untranslated while its images were on the device; translate "
                    "every file that uses it, or use transfers=naive");
        call_exit(lent);
    }
    lent = NULL;
}

void be_leave(const BeScope *scope)
{
    KEEP_ERRNO;
    lent = NULL;
    if (!scope->is_borrowed) {
        be_end(scope->call);
    } else if (scope->call != NULL) {
        scope->call->n_borrowers--;
    }
}

void be_host_anything(BeCall *call)
{
    lent = NULL;
    if (call != NULL) {
        KEEP_ERRNO;

        resident_return_all(call);
    }
}

/* Queues the downloads. Returns whether the host has to wait before it goes on. */
static bool prepare(BeCall *call, Buffer *buffer, Range range, Touch touch)
{
    if (touch == TOUCH_OVERWRITE) {
        ranges_remove(buffer->dirty, range);
    }
    /* OpenCL does not let the host write memory that a buffer shares, so that buffer has to go. */
    if (touch != TOUCH_READ && buffer->is_in_place) {
        range = RANGE_ALL;
    }
    bool downloads = ranges_overlap(buffer->dirty, range);

    call->is_busy |= downloads;
    if (!buffer_download(buffer, range, &call->error)) {
        call_exit(call);
    }
    if (touch != TOUCH_READ) {
        buffer_invalidate(buffer, range);
    }
    return downloads || (touch != TOUCH_READ && (buffer->is_uploading || buffer->is_in_place));
}

static void touch_memory(BeCall *call, Range range, int family, Touch touch)
{
    KEEP_ERRNO;
    bool must_wait = false;

    for (size_t i = 1; call != NULL && i < MAX_DEVICES; i++) {
        if (call->peers[i] != NULL) {
            touch_memory(call->peers[i], range, family, touch);
        }
    }
    for (guint i = call != NULL ? call->buffers->len : 0; i-- > 0;) {
        Buffer *buffer = call->buffers->pdata[i];
        bool is_related =
            family == BE_ANY_FAMILY || buffer->family == BE_ANY_FAMILY || family == buffer->family;

        if (is_related && range_overlaps(buffer->host, range)) {
            must_wait |= prepare(call, buffer, range, touch);
            if (buffer->current->len == 0) {
                g_ptr_array_remove_index_fast(call->buffers, i);
            }
        }
    }
    if (must_wait && !call_wait(call, &call->error)) {
        call_exit(call);
    }
}

void be_host_reads(BeCall *call, const void *host, size_t size_bytes)
{
    touch_memory(call, range_of(host, size_bytes), BE_ANY_FAMILY, TOUCH_READ);
}

void resident_drop(BeCall *call, Range range)
{
    touch_memory(call, range, BE_ANY_FAMILY, TOUCH_OVERWRITE);
}

void resident_return(BeCall *call, Range range)
{
    touch_memory(call, range, BE_ANY_FAMILY, TOUCH_WRITE);
}

void be_host_reads_family(BeCall *call, int family)
{
    touch_memory(call, RANGE_ALL, family, TOUCH_READ);
}

void be_host_writes_family(BeCall *call, int family)
{
    touch_memory(call, RANGE_ALL, family, TOUCH_WRITE);
}

/*
 * Fetches only the narrow columns that the host is to read, and returns whether that is all it
 * takes. A host that comes back for more is likely to go on, and then gets all.
 */
static bool fetch_columns(BeCall *call, const BeArray *array, Range hull)
{
    Buffer *holder = NULL;

    for (size_t i = 1; i < MAX_DEVICES; i++) {
        if (call->peers[i] != NULL) {
            return false;
        }
    }
    for (guint i = 0; i < call->buffers->len; i++) {
        Buffer *buffer = call->buffers->pdata[i];

        if (ranges_overlap(buffer->dirty, hull)) {
            if (holder != NULL || buffer->is_in_place) {
                return false;
            }
            holder = buffer;
        }
    }
    if (holder == NULL || NARROW * footprint_count_bytes(array, false) > (double)range_size(hull)) {
        return false;
    }
    g_autoptr(Ranges) columns = footprint_needed(array, GRAIN_THRIFTY);
    g_autoptr(Ranges) lacking = ranges_common(columns, holder->dirty);

    if (lacking->len == 0 || holder->was_sampled) {
        return lacking->len == 0;
    }
    holder->was_sampled = call->is_busy = true;
    if (!buffer_download_all(holder, lacking, &(size_t){ 0 }, &call->error) ||
        !call_wait(call, &call->error)) {
        call_exit(call);
    }
    return true;
}

void be_host_uses(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    if (call == NULL || runtime_has_failed()) {
        return;
    }
    resident_claim(call, n_arrays, arrays);
    /* Reads come first, as another of the arrays may overwrite the same memory. */
    for (size_t i = 0; i < 2 * n_arrays; i++) {
        const BeArray *array = &arrays[i % n_arrays];
        Touch touch = i < n_arrays ? TOUCH_READ : array->is_filled ? TOUCH_OVERWRITE : TOUCH_WRITE;
        Footprint footprint;

        if (!footprint_locate(array, &footprint)) {
            touch_memory(call, RANGE_ALL, array->family, MIN(touch, TOUCH_WRITE));
        } else if (touch != TOUCH_READ || !fetch_columns(call, array, footprint.read)) {
            touch_memory(call, touch == TOUCH_READ ? footprint.read : footprint.written,
                         BE_ANY_FAMILY, touch);
        }
    }
}

/* A failure can be passed over: the region that needs the array will meet it again, and say so. */
void be_advance(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    const Runtime *runtime = call != NULL ? runtime_get(NULL) : NULL;

    if (runtime == NULL || runtime->shares_memory || call->step_profiles != NULL) {
        return;
    }
    call->runtime = runtime;
    for (size_t i = 0; i < n_arrays; i++) {
        Footprint footprint;
        Buffer *buffer =
            footprint_locate(&arrays[i], &footprint) && !(arrays[i].flags & BE_FETCHED) &&
                    range_size(footprint.written) > 0 && room_is_ample(call, footprint.whole)

                ? resident_cover(call, footprint.whole, arrays[i].family, NULL)
                : NULL;

        if (buffer != NULL) {
            g_autoptr(Ranges) written = ranges_of(footprint.written);
            g_autoptr(Ranges) sure = footprint_sure(&arrays[i], true, GRAIN_HULL);

            buffer_upload_all(buffer, written, sure, footprint_object(&arrays[i]), &(size_t){ 0 },
                              NULL);
        }
    }
    clFlush(runtime->queue);
}

void be_discard(const BeDoomed *doomed)
{
    BeCall *call = doomed->call;
    Range range = range_of(doomed->host, doomed->size_bytes);

    /* To a caller that has lent its call, a longer array may start at the same address. */
    if (doomed->size_bytes == 0 && call != NULL && call->ends != NULL && call->n_borrowers == 0) {
        range.end = (uintptr_t)g_hash_table_lookup(call->ends, doomed->host);
    }
    touch_memory(call, range, BE_ANY_FAMILY, TOUCH_OVERWRITE);
}

void be_host_frees(BeCall *call, const void *block)
{
    if (block != NULL) {
        touch_memory(call, range_of(block, malloc_usable_size((void *)block)), BE_ANY_FAMILY,
                     TOUCH_OVERWRITE);
    }
}

void be_host_does_io(BeCall *call)
{
    KEEP_ERRNO;
    g_autoptr(Ranges) shared = NULL;

    for (size_t i = 0; call != NULL && shared == NULL && i < MAX_DEVICES; i++) {
        const BeCall *holder = i > 0 ? call->peers[i] : call;

        for (guint k = 0; holder != NULL && k < holder->buffers->len; k++) {
            Buffer *buffer = holder->buffers->pdata[k];

            if (!buffer->is_private) {
                shared = shared != NULL ? shared : mappings_find_shared();
                buffer->is_private = !ranges_overlap(shared, buffer->host);
            }
        }
    }
    for (guint i = 0; shared != NULL && i < shared->len; i++) {
        resident_return(call, ranges_at(shared, i));
    }
}
