/* Waits in a thread of its own for the end of each phase. */
#include "translators/core/polyhedral/nest/watchdog.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

#define PHASE_US (3 * G_TIME_SPAN_SECOND)

struct Watchdog {
    isl_ctx *isl;
    GThread *thread;
    GMutex lock;
    GCond changed;
    gint64 deadline_us;
    bool is_done;
};

static void *watch(void *data)
{
    Watchdog *watchdog = data;
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); /* the user's signals are for the user's threads */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watchdog->lock);

    while (!watchdog->is_done) {
        if (g_get_monotonic_time() >= watchdog->deadline_us) {
            isl_ctx_abort(watchdog->isl);
            watchdog->deadline_us = g_get_monotonic_time() + PHASE_US;
        }
        g_cond_wait_until(&watchdog->changed, &watchdog->lock, watchdog->deadline_us);
    }
    return NULL;
}

Watchdog *watchdog_new(isl_ctx *isl)
{
    Watchdog *watchdog = g_new0(Watchdog, 1);

    watchdog->isl = isl;
    g_mutex_init(&watchdog->lock);
    g_cond_init(&watchdog->changed);
    watchdog_renew(watchdog);
    watchdog->thread = g_thread_try_new("isl-watchdog", watch, watchdog, NULL);
    return watchdog;
}

void watchdog_renew(Watchdog *watchdog)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watchdog->lock);

    watchdog->deadline_us = g_get_monotonic_time() + PHASE_US;
    isl_ctx_resume(watchdog->isl);
}

void watchdog_free(Watchdog *watchdog)
{
    g_mutex_lock(&watchdog->lock);
    watchdog->is_done = true;
    g_cond_signal(&watchdog->changed);
    g_mutex_unlock(&watchdog->lock);
    if (watchdog->thread != NULL) {
        g_thread_join(watchdog->thread);
    }
    g_cond_clear(&watchdog->changed);
    g_mutex_clear(&watchdog->lock);
    g_free(watchdog);
}
