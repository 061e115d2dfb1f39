/* Counts the memory that is allocated in each context, and holds it to the limit that was set. */
#include "devices/base/protocol.h"
#include "devices/meter/layer.h"

typedef struct {
    cl_context context;
    size_t size_bytes;
    unsigned references; /* the user's; a driver's count has its own in it */
} Allocation;

static GMutex lock;
static GHashTable *allocations; /* by cl_mem */
static GHashTable *totals;      /* bytes by cl_context */
static size_t limit_bytes;      /* 0 for none */
static size_t peak_bytes;

static size_t total_of(cl_context context)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(totals, context));
}

static Allocation *describe(cl_mem memory)
{
    Allocation *allocation = g_new0(Allocation, 1);

    allocation->references = 1;
    next->clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context),
                             (void *)&allocation->context, NULL);
    next->clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof allocation->size_bytes,
                             &allocation->size_bytes, NULL);
    return allocation;
}

/* It takes over `allocation`. The lock is held. */
static void add(cl_mem memory, Allocation *allocation)
{
    size_t total_bytes = total_of(allocation->context) + allocation->size_bytes;

    peak_bytes = MAX(peak_bytes, total_bytes);
    g_hash_table_insert(totals, allocation->context, GSIZE_TO_POINTER(total_bytes));
    g_hash_table_insert(allocations, memory, allocation);
}

cl_mem capacity_admit(cl_mem memory, cl_int *status)
{
    if (memory == NULL) {
        return NULL;
    }
    staging_admit(memory);
    if (memory_is_in_place(memory) || staging_has(memory)) {
        return memory;
    }
    g_autofree Allocation *allocation = describe(memory);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (limit_bytes > 0 && total_of(allocation->context) + allocation->size_bytes > limit_bytes) {
        next->clReleaseMemObject(memory);
        if (status != NULL) {
            *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        }
        return NULL;
    }
    add(memory, g_steal_pointer(&allocation));
    return memory;
}

void capacity_count(cl_mem memory)
{
    Allocation *allocation = describe(memory);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    add(memory, allocation);
}

void capacity_release(cl_mem memory)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Allocation *allocation = g_hash_table_lookup(allocations, memory);

    if (allocation != NULL && --allocation->references == 0) {
        g_hash_table_insert(
            totals, allocation->context,
            GSIZE_TO_POINTER(total_of(allocation->context) - allocation->size_bytes));
        g_hash_table_remove(allocations, memory);
    }
}

size_t capacity_peak_bytes(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    return peak_bytes;
}

static cl_int retain_memory(cl_mem memory)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Allocation *allocation = g_hash_table_lookup(allocations, memory);

    if (allocation != NULL) {
        allocation->references++;
    }
    return next->clRetainMemObject(memory);
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t capacity,
                              void *value, size_t *size)
{
    cl_int status = next->clGetDeviceInfo(device, what, capacity, value, size);

    if (status == CL_SUCCESS && value != NULL &&
        (what == CL_DEVICE_GLOBAL_MEM_SIZE || what == CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
        *(cl_ulong *)value = MIN(*(cl_ulong *)value, limit_bytes);
    }
    return status;
}

void capacity_install(cl_icd_dispatch *dispatch)
{
    allocations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    totals = g_hash_table_new(NULL, NULL);
    limit_bytes = (size_t)MAX(protocol_number(ENV_DEVICE_MEMORY), 0);
    dispatch->clRetainMemObject = retain_memory;
    dispatch->clGetDeviceInfo = limit_bytes > 0 ? get_device_info : NULL;
}
