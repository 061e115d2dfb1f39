/* Has every core read a buffer that is larger than its caches. */
#include "harness/job/flush.h"

#include <glib.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINE_BYTES 64

/* For a system that does not say how large its caches are. */
#define LEAST_CACHE_BYTES (32L << 20)

static char *buffer;
static size_t buffer_bytes;

static void *read_buffer(void *core)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(GPOINTER_TO_SIZE(core), &only);
    sched_setaffinity(0, sizeof only, &only);
    for (size_t offset = 0; offset < buffer_bytes; offset += LINE_BYTES) {
        (void)((const volatile char *)buffer)[offset];
    }
    return NULL;
}

/* Shared memory does not count as a variant's own. */
static void make_buffer(void)
{
    long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE) + sysconf(_SC_LEVEL3_CACHE_SIZE);

    buffer_bytes = 2 * (size_t)MAX(cache_bytes, LEAST_CACHE_BYTES);
    buffer = mmap(NULL, buffer_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) {
        g_error("cannot allocate %zu bytes for --flush-cache", buffer_bytes);
    }
    memset(buffer, 1, buffer_bytes);
}

void flush_caches(void)
{
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    cpu_set_t allowed;

    if (buffer == NULL) {
        make_buffer();
    }
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &allowed)) {
            g_ptr_array_add(readers, g_thread_new("flush", read_buffer, GSIZE_TO_POINTER(core)));
        }
    }
    for (guint i = 0; i < readers->len; i++) {
        g_thread_join(readers->pdata[i]);
    }
}
