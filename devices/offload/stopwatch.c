/* Times a loop for the scheduler. */
#include "devices/offload/stopwatch.h"

#include "devices/base/clock.h"

static _Thread_local int64_t start_ns;
static _Thread_local bool times_kernels;

void stopwatch_start(bool is_for_kernels)
{
    times_kernels = is_for_kernels;
    start_ns = clock_ns();
}

double stopwatch_stop(void)
{
    times_kernels = false;
    return clock_since_ns(start_ns);
}

void stopwatch_after_kernels(BeCall *call)
{
    if (times_kernels && call->error == NULL) {
        call_wait(call, &call->error);
    }
}

void stopwatch_before_kernels(BeCall *call)
{
    if (times_kernels) {
        stopwatch_after_kernels(call);
        start_ns = clock_ns();
    }
}
