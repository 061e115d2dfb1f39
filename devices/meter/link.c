/*
 * Makes transfers last as long as they would on a slower link. Like one from pageable memory, each
 * then waits for its queue, and holds up the thread that asked for it.
 */
#include "devices/base/protocol.h"
#include "devices/meter/layer.h"

#include <pthread.h>

/* A sleep may overshoot by about this, so the last of the wait is spent awake. */
#define WAKE_EARLY_NS 100000

static double ns_per_byte;
static double latency_ns;

static void read_settings(void)
{
    double bytes_per_s = protocol_number(ENV_LINK_BYTES_PER_S);

    ns_per_byte = bytes_per_s > 0 ? 1e9 / bytes_per_s : 0;
    latency_ns = protocol_number(ENV_LINK_LATENCY_NS);
}

static bool is_emulated(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_settings);
    return ns_per_byte > 0;
}

int64_t link_begin(cl_command_queue queue)
{
    if (!is_emulated()) {
        return 0;
    }
    if (queue != NULL) {
        next->clFinish(queue);
    }
    return clock_ns();
}

static void hold_up(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns,
                    bool has_latency)
{
    if (!is_emulated()) {
        return;
    }
    int64_t end_ns =
        start_ns + (int64_t)((has_latency ? latency_ns : 0) + ns_per_byte * (double)size_bytes);
    int64_t arrived_ns = link_begin(queue);

    for (int64_t left_ns = 0; (left_ns = end_ns - clock_ns()) > 0;) {
        if (left_ns > WAKE_EARLY_NS) {
            g_usleep((gulong)((left_ns - WAKE_EARLY_NS) / 1000));
        }
    }
    ledger_add_time(phase, arrived_ns);
}

void link_end(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns)
{
    hold_up(queue, phase, size_bytes, start_ns, true);
}

void link_end_chunk(cl_command_queue queue, MeterPhase phase, size_t size_bytes, int64_t start_ns)
{
    hold_up(queue, phase, size_bytes, start_ns, false);
}
