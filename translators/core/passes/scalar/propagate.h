/* propagate.h: runs code on expressions in place of numbers. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Puts the values of scalars in the place of their uses, as far as those can be written as plain
 * expressions, and drops the branches that this decides. `values` has an Expr for some Vars as the
 * block starts, and is left with those at its end. Returns whether the block changed.
 */
bool symbolic_run(Module *module, const Function *function, Block *block, GHashTable *values);
