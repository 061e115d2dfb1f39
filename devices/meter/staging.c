/* Tells staging buffers from pinned ones that kernels use in place. */
#include "devices/meter/layer.h"

#include <string.h>

/* What has been put in and taken out, and not been counted. */
typedef struct {
    size_t deferred_bytes[N_METER_PHASES];
} Staging;

static GMutex lock;
static GHashTable *buffers; /* by cl_mem */

/* A handle that was released may come again, so each new buffer replaces what is known of it. */
void staging_admit(cl_mem memory)
{
    cl_mem_flags flags = 0;

    next->clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (flags & CL_MEM_ALLOC_HOST_PTR) {
        g_hash_table_insert(buffers, memory, g_new0(Staging, 1));
    } else {
        g_hash_table_remove(buffers, memory);
    }
}

bool staging_has(cl_mem memory)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    return g_hash_table_contains(buffers, memory);
}

bool staging_defer(cl_mem memory, MeterPhase phase, size_t size_bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Staging *staging = g_hash_table_lookup(buffers, memory);

    if (staging != NULL) {
        staging->deferred_bytes[phase] += size_bytes;
    }
    return staging != NULL;
}

static void hand_to_kernels(cl_mem memory)
{
    g_autofree Staging *staging = NULL;

    g_mutex_lock(&lock);
    g_hash_table_steal_extended(buffers, memory, NULL, (void **)&staging);
    g_mutex_unlock(&lock);
    if (staging == NULL) {
        return;
    }
    capacity_count(memory);
    for (MeterPhase phase = 0; phase < N_METER_PHASES; phase++) {
        if (staging->deferred_bytes[phase] > 0) {
            ledger_add_command(phase, staging->deferred_bytes[phase]);
            link_end(NULL, phase, staging->deferred_bytes[phase], clock_ns());
        }
    }
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size_bytes, const void *value)
{
    cl_mem memory = NULL;

    if (value != NULL && size_bytes == sizeof(cl_mem)) {
        memcpy((void *)&memory, value, sizeof(cl_mem));
        hand_to_kernels(memory);
    }
    return next->clSetKernelArg(kernel, index, size_bytes, value);
}

/* Only kernels have a use for a part of a buffer. */
static cl_mem create_part(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                          const void *region, cl_int *status)
{
    cl_mem part = next->clCreateSubBuffer(whole, flags, type, region, status);

    hand_to_kernels(whole);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_hash_table_remove(buffers, part);
    return part;
}

void staging_install(cl_icd_dispatch *dispatch)
{
    buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    dispatch->clSetKernelArg = set_argument;
    dispatch->clCreateSubBuffer = create_part;
}
