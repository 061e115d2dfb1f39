/* What a loop from C++ has to be sure of before it runs elsewhere, and what ends its images' stay.
 */
#include "devices/include/breakeven-image.h"
#include "devices/offload/overlap.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static _Thread_local char message[256];

static const char *say_overlap(const char *first, const char *second)
{
    g_snprintf(message, sizeof message, "'%s' and '%s' overlap, and one is written", first, second);
    return message;
}

static const char *check_array(const BeArray *array, size_t n_scalars, const BeScalar *scalars)
{
    Footprint footprint;

    overlap_footprint(array, &footprint);
    if (array->host == NULL &&
        (array->read.first < array->read.end || array->written.first < array->written.end)) {
        g_snprintf(message, sizeof message, "it may use more of '%s' than there is", array->name);
        return message;
    }
    for (size_t i = 0; i < n_scalars; i++) {
        if (range_overlaps(range_of(scalars[i].host, scalars[i].size_bytes),
                           scalars[i].is_written ? footprint.used : footprint.written)) {
            return say_overlap(array->name, scalars[i].name);
        }
    }
    return NULL;
}

const char *be_check_images(size_t n_arrays, const BeArray *arrays, size_t n_scalars,
                            const BeScalar *scalars)
{
    KEEP_ERRNO;
    const char *flaw = be_find_overlap(n_arrays, arrays);

    for (size_t i = 0; flaw == NULL && i < n_arrays; i++) {
        flaw = check_array(&arrays[i], n_scalars, scalars);
    }
    for (size_t i = 0; flaw != NULL && i < n_arrays; i++) {
        if (arrays[i].read.first < arrays[i].read.end &&
            arrays[i].written.first >= arrays[i].written.end &&
            (double)arrays[i].read.end - (double)arrays[i].read.first > G_MAXINT32) {
            g_snprintf(message, sizeof message, "there is no telling how much of '%s' it reads",
                       arrays[i].name);
            return message;
        }
    }
    for (size_t i = 0; flaw == NULL && i < n_scalars; i++) {
        for (size_t k = 0; flaw == NULL && scalars[i].is_written && k < n_scalars; k++) {
            flaw = k != i && range_overlaps(range_of(scalars[i].host, scalars[i].size_bytes),
                                            range_of(scalars[k].host, scalars[k].size_bytes))
                       ? say_overlap(scalars[i].name, scalars[k].name)
                       : NULL;
        }
    }
    return flaw;
}

int be_rows_are_even(const void *table, long long entry_bytes, long long field, long long count,
                     long long *pitch_bytes)
{
    uintptr_t last = 0;

    for (long long i = 0; table != NULL && i < count; i++) {
        uintptr_t row = 0;

        memcpy(&row, (const char *)table + i * entry_bytes + field, sizeof row);
        *pitch_bytes = i == 1 && *pitch_bytes == 0 ? (long long)(row - last) : *pitch_bytes;
        if (i > 0 && (*pitch_bytes == 0 || row - last != (uintptr_t)*pitch_bytes)) {
            return false;
        }
        last = row;
    }
    return table != NULL;
}

/* Calls that are repeated on one array, or on two in turn, take no two equal steps. */
int be_is_next_row(BeCalls *calls, size_t n_arrays, const BeArray *arrays)
{
    unsigned long long sum = 0;

    for (size_t i = 0; i < n_arrays; i++) {
        bool is_written = arrays[i].written.first < arrays[i].written.end;

        sum += is_written ? (uintptr_t)arrays[i].host + (uintptr_t)arrays[i].written.first : 0;
    }
    long long step = (long long)(sum - (unsigned long long)calls->address);

    calls->row_step = step != 0 && step == calls->step ? step : calls->row_step;
    calls->address = (long long)sum;
    calls->step = step;
    return step != 0 && step == calls->row_step;
}

static Range own_stack(void)
{
    static _Thread_local Range stack;
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size_bytes = 0;

    if (range_size(stack) == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size_bytes);
        pthread_attr_destroy(&attributes);
        stack = range_of(start, size_bytes);
    }
    /* On a coroutine's stack, any memory may be part of it. */
    return range_overlaps(stack, range_of(&start, 1)) ? stack : RANGE_ALL;
}

void be_return_stack(BeCall *call, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    for (size_t i = 0; call != NULL && i < n_arrays; i++) {
        Footprint footprint;

        if (footprint_locate(&arrays[i], &footprint) &&
            range_overlaps(footprint.used, own_stack())) {
            resident_return(call, footprint.used);
        }
    }
}

void be_host_writes(BeCall *call, const void *host, size_t size_bytes)
{
    resident_return(call, range_of(host, size_bytes));
}

void be_host_drops(BeCall *call, const void *first, const void *end)
{
    resident_drop(call, (Range){ (uintptr_t)first, (uintptr_t)end });
}

/* The standard libraries' `new` is malloc(), which knows how large a block is. Another's may not
 * be. */
static bool is_malloc(const void *allocator)
{
    Dl_info found = { 0 };

    return dladdr(allocator, &found) != 0 && strstr(found.dli_fname, "c++.so") != NULL;
}

void be_host_deletes(BeCall *call, const void *block, const void *new_array, const void *new_object)
{
    if (call == NULL || call->buffers->len == 0) {
        return;
    }
    if (is_malloc(new_array) && is_malloc(new_object)) {
        be_host_frees(call, block);
    } else {
        be_host_anything(call);
    }
}
