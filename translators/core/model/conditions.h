/*
 * conditions.h: for which values of its parameters some code behaves, for the host to test before
 * it starts. Each result is a plain bool. It is NULL if there is no telling, or if the condition
 * could hold only while the loops are too short to matter.
 */
#pragma once

#include "translators/core/model/model.h"

/* Whether nothing is stored to `array`, whatever the parameters hold. */
bool model_spares(Model *model, const Var *array);

/* Under which nothing is stored to `array`. The stores to `witness` show how long the loops are. */
const Expr *condition_to_spare(Model *model, const Var *array, const Var *witness);

/* Under which no element of `array` that one trip of `loop` writes is used by another. The
 * model may be of a copy of the loop. */
const Expr *condition_of_independence(Model *model, const Stmt *loop, const Var *array);

/* Likewise, if each element is taken to have only one name, whatever the strides are. */
const Expr *condition_of_independent_coordinates(Model *model, const Stmt *loop, const Var *array);
