/*
 * On a GPU, timing a short launch takes longer than the launch. So a kernel that is launched again
 * and again is timed ever more rarely, and each time stands for the launches up to the next.
 */
#include "devices/meter/layer.h"

/* So many of a kernel's launches go by for each that is skipped in a row, up to a limit. */
#define LAUNCHES_PER_SKIP 4
#define MAX_SKIPS 62

typedef struct {
    size_t number; /* in the ledger, of the last launch that was timed */
    unsigned n_launches;
    unsigned n_to_skip;
} Tally;

static GMutex lock;
static GHashTable *tallies; /* by kernel */

static bool is_on_cpu(cl_command_queue queue)
{
    cl_device_id device = NULL;
    cl_device_type type = CL_DEVICE_TYPE_CPU;

    next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device,
                                NULL);
    next->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return (type & CL_DEVICE_TYPE_CPU) != 0;
}

static Tally *tally_of(cl_kernel kernel)
{
    tallies = tallies != NULL ? tallies : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(tallies, kernel)) {
        g_hash_table_insert(tallies, kernel, g_new0(Tally, 1));
    }
    return g_hash_table_lookup(tallies, kernel);
}

bool sampling_skips(cl_kernel kernel)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Tally *tally = tally_of(kernel);

    if (!ledger_is_pending(tally->number)) { /* the meter has been read since */
        *tally = (Tally){ 0 };
    }
    tally->n_launches++;
    if (tally->n_to_skip == 0) {
        return false;
    }
    tally->n_to_skip--;
    ledger_repeat(tally->number);
    return true;
}

/* An even count of skips makes the period odd, so that launches of two kinds in turn are both seen.
 */
void sampling_note_timed(cl_command_queue queue, cl_kernel kernel, size_t number)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Tally *tally = tally_of(kernel);
    unsigned n_skips = MIN(tally->n_launches / LAUNCHES_PER_SKIP & ~1U, MAX_SKIPS);

    tally->number = number;
    tally->n_to_skip = n_skips > 0 && !is_on_cpu(queue) ? n_skips : 0;
}
