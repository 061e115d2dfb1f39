/* Decides how many calls a cell makes. */
#include "harness/job/schedule.h"

#include <math.h>

#define MAX_BATCH 1024

/* A batch must not push its data much further from the core than one call's would be. */
#define MAX_BATCH_BYTES (1 << 20)

double schedule_cost_ns(Schedule schedule, Costs costs)
{
    return schedule.processes *
           (costs.start_ns + (schedule.warmup + schedule.rounds) * costs.call_ns);
}

Schedule schedule_fit(Schedule wanted, Costs costs, double budget_ns)
{
    while (schedule_cost_ns(wanted, costs) > budget_ns) {
        if (wanted.warmup > 0) {
            wanted.warmup--;
        } else if (wanted.rounds > 1) {
            wanted.rounds--;
        } else if (wanted.processes > 1) {
            wanted.processes--;
        } else {
            break;
        }
    }
    return wanted;
}

int schedule_batch(double call_ns, double shortest_ns, size_t size_bytes)
{
    double affordable = floor(MAX_BATCH_BYTES / fmax((double)size_bytes, 1));

    return (int)fmax(1, fmin(ceil(shortest_ns / fmax(call_ns, 1)), fmin(affordable, MAX_BATCH)));
}
