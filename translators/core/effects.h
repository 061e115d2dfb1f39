/* effects.h: which variables a piece of IR uses and writes. Helpers are looked through. */
#pragma once

#include "translators/core/ir.h"

bool expr_uses(const Expr *expr, const Var *var);

/* Whether a C compiler alone can evaluate it: it reads no array, and calls nothing. */
bool expr_is_plain(const Expr *expr);

/* Whether `block` may assign the scalar `var`, or any element of the array. */
bool block_writes(const Block *block, const Var *var);

/* Whether a call of `function` may change what its caller sees. */
bool function_has_effects(const Function *function);

/* Returns the variables that `block` uses but does not declare, in order of first use. */
GPtrArray *block_free_vars(const Block *block);

/* Whether any value in the module has this type. */
bool module_uses_type(const Module *module, Type type);

/* Whether it updates a 64-bit value atomically. */
bool module_has_wide_atomics(const Module *module);
