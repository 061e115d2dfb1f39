/* jumps.h: takes jumps out of structured code. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Has each `break`, `continue` or `return`, as `kind` says, that would leave `block` come to its
 * end instead. No code is copied: where nesting cannot say it, a new variable steers.
 */
void block_remove_jumps(Module *module, Block *block, StmtKind kind);

/* Turns each switch into a chain of tests. Its cases must declare nothing, as some are copied. */
void block_expand_switches(Module *module, Block *block);
