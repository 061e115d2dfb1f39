/* offload.h: takes a host function to all the kernels that its options call for. */
#pragma once

#include "translators/core/access/distribution.h"
#include "translators/core/offload/host_code.h"
#include "translators/core/passes/driver.h"

/* Beside the shapes, the host's threads. */
#define SHAPE_THREADS N_SHAPES

typedef struct {
    Distribution distribution;
    bool shapes[N_SHAPES];
    int *optimiser_runs;                /* each run is taken from it; NULL keeps the user's loops */
    const Pass *first_passes[N_SHAPES]; /* the translator's own; each may be NULL */
    GString *trace;
} KernelGoal;

/* Sets the code's `accesses`, unless it has them. */
void offload_describe(HostCode *code);

/* Appends them as a table. */
void offload_append_accesses(GString *out, const char *indent, HostCode *code);

/* Appends how `shaped` would use a GPU. `sizes` has a constant Expr for some of the code's Vars. */
void offload_append_profile(GString *out, const char *indent, const HostCode *code, Module *shaped,
                            GHashTable *sizes);

/* Gives an Offload that has its code and place the rest. It fails only on a fault of our own. */
bool offload_shape(Offload *offload, const KernelGoal *goal, GError **error);

/* Likewise for a loop around other Offloads. It is left without kernels if those do as well. */
bool offload_shape_alternative(Offload *offload, const KernelGoal *goal, bool is_tiled,
                               GError **error);

/* The parts of offload_shape(). Either way, the caller ends with offload_clear() or
 * kernels_clear(). */
bool offload_slice(Offload *offload, const KernelGoal *goal, bool has_threads, GError **error);
bool kernels_shape(Kernels *kernels, HostCode *code, const KernelGoal *goal, GError **error);

void kernels_clear(Kernels *kernels);
void offload_clear(Offload *offload);

/* slice.c: returns the code's loop as a Slice, without kernels; or NULL if its IR is not valid. */
Slice *slice_new(const HostCode *code, GError **error);

/* Whether that has more than one iteration to give. */
bool slice_is_possible(const HostCode *code);

/* Accepts NULL. */
void slice_free(Slice *slice);
