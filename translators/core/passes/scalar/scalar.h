/* scalar.h: the passes that simplify values and branches. Each returns whether it changed anything.
 */
#pragma once

#include "translators/core/ir/ir.h"

bool pass_copy_propagate(Module *module);
bool pass_dce(Module *module);
bool pass_evaluate_symbolically(Module *module);
bool pass_flatten(Module *module);
bool pass_forward_substitute(Module *module);
bool pass_if_convert(Module *module);
bool pass_inline(Module *module);
bool pass_sink(Module *module);
bool pass_sroa(Module *module);
bool pass_widen_subscripts(Module *module);

/* What two of them do, to a block. After that of block_dce(), no scalar is needed. */
bool block_flatten(Module *module, Block *block);
bool block_dce(Block *block);
