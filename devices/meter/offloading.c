/* Finds a run time's own functions, and keeps count of the memory that it has on its devices. */
#include "devices/meter/offloading.h"

#include "devices/meter/layer.h"

#include <dlfcn.h>
#include <link.h>

static GMutex lock;
static GHashTable *sizes; /* by address */
static size_t allocated_bytes;
static size_t peak_bytes;

static int note_path(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *paths)
{
    g_ptr_array_add(paths, (char *)library->dlpi_name);
    return 0;
}

/* RTLD_NEXT does not reach what a worker's dlopen() has brought in. */
void *offloading_find(const char *name)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    void *function = dlsym(RTLD_NEXT, name);
    Dl_info own;
    Dl_info owner;

    dladdr((void *)offloading_find, &own);
    dl_iterate_phdr(note_path, paths);
    for (guint i = 0; function == NULL && i < paths->len; i++) {
        void *library = dlopen(paths->pdata[i], RTLD_LAZY | RTLD_NOLOAD);
        void *found = library != NULL ? dlsym(library, name) : NULL;

        function = found != NULL && dladdr(found, &owner) != 0 && owner.dli_fbase != own.dli_fbase
                       ? found
                       : NULL;
    }
    return function;
}

void offloading_add(MeterPhase phase, size_t size_bytes, int64_t elapsed_ns,
                    const MeterDevice *device)
{
    breakeven_meter_add(&(MeterEntry){ phase, false, (int64_t)size_bytes, elapsed_ns, device });
}

void offloading_allocate(const void *address, size_t size_bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    sizes = sizes != NULL ? sizes : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(sizes, (void *)address, GSIZE_TO_POINTER(size_bytes));
    allocated_bytes += size_bytes;
    peak_bytes = MAX(peak_bytes, allocated_bytes);
}

void offloading_free(const void *address)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    void *size_bytes = NULL;

    if (sizes != NULL && g_hash_table_steal_extended(sizes, address, NULL, &size_bytes)) {
        allocated_bytes -= GPOINTER_TO_SIZE(size_bytes);
    }
}

size_t offloading_peak_bytes(void)
{
    return peak_bytes;
}
