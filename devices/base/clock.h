/* clock.h: the clock behind every timing. It is monotonic, and the same in every process. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double clock_since_ns(int64_t start_ns)
{
    return (double)(clock_ns() - start_ns);
}
