/* Reuses device allocations. */
#include "devices/pool.h"

#define MAX_IDLE 256

typedef struct {
    const Runtime *runtime;
    void *memory;
    size_t size_bytes;
} Idle;

static GMutex lock;
static GQueue idle = G_QUEUE_INIT; /* of Idle, most recently used first */
static size_t idle_bytes;
static size_t taken_bytes;
static size_t peak_bytes;

static void *remove_idle(GList *link)
{
    g_autofree Idle *entry = link->data;

    g_queue_delete_link(&idle, link);
    idle_bytes -= entry->size_bytes;
    return entry->memory;
}

/* A caller with ever-changing sizes holds at most twice what it ever needed at once. */
static void make_room(const Device *device)
{
    size_t limit_bytes = MIN(2 * peak_bytes, device->memory_bytes / 2);

    while (idle.tail != NULL &&
           (idle.length > MAX_IDLE || idle_bytes + taken_bytes > limit_bytes)) {
        const Transport *transport = ((const Idle *)idle.tail->data)->runtime->transport;

        transport->release(remove_idle(idle.tail));
    }
}

void *pool_take(const Runtime *runtime, size_t size_bytes, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    taken_bytes += size_bytes;
    peak_bytes = MAX(peak_bytes, taken_bytes);
    for (GList *link = idle.head; link != NULL; link = link->next) {
        const Idle *entry = link->data;

        if (entry->size_bytes == size_bytes && entry->runtime == runtime) {
            return remove_idle(link);
        }
    }
    make_room(runtime->device);
    void *memory = runtime->transport->allocate(runtime, size_bytes, error);

    taken_bytes -= memory == NULL ? size_bytes : 0;
    return memory;
}

void pool_give_back(const Runtime *runtime, void *memory, size_t size_bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Idle entry = { runtime, memory, size_bytes };

    taken_bytes -= size_bytes;
    idle_bytes += size_bytes;
    g_queue_push_head(&idle, g_memdup2(&entry, sizeof entry));
}
