/* work.h: estimates how much a block does, for the scheduler in devices/. */
#pragma once

#include "translators/core/ir/ir.h"

/* Each is a plain f64 expression that cannot trap, in the scalars that the block does not change.
 */
typedef struct {
    const Expr *operations;
    const Expr *slow_operations; /* divisions and math functions */
    const Expr *branches;
    const Expr *accessed_bytes; /* loaded and stored, whether or not a cache has them */
    const Expr *iterations;     /* of the widest loop that is marked parallel; 0 if none is */
    const Expr *launches;       /* how often an outermost such loop begins */
    const Expr *chained;  /* iterations that wait for the one before, to add to its real sum */
    double private_bytes; /* of the variables that it declares, which is a number */
} Work;

/*
 * A counter in an inner loop's bounds is taken at its midpoint, each side of a branch counts half,
 * and helpers are looked through. A loop whose trips cannot be known is taken to make a few.
 */
Work work_estimate(Module *module, const Block *block);
