/* emit.h: the emitters. Each result is text that the caller frees with g_free(). */
#pragma once

#include "devices/include/breakeven.h"
#include "translators/core/access/access.h"
#include "translators/core/passes/passes.h"

/* Returns OpenCL C 1.2 for the kernels of a shaped module. Each is called PREFIX_NAME there. */
char *emit_opencl(Module *module, const char *prefix);

/* Returns the name that it gives a kernel. The caller frees it. */
char *emit_kernel_name(const char *prefix, const Function *kernel);

/*
 * Returns C, with OpenMP, for a module that has been through passes_for_threads. It needs
 * <breakeven.h>, and is C++ as well unless it has vectors. Each function is static, and called
 * PREFIX_NAME there. `threads` is C for how many there are.
 */
char *emit_threads(Module *module, const char *prefix, const char *threads);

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
    bool runs_stretches;  /* one of its parallel iterations is many of those in `accesses` */
} HostCode;

BeOperator host_operator(Op op);

/* Returns how the code updates the parameter at `index`, which is atomic. */
BeUpdate host_find_update(const HostCode *code, guint index);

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

/*
 * Returns C that needs <breakeven-steps.h>. It holds the kernels and, for each Offload,
 *
 *     static int NAME(BeCall *, PARAMETERS...);
 *
 * which returns whether the device did the work. One that is scheduled has NAME_kernel too, for
 * be_chosen_done().
 */
char *emit_offloads(const GPtrArray *offloads);

/*
 * Returns a C function like those, but void and called `name`, that hands the footprints of `code`
 * to the run time's `callee`. It takes the parameters for which `is_taken` is set: the caller
 * chooses the arrays, and this adds the scalars that they need.
 */
char *emit_notice(const HostCode *code, const char *name, const char *callee, bool *is_taken);

/*
 * Returns a plain expression as C. `names` has the text of each Var. With `is_for_people` it has
 * no casts, and may call min() and max().
 */
char *emit_expr(Module *module, const Expr *expr, GHashTable *names, bool is_for_people);
