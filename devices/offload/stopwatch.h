/* stopwatch.h: times a loop for this thread: all of it, or a region's kernels alone. */
#pragma once

#include "devices/offload/call.h"

/* With `is_for_kernels`, the transfers before a region's kernels do not count. */
void stopwatch_start(bool is_for_kernels);

/* Returns the nanoseconds since then. */
double stopwatch_stop(void);

/* If it is for kernels, each waits for the device. */
void stopwatch_before_kernels(BeCall *call);
void stopwatch_after_kernels(BeCall *call);
