/*
 * The chunks of a transfer follow each other sooner than a sleeping thread wakes, so copiers stay
 * awake a little. The caller takes parts too, and never waits for a copier that has not taken one.
 */
#include "devices/staging/copiers.h"

#include "devices/base/clock.h"
#include "devices/model/calibration.h"
#include "devices/process/driver.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#define MAX_COPIERS 16
#define LEAST_SHARED_BYTES ((size_t)1 << 20)
#define PART_BYTES ((size_t)128 << 10)
#define PAGE_BYTES 4096
#define AWAKE_NS 300000

typedef struct {
    Range whole;
    size_t part_bytes;
    CopierWork work;
    void *context;
} Job;

static GMutex job_lock;
static Job job; /* is read only by who has taken a part of it */
static atomic_long n_untaken;
static atomic_long n_unfinished;

static GMutex sleep_lock;
static GCond has_parts;
static int n_helpers;

static void take_parts(void)
{
    for (long left = n_untaken; left > 0; left = n_untaken) {
        if (atomic_compare_exchange_weak(&n_untaken, &left, left - 1)) {
            uintptr_t first = job.whole.start - job.whole.start % PAGE_BYTES +
                              (size_t)(left - 1) * job.part_bytes;

            job.work(job.context,
                     range_common((Range){ first, first + job.part_bytes }, job.whole));
            n_unfinished--;
        }
    }
}

static void *help(void *unused G_GNUC_UNUSED)
{
    for (;;) {
        take_parts();
        for (int64_t since_ns = clock_ns(); n_untaken == 0 && clock_ns() - since_ns < AWAKE_NS;) {
            sched_yield();
        }
        if (n_untaken == 0) {
            g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sleep_lock);

            while (n_untaken == 0) {
                g_cond_wait(&has_parts, &sleep_lock);
            }
        }
    }
    return NULL;
}

static void start_helpers(void)
{
    sigset_t mask;
    pthread_t thread;

    signals_block(&mask);
    while (n_helpers + 1 < (int)MIN(calibration_threads(), MAX_COPIERS) &&
           pthread_create(&thread, NULL, help, NULL) == 0) {
        pthread_detach(thread);
        n_helpers++;
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

void copiers_divide(Range whole, size_t size_bytes, CopierWork work, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (size_bytes < LEAST_SHARED_BYTES || pthread_once(&once, start_helpers) != 0 ||
        n_helpers == 0 || !g_mutex_trylock(&job_lock)) {
        work(context, whole);
        return;
    }
    size_t n_pages = divide_up(range_size(whole) + whole.start % PAGE_BYTES, PAGE_BYTES);
    size_t pages_each = divide_up(n_pages, size_bytes / PART_BYTES);
    long n_parts = (long)divide_up(n_pages, pages_each);

    job = (Job){ whole, pages_each * PAGE_BYTES, work, context };
    n_unfinished = n_parts;
    g_mutex_lock(&sleep_lock);
    n_untaken = n_parts;
    g_mutex_unlock(&sleep_lock);
    g_cond_broadcast(&has_parts);
    take_parts();
    while (n_unfinished > 0) {
        sched_yield();
    }
    g_mutex_unlock(&job_lock);
}

typedef struct {
    char *to;
    size_t to_pitch;
    const char *from;
    size_t from_pitch;
    size_t row_bytes;
} Copy;

/* `part` counts the bytes of all rows, without the gaps. */
static void copy_part(void *context, Range part)
{
    const Copy *copy = context;

    while (part.start < part.end) {
        size_t row = part.start / copy->row_bytes;
        size_t column = part.start % copy->row_bytes;
        size_t size_bytes = MIN(copy->row_bytes - column, range_size(part));

        memcpy(copy->to + row * copy->to_pitch + column,
               copy->from + row * copy->from_pitch + column, size_bytes);
        part.start += size_bytes;
    }
}

void copiers_copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                       size_t row_bytes, size_t count)
{
    copiers_divide((Range){ 0, row_bytes * count }, row_bytes * count, copy_part,
                   &(Copy){ to, to_pitch, from, from_pitch, row_bytes });
}
