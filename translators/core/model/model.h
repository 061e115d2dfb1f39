/*
 * model.h: which elements a block of IR reads and writes, in which iterations. Footprints and
 * dependences are both read off it. Helpers are looked through, and arrays that the block itself
 * declares are left out. What is not affine is widened, never dropped.
 */
#pragma once

#include "translators/core/model/visits.h"

/* An element is at the sum of its coordinates, each times its stride. The largest comes first. */
typedef struct {
    const Var *array;
    int rank;
    Stride strides[AFFINE_MAX_TERMS];
    bool is_as_declared; /* those are the strides of the array's dimensions */
    GPtrArray *accesses; /* in the order in which one iteration makes them */
} ArrayModel;

typedef struct {
    Affine affine;
    GPtrArray *arrays;   /* of ArrayModel */
    GHashTable *domains; /* by Stmt: the isl_set of iterations in which it runs, if that is sure */
} Model;

/* The block's scalars are parameters if it never assigns them. The caller frees the result. */
Model *model_new(Module *module, const Block *block);
Model *model_new_with_effort(Module *module, const Block *block,
                             unsigned long effort); /* 1 is the usual */
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_map, isl_map_free)

/* Returns NULL if the block does not use `array`. */
const ArrayModel *model_find(const Model *model, const Var *array);

/* Whether each of its accesses has a relation. */
bool array_is_affine(const ArrayModel *array);

/* Gives isl a new allowance of operations. Once that is spent, all its functions fail. */
void model_renew(const Model *model);

/*
 * Returns the values of the parameters for which an element that is used may have two names, as it
 * has if a coordinate spills into the one before it. Returns NULL if there is no telling.
 */
__isl_give isl_set *array_ambiguities(Model *model, const ArrayModel *array);

/*
 * Returns likewise the values for which two elements that are used differ by a whole row in some
 * coordinate. Where either set is empty, every element has one name, wherever the rows begin.
 */
__isl_give isl_set *array_wide_rows(Model *model, const ArrayModel *array);

/* Returns the pairs of iterations, of `from` and of `to`, that have the same coordinates. */
__isl_give isl_map *access_meetings(const Access *from, const Access *to);
