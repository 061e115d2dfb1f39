/* host_code.h: some of the user's code, and the kernels that are made of it. */
#pragma once

#include "translators/core/access/access.h"
#include "translators/core/passes/kernel/kernel.h"

/* What the run time is told of a host function's parameter. */
typedef struct {
    const char *label; /* as the user wrote it */
    int family;
    guint storage;   /* the first parameter that is this same memory, as an array of any type */
    bool is_fetched; /* it returns to the host at once */
    bool is_on_heap; /* the run time's record of allocations is to give its size */
    bool is_atomic;  /* the source updates it atomically, or in a critical section */
} HostParam;

/* Some of the user's code as a host function, before any shaping. */
typedef struct {
    Module *module;
    const Function *function;
    const GPtrArray *footprints;
    const HostParam *params;
    const GPtrArray *accesses;    /* by parameter; NULL until offload_describe() */
    const GPtrArray *annotations; /* of Annotation; may be NULL */
    bool is_by_rectangle; /* its footprints are those of inputs.h, which its caller vouches for */
    bool runs_blocks;     /* one of its parallel iterations is many of those in `accesses` */
} HostCode;

/* As in a BePlace. */
typedef struct {
    Space space;
    const Expr *pitch;
    int64_t phase;
    bool is_on_trial;
} ArrayPlace;

/* Copies of some code after each shape's passes. */
typedef struct {
    Module *shaped[N_SHAPES]; /* one may be NULL */
    Module *placed[N_SHAPES]; /* for arrays that are at their places; NULL where those will do */
    const ArrayPlace *places; /* by parameter; NULL if all are global */
    const char *remark;       /* NULL, or why the placement that was asked for is not had */
} Kernels;

/* A parallel loop, made to run only some of its iterations. */
typedef struct {
    HostCode
        code; /* it owns that module, whose function has the loop's parameters, and then more */
    guint n_given; /* the loop's */
    Var *ends[2];  /* the iterations, as in a BeSlice */
    const Expr
        *bounds[2]; /* the next two parameters, in terms of those; NULL if it has no slices */
    const Expr *iterations; /* of the whole loop */
    const Var *verdict; /* NULL, or the last parameter: the line of an annotation that is false */
    Kernels kernels;
    Module *threads; /* NULL if it is only for a device */
    double balance;
    bool is_apart;
} Slice;

typedef struct {
    HostCode code;
    Kernels kernels;      /* for all of it at once; there are none if it always goes by slices */
    Slice *slice;         /* may be NULL */
    const char *place;    /* "file:line" */
    const char *obstacle; /* C for be_region()'s argument of that name */
    bool moves_whole;     /* each array goes up whole, and comes down whole if it is written */
    bool is_scheduled;    /* be_choose() may leave it to the host, which is then no fallback */
    bool has_one_thread;  /* if it does, the host will not share it among threads */
} Offload;
