/*
 * checks.h: what may throw, as calls. Each returns its first argument unless it fails, so a check
 * stays within its expression, and is made just when .NET would make it.
 *
 *     $within(index, length)           fails unless 0 <= index < length
 *     $require(value, holds, fault)    fails unless `holds`
 */
#pragma once

#include "translators/core/ir/ir.h"

/* The exceptions, as the C# library numbers them. */
typedef enum {
    FAULT_NONE,
    FAULT_INDEX,
    FAULT_DIVISION,
    FAULT_OVERFLOW,
    FAULT_NULL,
    FAULT_ARITHMETIC,
    FAULT_ARGUMENT,
    FAULT_ANNOTATION,
    FAULT_THROW, /* any other; the host finds out which, by running the whole loop again */
} Fault;

/* `index` is an i32 or an i64. */
const Expr *check_within(Module *module, const Expr *index, const Expr *length);
const Expr *check_require(Module *module, const Expr *value, const Expr *holds, Fault fault);

static inline bool check_is_within(const Expr *call)
{
    return call->n_operands == 2;
}

static inline bool check_is_for_throw(const Expr *expr)
{
    return expr->kind == EXPR_CALL && !check_is_within(expr) &&
           expr->operands[2]->integer == FAULT_THROW;
}

/*
 * Turns the checks of `function` into branches, which set `fault[0]` and end the iteration of the
 * parallel loop that they are in. No loop may have one in its head. Returns how many there are.
 */
int checks_spell_out(Module *module, Function *function, Var *fault);
