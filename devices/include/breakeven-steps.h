/*
 * breakeven-steps.h: parallel loops that can be run a slice at a time. That lets the host's threads
 * and several devices share one, and a device work on more than its memory holds.
 *
 * BREAKEVEN_DEVICE may name several devices, as in "0+1". Without it, a loop is shared with all
 * that belong to the default device's platform.
 */
#ifndef BREAKEVEN_STEPS_H
#define BREAKEVEN_STEPS_H

#include <breakeven.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the place of a fixed share. */
#define BE_ADAPTIVE (-1.0)
#define BE_FITTED (-2.0)
#define BE_ON_FIRST_DEVICE (2.0) /* the host does only what that cannot */

/* The iterations from `first` up to `end`, counted from 0, in one turn of a loop. */
typedef struct {
    const void *context; /* as it was given to be_step() */
    long long first;
    long long end;
} BeSlice;

/* A parallel loop, in static storage. Its functions may be called from several threads at once. */
typedef struct {
    BeRegion region;
    const char *key; /* differs if the code does */
    size_t n_arrays;
    void (*describe)(BeSlice slice, BeArray *arrays);
    void (*launch)(BeSlice slice, BeCall *call, const BeArray *arrays);
    void (*run_on_host)(BeSlice slice); /* NULL if the device is to do it all */
    double balance;                     /* the devices' share, from 0 to 1, or one of the above */
    int is_apart;                       /* the caller has seen that no arrays overlap */
    void *state;                        /* the library's; starts as NULL */
} BeStep;

/*
 * Runs all `iterations` of a loop, which take about so many `operations`. `call`, `obstacle` and a
 * result of 0 are as for be_region(). A step that can run on the host, and is apart, is always
 * done.
 */
int be_step(BeCall *call, BeStep *step, const char *obstacle, const void *context,
            long long iterations, double operations);

/* Among those operations, a division or a math function counts as this many. */
#define BE_SLOW_OPERATION 10

/* Says that the loop reduces `count` elements of an array, from `first` on. */
static __inline__ void be_reduces(BeArray *array, BeOperator op, BeType type, long long first,
                                  long long count)
{
    const BeReduction reduction = { op, type, first, count };

    array->reduction = reduction;
}

/* How many threads `run_on_host` is to use. */
int be_host_workers(void);

/* Says that the annotation at `line` of the step's file is false, and ends the process. */
void be_refute(const BeStep *step, int line) __attribute__((__noreturn__));

#ifdef __cplusplus
}
#endif

#endif
