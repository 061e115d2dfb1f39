/* Times a region with and without its placement, and then in smaller work-groups. It keeps the
 * fastest. */
#include "devices/offload/trial.h"

#include "devices/base/clock.h"

#include <math.h>

/* Two forms alternate. The first turn of each may compile, but only the least time counts. */
#define TURNS_A_PAIR 4
#define N_TURNS (2 * TURNS_A_PAIR)

/* Within this, it is noise. */
#define LEAST_GAIN 1.05

typedef struct Trial {
    const BeCall *timed; /* the one call that is at it */
    int n_turns;
    double start_ns;
    double
        ns_per_byte[4]; /* in global memory; placed; the better, in groups halved once and twice */
} Trial;

static GMutex lock;
static GHashTable *trials; /* by BeRegion */

static int form_of_turn(int turn)
{
    return turn / TURNS_A_PAIR * 2 + turn % 2;
}

/* Of the first `count` forms. An earlier one has to be clearly beaten. */
static int best_form(const Trial *trial, int count)
{
    int best = 0;

    for (int form = 1; form < count; form++) {
        best = trial->ns_per_byte[form] * LEAST_GAIN < trial->ns_per_byte[best] ? form : best;
    }
    return best;
}

static bool take_form(BeCall *call, const Trial *trial, int form)
{
    call->group_halvings = (unsigned)MAX(form - 1, 0);
    return (form < 2 ? form : best_form(trial, 2)) == 1;
}

bool trial_choose(BeCall *call, const BeRegion *region)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    trials = trials != NULL ? trials : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(trials, region)) {
        Trial fresh = { .ns_per_byte = { INFINITY, INFINITY, INFINITY, INFINITY } };

        g_hash_table_insert(trials, (BeRegion *)region, g_memdup2(&fresh, sizeof fresh));
    }
    Trial *trial = g_hash_table_lookup(trials, region);

    if (trial->n_turns >= N_TURNS) {
        return take_form(call, trial, best_form(trial, G_N_ELEMENTS(trial->ns_per_byte)));
    }
    if (trial->timed != NULL && trial->timed != call) {
        return false;
    }
    trial->timed = call;
    call->trial = trial;
    return take_form(call, trial, form_of_turn(trial->n_turns));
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
        double *least = &trial->ns_per_byte[form_of_turn(trial->n_turns)];

        *least = fmin(*least, (now_ns() - trial->start_ns) / (double)MAX(used_bytes, 1));
        trial->n_turns++;
        trial->timed = NULL;
    }
}
