/*
 * Adds up what the wrappers report. A queued command costs only an entry here; its times are asked
 * for when the meter is read, after the harness's clock has stopped.
 */
#include "devices/meter/layer.h"
#include "devices/meter/offloading.h"

#include <stdlib.h>
#include <time.h>

/* Beyond this many, events are collected on the way, so that memory stays bounded. */
#define COLLECT_EVERY 65536

typedef struct {
    MeterPhase phase;
    cl_event event;
    size_t number;  /* counts all commands, from 1 on */
    int64_t weight; /* how many commands it stands for */
} Pending;

static GMutex lock;
static MeterReading totals;
static GArray *pending;
static size_t n_commands;
static GHashTable
    *ended; /* by queue, the number up to which its commands are known to have ended */

void ledger_activate(void)
{
    totals.is_active = true;
    pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    ended = g_hash_table_new(NULL, NULL);
    log_open();
}

void ledger_add_build(void)
{
    g_mutex_lock(&lock);
    totals.builds++;
    g_mutex_unlock(&lock);
}

void ledger_add_fallback(void)
{
    g_mutex_lock(&lock);
    totals.fallbacks++;
    g_mutex_unlock(&lock);
}

void ledger_hear(unsigned run_time)
{
    g_mutex_lock(&lock);
    totals.hears |= run_time;
    g_mutex_unlock(&lock);
}

void ledger_miss_times(void)
{
    g_mutex_lock(&lock);
    totals.misses_times = true;
    g_mutex_unlock(&lock);
}

void ledger_miss_bytes(void)
{
    g_mutex_lock(&lock);
    totals.misses_bytes = true;
    g_mutex_unlock(&lock);
}

void ledger_note_real_device(void)
{
    g_mutex_lock(&lock);
    totals.has_real_device = true;
    g_mutex_unlock(&lock);
}

void ledger_add_time(MeterPhase phase, int64_t start_ns)
{
    int64_t elapsed_ns = clock_ns() - start_ns;

    g_mutex_lock(&lock);
    totals.elapsed_ns[phase] += elapsed_ns;
    g_mutex_unlock(&lock);
}

void ledger_add_command(MeterPhase phase, size_t size_bytes)
{
    g_mutex_lock(&lock);
    totals.commands[phase]++;
    totals.bytes[phase] += (int64_t)size_bytes;
    g_mutex_unlock(&lock);
}

void ledger_add_bytes(MeterPhase phase, size_t size_bytes)
{
    g_mutex_lock(&lock);
    totals.bytes[phase] += (int64_t)size_bytes;
    g_mutex_unlock(&lock);
}

size_t ledger_add_event(MeterPhase phase, cl_event event)
{
    g_mutex_lock(&lock);
    Pending entry = { phase, event, ++n_commands, 1 };
    g_array_append_val(pending, entry);
    bool is_due = pending->len % COLLECT_EVERY == 0;
    g_mutex_unlock(&lock);
    if (is_due) {
        ledger_collect();
    }
    return entry.number;
}

static int compare_numbers(const void *wanted, const void *entry)
{
    size_t a = *(const size_t *)wanted;
    size_t b = ((const Pending *)entry)->number;

    return (a > b) - (a < b);
}

static Pending *find_pending(size_t number)
{
    return pending->len > 0
               ? bsearch(&number, pending->data, pending->len, sizeof(Pending), compare_numbers)
               : NULL;
}

bool ledger_is_pending(size_t number)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    return find_pending(number) != NULL;
}

void ledger_repeat(size_t number)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Pending *entry = find_pending(number);

    if (entry != NULL) {
        entry->weight++;
    }
}

size_t ledger_count_commands(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    return n_commands;
}

void ledger_note_ended(cl_command_queue queue, size_t count)
{
    g_mutex_lock(&lock);
    g_hash_table_insert(ended, queue, GSIZE_TO_POINTER(count));
    g_mutex_unlock(&lock);
}

