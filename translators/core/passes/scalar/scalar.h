/* scalar.h: the passes that simplify values and branches. Each returns whether it changed anything.
 */
#pragma once

#include "translators/core/ir/ir.h"

bool pass_branches(Module *module);
bool pass_copies(Module *module);
bool pass_flatten(Module *module);
bool pass_inline(Module *module);
bool pass_narrow(Module *module);
bool pass_propagate(Module *module);
bool pass_substitute(Module *module);
bool pass_sweep(Module *module);

/* What two of them do, to a block. After that of block_sweep(), no scalar is needed. */
bool block_flatten(Module *module, Block *block);
bool block_sweep(Block *block);
