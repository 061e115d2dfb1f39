/* Times transfers to a device. */
#include "devices/split/link.h"

#include "devices/base/clock.h"
#include "devices/memory/pool.h"

#include <math.h>
#include <string.h>

#define LEAST_BYTES 64
#define MOST_BYTES ((size_t)4 << 20)

/* A transfer that takes this much more than the latency has shown the rate. */
#define LONG_ENOUGH_NS 5e5

/* The first transfer into new memory is slower, so the quicker of two counts. */
static double time_ns(const Runtime *runtime, void *memory, const void *host, size_t size_bytes)
{
    double least_ns = INFINITY;

    for (int i = 0; i < 2; i++) {
        int64_t start_ns = clock_ns();

        if (runtime->transport->write(runtime, memory, 0, size_bytes, host, NULL) &&
            runtime->transport->finish(runtime, NULL)) {
            least_ns = fmin(least_ns, clock_since_ns(start_ns));
        }
    }
    return least_ns;
}

static Link measure(const Runtime *runtime)
{
    Form form = { .size_bytes =
                      MAX(MIN(MOST_BYTES, runtime->device->memory_bytes / 8), LEAST_BYTES) };
    g_autofree char *host = memset(g_malloc(form.size_bytes), 1, form.size_bytes);
    void *memory = pool_take(runtime, form, NULL);
    Link link = { memory != NULL ? time_ns(runtime, memory, host, LEAST_BYTES) : INFINITY,
                  INFINITY };
    double extra_ns = 0;

    for (size_t size_bytes = LEAST_BYTES;
         isfinite(link.latency_ns) && size_bytes < form.size_bytes && extra_ns < LONG_ENOUGH_NS;) {
        size_bytes = MIN(16 * size_bytes, form.size_bytes);
        extra_ns = time_ns(runtime, memory, host, size_bytes) - link.latency_ns;
        link.ns_per_byte = fmax(extra_ns, 1) / (double)size_bytes;
    }
    if (memory != NULL) {
        pool_give_back(runtime, memory, form);
    }
    return link;
}

Link link_to(const Runtime *runtime)
{
    static gsize is_measured[MAX_DEVICES];
    static Link links[MAX_DEVICES];

    if (!runtime->shares_memory && g_once_init_enter(&is_measured[runtime->index])) {
        links[runtime->index] = measure(runtime);
        g_once_init_leave(&is_measured[runtime->index], true);
    }
    return links[runtime->index];
}
