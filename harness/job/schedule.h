/* schedule.h: how many calls a cell makes. */
#pragma once

#include "harness/job/job.h"

/* What a process spends, checks included. */
typedef struct {
    double start_ns; /* until the first call has been checked */
    double call_ns;  /* on each later call */
} Costs;

double schedule_cost_ns(Schedule schedule, Costs costs);

/* Drops warm-ups, then rounds, then processes, until `wanted` fits or is down to one timed call. */
Schedule schedule_fit(Schedule wanted, Costs costs, double budget_ns);

/* Returns how many calls, each on its own `size_bytes` of data, make a round long enough to time.
 */
int schedule_batch(double call_ns, double shortest_ns, size_t size_bytes);
