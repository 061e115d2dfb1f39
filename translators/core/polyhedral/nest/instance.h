/* instance.h: a statement's code for given values of its counters. */
#pragma once

#include "translators/core/ir/ir.h"

typedef struct {
    int count;
    Var *const *counters;
    const Expr *const
        *values; /* i64, and within the counter's own type; NULL leaves one as it is */
} Instance;

const Expr *instance_of_expr(Module *module, const Expr *expr, const Instance *instance);

/* Returns a copy. */
Block *instance_of_block(Module *module, const Block *block, const Instance *instance);
