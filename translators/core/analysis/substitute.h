/* substitute.h: turns a few statements that only work out a value back into an expression. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Returns what `value` is after `block`, in terms of what was there before. It returns NULL unless
 * the block has only branches, and assignments to scalars that it declares.
 */
const Expr *block_evaluate(Module *module, const Block *block, const Expr *value);
