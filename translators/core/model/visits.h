/* visits.h: follows a block's control flow, and lists its accesses with where they happen. */
#pragma once

#include "translators/core/model/affine.h"

#include <isl/map.h>

typedef struct {
    bool is_write;
    bool is_certain; /* it happens at every point of `relation`; else only at some */
    bool
        is_subscripted; /* it has a subscript for each dimension, which C keeps within its extent */
    int depth;
    const Stmt *loops[AFFINE_MAX_DEPTH];
    const Stmt *stmt;    /* of the block's own; for a helper's access, the one that calls it */
    const Expr *element; /* as it is written there */
    isl_map *relation;   /* from the counters of `loops` to coordinates; NULL if any element may be
                            meant */
} Access;

/* An access before the strides of its array are known. */
typedef struct {
    const Var *array;
    Access access;   /* without its relation */
    isl_set *domain; /* NULL if any element may be meant */
    Terms terms;
} Visit;

/*
 * Returns the Visits in the order of the code, and fills in the model's `domains`. If the code is
 * too large to follow, it returns NULL and leaves those empty.
 */
GArray *visits_list(Affine *affine, const Block *block, GHashTable *domains);

/* Sets the stride of each dimension. Returns false if an extent is not invariant. */
bool visits_declared_strides(Affine *affine, const Var *array, Stride *strides);
