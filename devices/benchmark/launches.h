/* launches.h: times a kernel through the run-time library, so that the library's own costs count.
 */
#pragma once

#include "devices/include/breakeven.h"

/* The kernel takes one array, and then `steps`. */
typedef struct {
    BeProgram *program;
    const char *kernel;
    BeRange range;
    int steps;
    void *host; /* what goes up and comes down; NULL for memory that stays on the device */
    size_t size_bytes;
} TimedLaunch;

/* Returns the shortest time; or NAN, after a message, if the device fails. */
double launch_best_ns(const TimedLaunch *launch, int tries);

/* Returns the most steps a nanosecond, of all work-items, in tries that last at least `least_ns`.
 */
double launch_rate(TimedLaunch launch, int tries, double least_ns);
