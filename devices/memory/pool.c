/* Reuses device allocations. */
#include "devices/memory/pool.h"

#define MAX_IDLE 256

typedef struct {
    void *memory;
    Form form;
} Idle;

typedef struct {
    GQueue idle; /* of Idle, most recently used first */
    size_t idle_bytes;
    size_t taken_bytes;
    size_t peak_bytes;
} Pool;

static GMutex lock;
static GHashTable *pools; /* by Runtime */

static Pool *pool_of(const Runtime *runtime)
{
    pools = pools != NULL ? pools : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(pools, runtime)) {
        g_hash_table_insert(pools, (Runtime *)runtime, g_new0(Pool, 1));
    }
    return g_hash_table_lookup(pools, runtime);
}

static void *remove_idle(Pool *pool, GList *link)
{
    g_autofree Idle *entry = link->data;

    g_queue_delete_link(&pool->idle, link);
    pool->idle_bytes -= entry->form.size_bytes;
    return entry->memory;
}

/* A caller with ever-changing sizes holds at most twice what it ever needed at once. */
static void make_room(Pool *pool, const Runtime *runtime)
{
    size_t limit_bytes = MIN(2 * pool->peak_bytes, runtime->device->memory_bytes / 4 * 3);

    while (pool->idle.tail != NULL &&
           (pool->idle.length > MAX_IDLE || pool->idle_bytes + pool->taken_bytes > limit_bytes)) {
        runtime->transport->release(remove_idle(pool, pool->idle.tail));
    }
}

static void *allocate_image(const Runtime *runtime, Form form, GError **error)
{
    /* A device may flush a real channel's denormals, so every element goes as its bits. */
    size_t unit = type_bytes(form.image_type);
    const cl_image_format format = { CL_R, unit == 1   ? CL_UNSIGNED_INT8
                                           : unit == 2 ? CL_UNSIGNED_INT16
                                                       : CL_UNSIGNED_INT32 };
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D,
        .image_width = form.image_width,
        .image_height = form.size_bytes / unit / form.image_width,
    };
    cl_int status = CL_SUCCESS;
    cl_mem image =
        clCreateImage(runtime->context, CL_MEM_READ_ONLY, &format, &shape, NULL, &status);

    return opencl_check(status, "clCreateImage", error) ? image : NULL;
}

static void *allocate(Pool *pool, const Runtime *runtime, Form form, GError **error)
{
    if (pool->taken_bytes > runtime->device->memory_bytes) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "it needs %zu bytes or more at once, and '%s' has %zu", pool->taken_bytes,
                    runtime->device->name, (size_t)runtime->device->memory_bytes);
        return NULL;
    }
    make_room(pool, runtime);
    return form.image_width > 0 ? allocate_image(runtime, form, error)
                                : runtime->transport->allocate(runtime, form.size_bytes, error);
}

void *pool_take(const Runtime *runtime, Form form, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Pool *pool = pool_of(runtime);

    pool->taken_bytes += form.size_bytes;
    pool->peak_bytes = MAX(pool->peak_bytes, pool->taken_bytes);
    for (GList *link = pool->idle.head; link != NULL; link = link->next) {
        const Form *other = &((const Idle *)link->data)->form;

        if (other->size_bytes == form.size_bytes && other->image_width == form.image_width &&
            other->image_type == form.image_type) {
            return remove_idle(pool, link);
        }
    }
    void *memory = allocate(pool, runtime, form, error);

    pool->taken_bytes -= memory == NULL ? form.size_bytes : 0;
    return memory;
}

void pool_give_back(const Runtime *runtime, void *memory, Form form)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Pool *pool = pool_of(runtime);
    Idle entry = { memory, form };

    pool->taken_bytes -= form.size_bytes;
    pool->idle_bytes += form.size_bytes;
    g_queue_push_head(&pool->idle, g_memdup2(&entry, sizeof entry));
}