static bool has_ended(cl_event event)
{
    cl_int state = CL_COMPLETE;

    next->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

static bool is_in_order(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;

    next->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/*
 * Rusticl updates the event that the host waits for at once, and the earlier ones a little later.
 * A command has ended all the same if its queue was finished, or has got past it.
 */
static void await_lagging_events(void)
{
    guint first = 0;

    while (first < pending->len && has_ended(g_array_index(pending, Pending, first).event)) {
        first++;
    }
    for (guint i = pending->len; i-- > first;) {
        const Pending *entry = &g_array_index(pending, Pending, i);
        cl_command_queue queue = NULL;

        next->clGetEventInfo(entry->event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                             (void *)&queue, NULL);
        if (entry->number <= GPOINTER_TO_SIZE(g_hash_table_lookup(ended, queue))) {
            next->clWaitForEvents(1, &entry->event);
        } else if (has_ended(entry->event) && is_in_order(queue)) {
            g_hash_table_insert(ended, queue, GSIZE_TO_POINTER(entry->number));
        }
    }
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time_ns)
{
    return next->clGetEventProfilingInfo(event, which, sizeof *time_ns, time_ns, NULL) ==
           CL_SUCCESS;
}

/* Returns false if the command has not ended. */
static bool book(const Pending *entry)
{
    cl_ulong start_ns = 0;
    cl_ulong end_ns = 0;

    if (!has_ended(entry->event)) {
        return false;
    }
    /* Drivers without a clock report small constants. */
    if (read_time(entry->event, CL_PROFILING_COMMAND_START, &start_ns) &&
        read_time(entry->event, CL_PROFILING_COMMAND_END, &end_ns) && start_ns > 1000 &&
        end_ns >= start_ns) {
        totals.elapsed_ns[entry->phase] += entry->weight * (int64_t)(end_ns - start_ns);
    } else {
        totals.misses_times = true;
    }
    next->clReleaseEvent(entry->event);
    return true;
}

void ledger_collect(void)
{
    guint kept = 0;

    g_mutex_lock(&lock);
    for (guint i = 0; i < pending->len; i++) {
        if (!book(&g_array_index(pending, Pending, i))) {
            g_array_index(pending, Pending, kept++) = g_array_index(pending, Pending, i);
        }
    }
    g_array_set_size(pending, kept);
    g_mutex_unlock(&lock);
}

void ledger_take_counts(MeterReading *reading)
{
    *reading = totals;
}

void breakeven_meter_add(const MeterEntry *entry)
{
    log_open();
    g_mutex_lock(&lock);
    totals.builds += entry->is_build;
    totals.commands[entry->phase] += entry->phase != METER_SETUP;
    totals.bytes[entry->phase] += entry->size_bytes;
    totals.elapsed_ns[entry->phase] += entry->elapsed_ns;
    if (entry->phase == METER_KERNEL) {
        totals.device = *entry->device;
    }
    g_mutex_unlock(&lock);
    if (entry->phase == METER_UPLOAD || entry->phase == METER_DOWNLOAD) {
        link_end(NULL, entry->phase, (size_t)entry->size_bytes, clock_ns() - entry->elapsed_ns);
    }
}

void breakeven_meter_read(MeterReading *reading)
{
    if (totals.is_active) {
        g_mutex_lock(&lock);
        await_lagging_events();
        g_mutex_unlock(&lock);
        ledger_collect();
    }
    g_mutex_lock(&lock);
    *reading = totals;
    reading->peak_bytes = (int64_t)MAX(capacity_peak_bytes(), offloading_peak_bytes());
    for (guint i = 0; totals.is_active && i < pending->len; i++) {
        reading->is_unfinished |= g_array_index(pending, Pending, i).phase != METER_UPLOAD;
    }
    totals = (MeterReading){ .is_active = totals.is_active,
                             .misses_bytes = totals.misses_bytes,
                             .has_real_device = totals.has_real_device,
                             .hears = totals.hears,
                             .device = totals.device };
    g_mutex_unlock(&lock);
}
