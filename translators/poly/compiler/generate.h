/* generate.h: what the just-in-time compiler asks, on a miss, of the library that has the
 * optimiser. */
#pragma once

#include "translators/poly/breakeven-poly.h"

#include <stdbool.h>

#define COMPILER_LIBRARY "lib/libbreakeven-poly-compiler.so"

/* The generated C has this function, which returns 1 if it did the work, and -1 if its guard
 * failed. */
#define ENTRY_NAME "be_entry"
typedef int (*Entry)(BeCall *call, const BeArray *arrays, const void *const *scalars);

/* The schedules that tuning tries. The first is the one that is used without. */
#define N_CANDIDATES 6

typedef struct {
    const BeNest *nest;
    const long long *sizes;
    bool is_parametric;     /* for other sizes too */
    const BeDevice *device; /* NULL for the host */
    int threads;
    int candidate;
    bool is_in_steps;   /* each of which be_step() runs; `device` is then NULL */
    unsigned liberties; /* BE_MAY_CONTRACT and BE_MAY_REASSOCIATE */
} Request;

/* The caller frees each text with g_free(). */
typedef struct {
    char *source; /* NULL if the nest is to run as it was written */
    char *note;   /* why that, or what else the user should know; or NULL */
    char *trace;  /* NULL unless it was asked for */
    double shared;
    double launches;
} Generated;

typedef Generated (*Generator)(const Request *request);

Generated be_nest_generate(const Request *request);
