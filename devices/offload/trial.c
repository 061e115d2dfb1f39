/* Times a region with and without its placement, and then in smaller work-groups. It keeps the
 * fastest. */
#include "devices/offload/trial.h"

#include "devices/base/clock.h"
#include "devices/base/contest.h"

/* Each halving of the groups challenges what has won so far. */
enum { PLACING, HALVING, HALVING_AGAIN, N_CONTESTS };

typedef struct Trial {
    const BeCall *timed; /* the one call that is at it */
    int64_t start_ns;
    Contest contests[N_CONTESTS];
    int at; /* the one that is not over */
} Trial;

static GMutex lock;
static GHashTable *trials; /* by BeRegion */

bool trial_choose(BeCall *call, const BeRegion *region)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    trials = trials != NULL ? trials : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(trials, region)) {
        g_hash_table_insert(trials, (BeRegion *)region, g_new0(Trial, 1));
    }
    Trial *trial = g_hash_table_lookup(trials, region);

    if (trial->at < N_CONTESTS && trial->timed != NULL && trial->timed != call) {
        return false;
    }
    if (trial->at < N_CONTESTS) {
        trial->timed = call;
        call->trial = trial;
    }
    call->group_halvings = contest_takes_challenger(&trial->contests[HALVING_AGAIN]) ? 2
                           : contest_takes_challenger(&trial->contests[HALVING])     ? 1
                                                                                     : 0;
    return contest_takes_challenger(&trial->contests[PLACING]);
}

void trial_start(BeCall *call)
{
    if (call->trial != NULL && call_wait(call, &call->error)) {
        call->trial->start_ns = clock_ns();
    }
}

void trial_stop(BeCall *call, size_t used_bytes)
{
    Trial *trial = g_steal_pointer(&call->trial);

    if (trial != NULL && call_wait(call, &call->error)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        Contest *contest = &trial->contests[trial->at];

        contest_record(contest, clock_since_ns(trial->start_ns) / (double)MAX(used_bytes, 1));
        trial->at += contest_is_over(contest);
        trial->timed = NULL;
    }
}
