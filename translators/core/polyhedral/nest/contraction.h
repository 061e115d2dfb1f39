/*
 * contraction.h: statements that fold one counter away, as a matrix product does:
 *
 *     C(i, j) = f(C(i, j), a(i, k)..., b(k, j)...)
 *
 * They are told by which counters each access uses. So `f` may be any arithmetic, the operands may
 * be stored any way round, and the iterations may be any convex set, such as a triangle.
 */
#pragma once

#include "translators/core/polyhedral/nest/nest.h"

typedef enum { ROLE_ROW, ROLE_COLUMN, ROLE_DEPTH, N_ROLES } Role;

/* A value that is the same all along a row, or a column, of the result. */
typedef struct {
    Var *var; /* what stands for it in the update */
    const Expr *value;
} Operand;

/* The counters, each times -1, 0 or 1, and `rest` add up to 0 or more. */
typedef struct {
    int signs[N_ROLES];
    const Expr *rest;
} Limit;

struct Contraction {
    unsigned dims; /* a bit for each of the three counters */
    int dim[N_ROLES];
    Var *counters[N_ROLES];
    const Expr *target;
    Var *total; /* what stands for the target in the update */
    const Expr *update;
    GPtrArray *operands[2]; /* by ROLE_ROW and ROLE_COLUMN */
    GPtrArray *limits;
    bool is_arithmetic; /* in one type, for which there are vectors */
};

/* Whether the operands of a side lie in memory along the depth, rather than along that side. */
bool contraction_steps_along_depth(Module *module, const Contraction *contraction, Role side);

/* Each is an i64. `end` is one past the last. */
typedef struct {
    const Expr *first[N_ROLES];
    const Expr *end[N_ROLES];
} Bounds;

/* What follows is in limits.c. A point is an i64 for each role. */

/* Declares the part of `bounds` that limits on one counter leave. */
Bounds contraction_clip(Module *module, const Contraction *contraction, Bounds bounds,
                        Block *block);

/* Returns the first and the end of the values that `role` has within `bounds`, at a point. */
void contraction_range(Module *module, const Contraction *contraction, const Bounds *bounds,
                       Role role, const Expr *const *point, const Expr **first, const Expr **end);

/* Returns whether a point is within `bounds` and an iteration, for some value of `free`, if any. */
const Expr *contraction_has(Module *module, const Contraction *contraction, const Bounds *bounds,
                            Role free, const Expr *const *point);

/* Returns false only if no iteration is within `bounds`. */
const Expr *contraction_may_reach(Module *module, const Contraction *contraction,
                                  const Bounds *bounds);

/* Returns ends between which the depth lies for all rows and columns within `bounds`. */
void contraction_widest_depth(Module *module, const Contraction *contraction, const Bounds *bounds,
                              const Expr **first, const Expr **end);

/* Whether a limit ties `role` to another. */
bool contraction_ties(const Contraction *contraction, Role role);

/* Returns the target, or an operand's value, at a point. */
const Expr *contraction_at(Module *module, const Contraction *contraction, const Expr *expr,
                           const Expr *const *point);

/* Returns the update. `values` has a list for each side, of what each operand is. */
const Expr *contraction_update(Module *module, const Contraction *contraction, const Expr *total,
                               GPtrArray *const *values);

/* The block of the result that is kept in registers, and how much of the depth is done at once. */
typedef struct {
    int64_t size[N_ROLES];
    int64_t lanes;
} Microtile;

/* panels.c: the code for one tile on a CPU, whose edges are at most `sizes`. */
Microtile microtile_for(const Contraction *contraction, const Hardware *hardware);
Block *panels_make(Module *module, const Contraction *contraction, const Hardware *hardware,
                   Bounds bounds, const int64_t *sizes);

/* local_tiles.c: a kernel for all of it on a GPU. It sets the number of work-items. */
Block *local_tiles_make(Module *module, const Contraction *contraction, Bounds bounds,
                        const Expr **items);
