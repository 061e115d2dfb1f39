/* updates.h: recognises reductions that the source does not declare. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Whether `block` uses the scalar or array `var` only to fold values into it, in ways that one
 * reduction operator can reorder. If so, it sets `op`.
 */
bool block_only_updates(const Block *block, const Var *var, Op *op);

/* The same for one element, which `stmt` stores to. It may read others of that array as well. */
bool stmt_only_updates(Module *module, const Stmt *stmt, const Expr *element, Op *op);

/* Whether `block`, or a helper, updates `array` atomically. */
bool block_has_atomic(const Block *block, const Var *array);

/* Returns a copy in which each atomic update of `array` is plain, unless its result is used. */
Block *block_without_atomics(Module *module, const Block *block, const Var *array);

/* Turns an assignment to an element into an atomic one. */
void stmt_make_atomic(Module *module, Stmt *store);

/*
 * Does so to each store to `array`. Returns false, and changes nothing, if a branch tests the
 * array, or its elements are too small.
 */
bool block_make_atomic(Module *module, Block *block, const Var *array);

/* Returns the value that a reduction's operator leaves any other as it is with. */
const Expr *reduction_identity(Module *module, Op op, Type type);
const Expr *reduction_combine(Module *module, Op op, const Expr *total, const Expr *part);
