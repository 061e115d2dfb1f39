/* goal.h: what the optimiser is asked for, and what it says of its result. */
#pragma once

#include "translators/core/passes/kernel/kernel.h"

/* Several times what the largest of our workloads takes in a phase, and spent in about a second. */
#define DEFAULT_ISL_OPERATIONS 1500000

/* What the optimiser may do. */
typedef enum {
    MAY_EXPAND,
    MAY_DISTRIBUTE,
    MAY_FUSE,
    MAY_INTERCHANGE,
    MAY_TILE,
    MAY_SKEW,
    MAY_PACK,
    MAY_VECTORISE,
    MAY_SHARE,
    MAY_REASSOCIATE, /* reals; integers always may be */
    N_LIBERTIES,
} Liberty;

typedef struct {
    Shape shape;
    bool is_device;   /* a parallel loop costs a launch */
    bool is_optional; /* or else the run time keeps it on the host, where that would not pay */
    int threads;
    int vector_bytes;
    int n_vectors;       /* in registers */
    int64_t cache_bytes; /* that a core has to itself */
} Hardware;

typedef struct {
    Hardware hardware;
    bool may[N_LIBERTIES];
    double tile_scale;
    unsigned long max_operations; /* of isl's, in each phase */
    GHashTable *values;  /* a constant Expr by Var; an integer without one is taken to be large */
    bool is_specialised; /* the code is for just those values; else they only guide it */
    GHashTable *labels;  /* if not NULL, the user's name for some Vars */
} Goal;

typedef struct {
    const Expr *guard; /* NULL, or a plain bool without which the new code is wrong */
    bool gains;        /* it does something that a C compiler does not */
    bool has_product;
    double shared;    /* the part of the work that is in parallel loops, from 0 to 1 */
    double launches;  /* how often a parallel loop is started */
    const char *note; /* NULL, or why isl could not do all that was asked of it */
} Optimised;
