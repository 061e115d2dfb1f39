/* Calls the real matmul, and then waits for PERCENT of the time that it took. */
#include <time.h>

#undef matmul
#ifndef PERCENT
#define PERCENT 0
#endif

/* Weak, because the other workloads are built with this file too. */
__attribute__((weak)) void matmul_itself(int rows, int columns, int depth, const double *a,
                                         const double *b, double *c);

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void matmul(int rows, int columns, int depth, const double *a, const double *b, double *c)
{
    double start_ns = now_ns();

    matmul_itself(rows, columns, depth, a, b, c);
    double end_ns = start_ns + (now_ns() - start_ns) * (1 + PERCENT / 100.0);
    while (now_ns() < end_ns) {
    }
}
