/*
 * bounds.h: the ends of an integer as expressions in the parameters, by the arithmetic of
 * intervals. It is not exact, as the model is; but it is quick, its results are short, and it takes
 * clamps, remainders and numbers that are made from data in its stride.
 */
#pragma once

#include "translators/core/ir/ir.h"

/* What is known at some place in a nest. The module owns it, and NULL knows nothing. */
typedef struct Knowledge Knowledge;

typedef struct {
    Module *module;
    const Block *nest; /* what it declares varies, and so does any element; the rest is fixed */
    bool has_met_data;
} Bounder;

/* Both are i64 and inclusive, or both NULL. */
typedef struct {
    const Expr *low;
    const Expr *high;
} Ends64;

bool bounder_is_fixed(const Bounder *bounder, const Expr *expr);

/* Each returns what is known inside: where `test` holds, or in the body of a counted loop. */
const Knowledge *knowing_test(Bounder *bounder, const Knowledge *known, const Expr *test);
const Knowledge *knowing_loop(Bounder *bounder, const Knowledge *known, const Stmt *loop);

/* Returns a fixed bool without which that place is not reached. */
const Expr *knowledge_when(Bounder *bounder, const Knowledge *known);

/* Returns `expr` as an i64 whose sums and products do not wrap, as a subscript's do not. */
const Expr *bounder_widen(Bounder *bounder, const Expr *expr);

/* `expr` has been widened. */
Ends64 bounds_of(Bounder *bounder, const Knowledge *known, const Expr *expr);
