/* sizes.h: puts what a goal knows of the scalars into isl's sets and maps. */
#pragma once

#include "translators/core/model/model.h"
#include "translators/core/polyhedral/nest/goal.h"

/* Returns the set of integer Vars that the loops and subscripts depend on. The caller frees it. */
GHashTable *sizes_find(Module *module, const Function *function);

/* Returns the value that the goal suggests for a plain expression. */
double sizes_guess(Module *module, const Goal *goal, const Expr *expr);

/* Each takes out the parameters whose values the code may rely on. */
__isl_give isl_set *sizes_fix_set(Module *module, const Goal *goal, __isl_take isl_set *set);
__isl_give isl_map *sizes_fix_map(Module *module, const Goal *goal, __isl_take isl_map *map);

/* Takes out all parameters, with guesses for their values. */
__isl_give isl_set *sizes_guess_set(Module *module, const Goal *goal, __isl_take isl_set *set);

/* Sets the ends of a dimension in a set without parameters. Returns false if it has none. */
bool sizes_range(__isl_keep isl_set *set, int dim, double *low, double *high);

/* Returns how many values lie between the ends of a dimension, and sets the first; or NULL. */
const Expr *sizes_extent(Module *module, const Goal *goal, __isl_keep isl_set *set, int dim,
                         const Expr **low);

/*
 * Puts the values in wherever the model would not make a stride of them, so that `i % k` and
 * `i += k` become affine while `a[i * pitch + j]` keeps its two coordinates.
 */
void sizes_put_in(Module *module, Block *block, GHashTable *values);
