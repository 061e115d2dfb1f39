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
    bool is_on_heap; /* the file's record of its allocations is to give its size */
    bool is_sought;  /* the process's may */
    bool is_atomic;  /* the source updates it atomically, or in a critical section */
} HostParam;

/* What the pointers in a table point to, as a BeRows has it. Its Vars are parameters. */
typedef struct {
    const char *label;
    const Var *table;
    int parent;             /* the Rows that are the table, or else -1 */
    int64_t stride_bytes;   /* of the table's items */
    int64_t pointer_bytes;  /* into one */
    int64_t item_bytes;     /* of a row's */
    int64_t unit_bytes;     /* of `starts` */
    const Expr *entries[2]; /* the table's items that are used; NULL if any may be */
    const Expr *columns[2]; /* likewise, the bytes of a row */
    bool is_used;           /* by kernels */
    bool is_written;
    const Var *data;
    const Var *size_bytes;
    const Var *starts;
    const Var *n_starts;
    const Var *origin; /* NULL, or with `pitch` what takes the place of `starts` */
    const Var *pitch;
} Rows;

/* The iterations that a static schedule gives to the thread that runs the code. */
typedef struct {
    const Var *state;       /* the parameter for its BeChunk */
    const Expr *iterations; /* of the whole loop */
    Var *ends[2];           /* as in that */
    const Var *between[2];  /* the parameters that the loop now runs between */
    const Expr *bounds[2];  /* their values */
} Chunk;

/* Some of the user's code as a host function, before any shaping. */
typedef struct {
    Module *module;
    const Function *function;
    const GPtrArray *footprints;
    const HostParam *params;
    const GPtrArray *accesses;    /* by parameter; NULL until offload_describe() */
    const GPtrArray *annotations; /* of Annotation; may be NULL */
    const GPtrArray *rows;        /* of Rows, each after its parent; may be NULL */
    const Chunk *chunk;           /* may be NULL */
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

/* Of a loop around other Offloads, which the run time takes in their place if that pays. */
typedef struct {
    bool is_offered;
    bool is_tiled; /* else one work-item runs all of it */
    bool has_product;
    const Expr *guard; /* NULL, or what has to hold; it belongs to the kernels' module */
} Alternative;

typedef struct {
    HostCode code;
    Alternative alternative;
    Kernels kernels;      /* for all of it at once; there are none if it always goes by slices */
    Slice *slice;         /* may be NULL */
    const char *place;    /* "file:line" */
    const char *scout;    /* NULL, or a function like its own that only sets `failed` */
    const Var *failed;    /* a parameter: whether an iteration would reach an error path */
    const char *obstacle; /* C for be_region()'s argument of that name */
    bool moves_whole;     /* each array goes up whole, and comes down whole if it is written */
    bool is_scheduled;    /* be_choose() may leave it to the host, which is then no fallback */
    bool has_one_thread;  /* if it does, the host will not share it among threads */
} Offload;
