/* Times whole calls that launch one kernel. */
#include "devices/benchmark/launches.h"

#include "devices/base/clock.h"

#include <math.h>
#include <stdio.h>

#define MAX_STEPS (1 << 28)

double launch_best_ns(const TimedLaunch *launch, int tries)
{
    double shortest_ns = INFINITY;

    for (int i = 0; i < tries; i++) {
        int64_t start_ns = clock_ns();
        BeCall *call = be_begin(launch->program);

        BE_LAUNCH(call, launch->kernel, launch->range,
                  launch->host != NULL ? be_inout(call, launch->host, launch->size_bytes)
                                       : be_scratch(call, launch->size_bytes),
                  BE_VALUE(launch->steps));
        const char *problem = be_finish(call);

        if (problem != NULL) {
            fprintf(stderr, "breakeven: %s\n", problem);
            be_free(call);
            return NAN;
        }
        be_free(call);
        shortest_ns = fmin(shortest_ns, clock_since_ns(start_ns));
    }
    return shortest_ns;
}

double launch_rate(TimedLaunch launch, int tries, double least_ns)
{
    while (launch.steps < MAX_STEPS &&
           launch_best_ns(&launch, 2) < least_ns) { /* one may compile */
        launch.steps *= 4;
    }
    return (double)launch.range.global[0] * launch.steps / launch_best_ns(&launch, tries);
}
