/* passes.h: the driver that runs tables of passes, and the tables that translators share. */
#pragma once

#include "translators/core/passes/kernel/kernel.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/passes/scalar/scalar.h"

typedef struct {
    const char *name;
    bool (*run)(Module *module);
} Pass;

/* Runs copy propagation, forward substitution and if-conversion until they have no more to do. */
void passes_clean_up(Module *module);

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
