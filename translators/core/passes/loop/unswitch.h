/* unswitch.h: the step that all unswitching takes, whether the copies become branches or programs.
 */
#pragma once

#include "translators/core/ir/ir.h"

/* Whether it compares an integer with a constant, for equality either way. */
bool expr_is_case(const Expr *test);

/* Specialises code for one outcome of a test that nothing in it changes. */
void block_assume(Module *module, Block *block, const Expr *test, bool holds);
