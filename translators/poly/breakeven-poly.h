/*
 * breakeven-poly.h: the just-in-time compiler that code translated by `poly` links.
 *
 * It reads BREAKEVEN_CC, the C compiler to run; BREAKEVEN_WAIT; and what <breakeven.h> reads.
 */
#ifndef BREAKEVEN_POLY_H
#define BREAKEVEN_POLY_H

#include <breakeven.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Under target=auto, fewer operations than this are done sooner than a version could be found. */
#define BE_NEST_LEAST_OPERATIONS 2e4

enum { BE_NEST_AUTO, BE_NEST_CPU, BE_NEST_OPENCL, BE_NEST_SPLIT };

/* A parameter of the function in a nest's IR. */
typedef struct {
    const char *label;
    int is_size;   /* an integer that the loops or subscripts depend on */
    unsigned slot; /* among the arrays, or among the scalars */
    int family;
    int is_fetched;
} BeNestParam;

/* Some loops of the user's, in static storage. */
typedef struct {
    const char *place; /* "file:line" */
    const char *ir;
    const char *options; /* "name=value", with spaces between */
    int target;
    int tunes;
    const BeNestParam *params;
    size_t n_params;
    size_t n_arrays;
    size_t n_sizes;
    int has_slow_original;       /* so it is compiled even if the optimiser gains nothing */
    void *state;                 /* the library's; starts as NULL */
    unsigned (*liberties)(void); /* as be_liberties(), which reassociate=auto follows; or NULL */
    const char *const *compiled; /* texts from be_nest_compile(), and then NULL; or NULL */
} BeNest;

/*
 * Makes the host's version for these sizes and this machine now. Returns it as text, which the
 * caller frees with free(); or NULL if it cannot, and the nest's first call will then say why.
 */
char *be_nest_compile(const BeNest *nest, const long long *sizes);

/*
 * Runs the nest, in a version for these sizes. A result of 0 means that the caller has to run it as
 * it was written; unless that is the scheduler's choice, or the version is yet to come, the library
 * has said why, once. `call` is as for be_region(), and is NULL unless the target is a device.
 */
int be_nest_run(BeCall *call, BeNest *nest, const BeWork *work, const BeArray *arrays,
                const long long *sizes, const void *const *scalars);

/* Waits for the versions of all nests that have run as written so far, and has later ones wait too.
 * Returns whether there were any. */
int breakeven_warm_up(void);

#ifdef __cplusplus
}
#endif

#endif
