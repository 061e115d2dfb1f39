/*
 * linear.h: an integer expression as a sum of multiples of other expressions, its atoms. Unlike the
 * model it needs nothing to be affine: it only gathers terms, so that equal ones can cancel.
 *
 * It reorders signed arithmetic, so it is for counters and offsets, which stay far from the ends of
 * their types. A product of two sums is an atom, and is never multiplied out.
 */
#pragma once

#include "translators/core/ir/ir.h"

#define LINEAR_MAX_TERMS 24

typedef struct {
    int64_t coefficient;
    const Expr *atom;
} Term;

typedef struct {
    Type type;
    int64_t constant;
    int count;
    Term terms[LINEAR_MAX_TERMS];
} Linear;

/* `expr` has 32 bits or more. */
Linear linear_of(Module *module, const Expr *expr);
const Expr *linear_to_expr(Module *module, const Linear *linear);

/* Each goes there and back. */
const Expr *expr_gathered(Module *module, const Expr *expr);
const Expr *expr_difference(Module *module, const Expr *a, const Expr *b);

/* Whether it is a constant, or a choice among such. */
bool expr_is_among_constants(const Expr *expr);

int64_t common_divisor(int64_t a, int64_t b);

/* Returns the greatest number that plainly divides every value of `expr`; 0 if `expr` is 0. */
int64_t expr_common_factor(Module *module, const Expr *expr);

/*
 * Returns q, and sets `rest` to r, such that `expr` is q times `factor` plus r. It takes the atoms
 * that are `factor`, or a product with it, and looks into choices for them.
 */
const Expr *expr_factor_out(Module *module, const Expr *expr, const Expr *factor,
                            const Expr **rest);

/* Returns, as an i64, what `expr` gains when `var` gains 1; or NULL if that depends on `var`. */
const Expr *expr_slope(Module *module, const Expr *expr, const Var *var);

/* Returns `atom / divisor`, or NULL if it will not vouch for that to be whole. */
typedef const Expr *(*AtomDivider)(const Expr *atom, int64_t divisor, void *context);

/* Returns `expr / divisor` without dividing, or NULL unless that is whole. `divide` may be NULL. */
const Expr *expr_divided(Module *module, const Expr *expr, int64_t divisor, AtomDivider divide,
                         void *context);

/* Returns the first atom, in choices too, that `accept` returns true for; or NULL. */
const Expr *expr_find_atom(Module *module, const Expr *expr,
                           bool (*accept)(const Expr *atom, void *context), void *context);
