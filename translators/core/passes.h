/* passes.h: the passes, and their driver. Each returns whether it changed anything. */
#pragma once

#include "translators/core/ir.h"

typedef struct {
    const char *name;
    bool (*run)(Module *module);
} Pass;

bool pass_flatten(Module *module);
bool pass_outline(Module *module);
bool pass_reductions(Module *module);
bool pass_distribute(Module *module);
bool pass_borders(Module *module);
bool pass_hoist(Module *module);

/* What takes host functions with parallel loops to what the OpenCL and host emitters need. */
extern const Pass passes_for_opencl[];

/*
 * Runs `passes`, up to the one without a name, and validates the IR before the first and after
 * each. If `trace` is not NULL, the IR is appended to it at the same points.
 */
bool passes_run(Module *module, const Pass *passes, GString *trace, GError **error);
