/* Keeps what has been measured of each step in the process, and its curves on disk. */
#include "devices/split/pace.h"

#include "devices/opencl/binaries.h"
#include "devices/scheduler/learning.h"

#include <string.h>

/* A curve needs so many turns. A step that has one a run thus takes several runs. */
#define LEAST_FITTED_TURNS 3

struct Pace {
    GMutex lock;
    char *path; /* NULL if it is not kept on disk */

    unsigned n_stored_turns;
    Measures measures;
};

static Pace *pace_new(const BeStep *step)
{
    Pace *pace = g_new0(Pace, 1);

    pace->path = step->balance < 0 ? learning_path("shares", step->key) : NULL;
    g_autoptr(GBytes) stored =
        step->balance == BE_FITTED && pace->path != NULL ? binaries_load(pace->path) : NULL;

    if (stored != NULL && g_bytes_get_size(stored) == sizeof pace->measures.fits) {
        memcpy(pace->measures.fits, g_bytes_get_data(stored, NULL), sizeof pace->measures.fits);
        pace->measures.is_fitted = true;
    }
    return pace;
}

Pace *pace_of(BeStep *step)
{
    if (g_atomic_pointer_get(&step->state) == NULL) {
        Pace *fresh = pace_new(step);

        if (!g_atomic_pointer_compare_and_exchange(&step->state, NULL, fresh)) {
            g_free(fresh->path);
            g_free(fresh);
        }
    }
    return g_atomic_pointer_get(&step->state);
}

Measures pace_read(Pace *pace)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);

    return pace->measures;
}

void pace_write(Pace *pace, const Measures *measures)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);

    pace->measures = *measures;
}

void pace_end_run(Pace *pace)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);
    Measures *measures = &pace->measures;

    measures->n_last_run_turns = measures->n_run_turns;
    measures->n_run_turns = 0;
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        measures->devices[i].n_run_turns = 0;
    }
    measures->is_fitted |= measures->n_fitted_turns >= LEAST_FITTED_TURNS;
    /* Writing takes a while, so later turns reach the disk ever more rarely. */
    if (pace->path != NULL &&
        measures->n_fitted_turns >= MAX(2 * pace->n_stored_turns, LEAST_FITTED_TURNS)) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(measures->fits, sizeof measures->fits);

        binaries_store(pace->path, bytes);
        pace->n_stored_turns = measures->n_fitted_turns;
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
