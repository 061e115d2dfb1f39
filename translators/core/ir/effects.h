/* effects.h: which variables a piece of IR uses and writes. Helpers are looked through. */
#pragma once

#include "translators/core/ir/ir.h"

bool expr_uses(const Expr *expr, const Var *var);

/* Whether one of the statement's own expressions uses `var`. */
bool stmt_head_uses(const Stmt *stmt, const Var *var);

/* Whether the statement, or one in it, names `var` in any way. */
bool stmt_uses(const Stmt *stmt, const Var *var);

/* Whether the scalar may be read before `block` has assigned it. */
bool block_reads_first(const Block *block, const Var *var);

/* Whether the scalar has been assigned whenever `block` runs to its end. */
bool block_assigns_surely(const Block *block, const Var *var);

/* Whether it holds a `break`, `continue` or `return`, as `kind` says, that leaves it. */
bool block_leaves_by(const Block *block, StmtKind kind);
bool block_may_leave(const Block *block); /* by any of them */

/* Whether `var` is declared in `block`, or counts one of its loops. */
bool block_declares(const Block *block, const Var *var);

/* Whether a C compiler alone can evaluate it: it reads no array, and calls nothing but min and max.
 */
bool expr_is_plain(const Expr *expr);

/* `expr` may be NULL. */
bool expr_has_call(const Expr *expr);

/* Returns the scalar to which `stmt` does nothing but give a value, or NULL. */
Var *stmt_defines(const Stmt *stmt);

/* Whether it reads an array, calls a helper, or divides integers by what may be 0 or -1. */
bool expr_may_trap(const Expr *expr);

/* Whether it reads `element`, whichever way its choices go. */
bool expr_surely_reads(const Expr *expr, const Expr *element);

/* Whether `block` may assign the scalar `var`, or any element of the array. */
bool block_writes(const Block *block, const Var *var);

/* Whether it has an assignment to `var`, other than a declaration or the step of a loop. */
bool block_assigns(const Block *block, const Var *var);

/* Whether `call`, which may be any expression or NULL, is a call that may write the array. */
bool call_writes(const Expr *call, const Var *var);

/* Whether a call of `function` may change what its caller sees. */
bool function_has_effects(const Function *function);

/* Returns the variables that `block` uses but does not declare, in order of first use. */
GPtrArray *block_free_vars(const Block *block);

/* Whether any value in the module has this type. */
bool module_uses_type(const Module *module, Type type);

/* Whether it updates a 64-bit value atomically. */
bool module_has_wide_atomics(const Module *module);
