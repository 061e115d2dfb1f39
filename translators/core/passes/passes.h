/* passes.h: the passes, and their driver. Each returns whether it changed anything. */
#pragma once

#include "translators/core/ir/ir.h"

/* pass_spill() moves a kernel's array into device memory if it is larger than this. */
#define MAX_PRIVATE_BYTES (8 << 10)

typedef struct {
    const char *name;
    bool (*run)(Module *module);
} Pass;

bool pass_narrow(Module *module);
bool pass_copies(Module *module);
bool pass_propagate(Module *module);
bool pass_branches(Module *module);
bool pass_count(Module *module);
bool pass_substitute(Module *module);
bool pass_sweep(Module *module);
bool pass_induction(Module *module);
bool pass_unroll(Module *module);
bool pass_inline(Module *module);
bool pass_strips(Module *module);
bool pass_windows(Module *module);
bool pass_jam(Module *module);
bool pass_chains(Module *module);
bool pass_fission(Module *module);
bool pass_widen(Module *module);
bool pass_flatten(Module *module);
bool pass_coalesce(Module *module);
bool pass_outline(Module *module);
bool pass_reductions(Module *module);
bool pass_group_reductions(Module *module);
bool pass_spill(Module *module);
bool pass_stretches(Module *module);
bool pass_paired_stretches(Module *module);
bool pass_interleave(Module *module);
bool pass_modes(Module *module);
bool pass_lanes(Module *module);
bool pass_borders(Module *module);
bool pass_scout(Module *module);
bool pass_logic(Module *module);
bool pass_hoist(Module *module);
bool pass_single(Module *module);
bool pass_promote(Module *module);

/* Runs `copies`, `propagate` and `branches` until they have no more to do. */
void passes_clean_up(Module *module);

/* What pass_sweep() does, to a block after which no scalar is needed. */
bool block_sweep(Block *block);

/* What two of the passes do, for code that is made into a kernel by hand. It needs flat accesses.
 */
bool block_flatten(Module *module, Block *block);
void outline_as_launch(Module *module, const Function *host, Block *code, const Expr *items,
                       Block *block);

/* The kinds of device that kernels are shaped for. */
typedef enum { SHAPE_CPU, SHAPE_GPU, N_SHAPES } Shape;

/* What takes host functions with parallel loops to what the OpenCL and host emitters need. */
extern const Pass *const passes_for_shape[N_SHAPES];

/* The same for what optimise() leaves: for a device, or for emit_threads(). */
extern const Pass *const passes_after_optimising[N_SHAPES];
extern const Pass passes_for_threads[];

/* For emit_threads() too, from loops that the optimiser has not had. */
extern const Pass passes_for_own_loops_on_threads[];

/*
 * Runs `passes`, up to the one without a name, and validates the IR before the first and after
 * each. If `trace` is not NULL, the IR is appended to it at the same points.
 */
bool passes_run(Module *module, const Pass *passes, GString *trace, GError **error);
