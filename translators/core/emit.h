/* emit.h: the emitters. Each result is text that the caller frees with g_free(). */
#pragma once

#include "translators/core/footprint.h"
#include "translators/core/passes.h"

/* Returns OpenCL C 1.2 for the kernels of a shaped module. Each is called PREFIX_NAME there. */
char *emit_opencl(Module *module, const char *prefix);

/*
 * Returns C, with OpenMP, for a module that has been through passes_for_threads. Each function is
 * static, and called be_NAME_ there.
 */
char *emit_threads(Module *module, int threads);

/* Returns only the functions, which are C++ as well unless they have vectors. */
char *emit_thread_functions(Module *module, int threads);

/* What the run time is told of a host function's parameter. */
typedef struct {
    const char *label; /* as the user wrote it */
    int family;
    guint storage;   /* the first parameter that is this same memory, as an array of any type */
    bool is_fetched; /* it returns to the host at once */
} HostParam;

/* Some of the user's code as a host function, before any shaping. */
typedef struct {
    Module *module;
    const Function *function;
    const GPtrArray *footprints;
    const HostParam *params;
} HostCode;

typedef struct {
    HostCode code;
    Module *shaped[N_SHAPES]; /* copies after each shape's passes; one may be NULL */
    const char *place;        /* "file:line" */
    const char *obstacle;     /* C for be_region()'s argument of that name */
    bool moves_whole;         /* each array goes up whole, and comes down whole if it is written */
    bool is_scheduled;        /* be_choose() may leave it to the host, which is then no fallback */
    bool has_one_thread;      /* if it does, the host will not share it among threads */
} Offload;

/*
 * Returns C that needs <breakeven.h>. It holds the kernels and, for each Offload,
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
