/* kernel.h: the passes that make kernels of parallel loops. Each returns whether it changed
 * anything. */
#pragma once

#include "translators/core/ir/ir.h"

bool pass_coalesce(Module *module);
bool pass_group_reductions(Module *module);
bool pass_map_blocked(Module *module);
bool pass_map_blocked_pairs(Module *module);
bool pass_map_cyclic(Module *module);
bool pass_outline(Module *module);
bool pass_reductions(Module *module);
bool pass_single(Module *module);
bool pass_spill(Module *module);

/* The kinds of device that kernels are shaped for. */
typedef enum { SHAPE_CPU, SHAPE_GPU, N_SHAPES } Shape;

/* pass_spill() moves a kernel's array into device memory if it is larger than this. */
#define MAX_PRIVATE_BYTES (8 << 10)

/* What pass_outline() does, for code that is made into a kernel by hand. It needs flat accesses. */
void outline_as_launch(Module *module, const Function *host, Block *code, const Expr *items,
                       Block *block);
