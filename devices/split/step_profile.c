/* Keeps what has been measured of each step in the process, and its curves on disk. */
#include "devices/split/step_profile.h"

#include "devices/opencl/binaries.h"
#include "devices/scheduler/learning.h"

#include <string.h>

/* A curve needs so many turns. A step that has one a run thus takes several runs. */
#define LEAST_FITTED_TURNS 3

struct StepProfile {
    GMutex lock;
    char *path; /* NULL if it is not kept on disk */

    unsigned n_stored_turns;
    Measures measures;
};

static StepProfile *step_profile_new(const BeStep *step)
{
    StepProfile *profile = g_new0(StepProfile, 1);

    profile->path = step->balance < 0 ? learning_path("shares", step->key) : NULL;
    g_autoptr(GBytes) stored =
        step->balance == BE_FITTED && profile->path != NULL ? binaries_load(profile->path) : NULL;

    if (stored != NULL && g_bytes_get_size(stored) == sizeof profile->measures.fits) {
        memcpy(profile->measures.fits, g_bytes_get_data(stored, NULL),
               sizeof profile->measures.fits);
        profile->measures.is_fitted = true;
    }
    return profile;
}

StepProfile *step_profile_of(BeStep *step)
{
    if (g_atomic_pointer_get(&step->state) == NULL) {
        StepProfile *fresh = step_profile_new(step);

        if (!g_atomic_pointer_compare_and_exchange(&step->state, NULL, fresh)) {
            g_free(fresh->path);
            g_free(fresh);
        }
    }
    return g_atomic_pointer_get(&step->state);
}

Measures step_profile_read(StepProfile *profile)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profile->lock);

    return profile->measures;
}

void step_profile_write(StepProfile *profile, const Measures *measures)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profile->lock);

    profile->measures = *measures;
}

void step_profile_end_run(StepProfile *profile)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profile->lock);
    Measures *measures = &profile->measures;

    measures->n_last_run_turns = measures->n_run_turns;
    measures->n_run_turns = 0;
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        measures->devices[i].n_run_turns = 0;
    }
    measures->is_fitted |= measures->n_fitted_turns >= LEAST_FITTED_TURNS;
    /* Writing takes a while, so later turns reach the disk ever more rarely. */
    if (profile->path != NULL &&
        measures->n_fitted_turns >= MAX(2 * profile->n_stored_turns, LEAST_FITTED_TURNS)) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(measures->fits, sizeof measures->fits);

        binaries_store(profile->path, bytes);
        profile->n_stored_turns = measures->n_fitted_turns;
    }
}

void rate_add(Rate *rate, double elapsed_ns, double operations)
{
    *rate = (Rate){ rate->elapsed_ns / 2 + elapsed_ns, rate->operations / 2 + operations };
}

double rate_ns(const Rate *rate, double operations)
{
    return rate->operations > 0 ? rate->elapsed_ns / rate->operations * operations : 0;
}
