/* The clock behind every timing. */
#include "harness/base/timer.h"

#include <glib.h>
#include <time.h>

int64_t timer_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

double timer_shortest_ns(void)
{
    enum { TICKS = 32 };
    int64_t least_ns = INT64_MAX;

    /* The least of several tries, since an interruption can only lengthen one. */
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t start_ns = timer_now_ns();
        int64_t last_ns = start_ns;

        for (int ticks = 0; ticks < TICKS;) {
            int64_t now_ns = timer_now_ns();

            ticks += now_ns != last_ns;
            last_ns = now_ns;
        }
        least_ns = MIN(least_ns, last_ns - start_ns);
    }
    return 200.0 * (double)least_ns / TICKS;
}
