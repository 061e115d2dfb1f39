/* fold.h: works expressions out, as far as the values of their scalars are known. */
#pragma once

#include "translators/core/ir/ir.h"

/* `values` has an Expr for some Vars, or is NULL. What would trap is left as it is. */
const Expr *expr_fold(Module *module, const Expr *expr, GHashTable *values);

/* Folds `expr` itself, and nothing in it. */
const Expr *expr_fold_node(Module *module, const Expr *expr);

/* Folds every expression in `block`, with `value` in the place of the scalar `var`. */
void block_fold(Module *module, Block *block, Var *var, const Expr *value);

/* Folds every expression in a function, and the extents of its parameters. */
void function_fold(Module *module, Function *function, GHashTable *values);

/* Returns the value of `expr`, or `otherwise` if it is NULL or does not fold to a constant. */
double expr_estimate(Module *module, const Expr *expr, GHashTable *values, double otherwise);
