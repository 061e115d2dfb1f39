/* Times a region with and without its placement, and keeps the faster. */
#include "devices/trial.h"

#include "devices/clock.h"

#include <math.h>

/* The two forms alternate. The first turn of each may compile, but only the least time counts. */
#define N_TURNS 4

/* Within this, it is noise. */
#define LEAST_GAIN 1.05

typedef struct Trial {
    const BeCall *timed; /* the one call that is at it */
    int n_turns;
    double start_ns;
    double ns_per_byte[2]; /* in global memory, and placed */
} Trial;

static GMutex lock;
static GHashTable *trials; /* by BeRegion */

bool trial_choose(BeCall *call, const BeRegion *region)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    trials = trials != NULL ? trials : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(trials, region)) {
        Trial fresh = { .ns_per_byte = { INFINITY, INFINITY } };

        g_hash_table_insert(trials, (BeRegion *)region, g_memdup2(&fresh, sizeof fresh));
    }
    Trial *trial = g_hash_table_lookup(trials, region);

    if (trial->n_turns >= N_TURNS) {
        return trial->ns_per_byte[true] * LEAST_GAIN < trial->ns_per_byte[false];
    }
    if (trial->timed != NULL && trial->timed != call) {
        return false;
    }
    trial->timed = call;
    call->trial = trial;
    return trial->n_turns % 2 == 1;
}

void trial_start(BeCall *call)
{
    if (call->trial != NULL && call_wait(call, &call->error)) {
        call->trial->start_ns = now_ns();
    }
}

void trial_stop(BeCall *call, size_t used_bytes)
{
    Trial *trial = g_steal_pointer(&call->trial);

    if (trial != NULL && call_wait(call, &call->error)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        double *least = &trial->ns_per_byte[call->is_placed];

        *least = fmin(*least, (now_ns() - trial->start_ns) / (double)MAX(used_bytes, 1));
        trial->n_turns++;
        trial->timed = NULL;
    }
}
