/* Writes the tests and bounds that keep a contraction's code to its iterations. */
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/nest/contraction.h"
#include "translators/core/polyhedral/nest/instance.h"

static int count_roles(const Limit *limit)
{
    return ABS(limit->signs[ROLE_ROW]) + ABS(limit->signs[ROLE_COLUMN]) +
           ABS(limit->signs[ROLE_DEPTH]);
}

bool contraction_ties(const Contraction *contraction, Role role)
{
    for (guint i = 0; i < contraction->limits->len; i++) {
        const Limit *limit = contraction->limits->pdata[i];

        if (limit->signs[role] != 0 && count_roles(limit) > 1) {
            return true;
        }
    }
    return false;
}

/* Leaves out the term of `without`, which may be N_ROLES. */
static const Expr *limit_sum(Module *module, const Limit *limit, const Expr *const *point,
                             Role without)
{
    const Expr *sum = limit->rest;

    for (Role role = 0; role < N_ROLES; role++) {
        sum = role == without || limit->signs[role] == 0
                  ? sum
                  : expr_binary(module, limit->signs[role] > 0 ? OP_ADD : OP_SUB, sum, point[role]);
    }
    return sum;
}

static void narrow(Module *module, const Limit *limit, Role role, const Expr *const *point,
                   const Expr **first, const Expr **end)
{
    const Expr *sum = limit_sum(module, limit, point, role);
    bool is_lower = limit->signs[role] > 0;
    const Expr **bound = is_lower ? first : end;
    const Expr *value =
        expr_binary(module, is_lower ? OP_SUB : OP_ADD, expr_i64(module, !is_lower), sum);

    *bound = expr_binary(module, is_lower ? OP_MAX : OP_MIN, *bound, value);
}

Bounds contraction_clip(Module *module, const Contraction *contraction, Bounds bounds, Block *block)
{
    for (Role role = 0; role < N_ROLES; role++) {
        for (guint i = 0; i < contraction->limits->len; i++) {
            const Limit *limit = contraction->limits->pdata[i];

            if (limit->signs[role] != 0 && count_roles(limit) == 1) {
                narrow(module, limit, role, bounds.first, &bounds.first[role], &bounds.end[role]);
            }
        }
        bounds.first[role] = block_let(module, block, "first", bounds.first[role]);
        bounds.end[role] = block_let(module, block, "end", bounds.end[role]);
    }
    return bounds;
}

void contraction_range(Module *module, const Contraction *contraction, const Bounds *bounds,
                       Role role, const Expr *const *point, const Expr **first, const Expr **end)
{
    *first = bounds->first[role];
    *end = bounds->end[role];
    for (guint i = 0; i < contraction->limits->len; i++) {
        const Limit *limit = contraction->limits->pdata[i];

        if (limit->signs[role] != 0 && count_roles(limit) > 1) {
            narrow(module, limit, role, point, first, end);
        }
    }
}

static const Expr *and_that(Module *module, const Expr *so_far, Op relation, const Expr *a,
                            const Expr *b)
{
    return expr_fold(
        module, expr_binary(module, OP_AND, so_far, expr_binary(module, relation, a, b)), NULL);
}

/* A point is never before `bounds`. */
const Expr *contraction_has(Module *module, const Contraction *contraction, const Bounds *bounds,
                            Role free, const Expr *const *point)
{
    const Expr *holds = expr_integer(module, TYPE_BOOL, 1);
    const Expr *first = NULL;
    const Expr *end = NULL;

    for (Role role = 0; role < N_ROLES; role++) {
        holds =
            role != free ? and_that(module, holds, OP_LT, point[role], bounds->end[role]) : holds;
    }
    for (guint i = 0; i < contraction->limits->len; i++) {
        const Limit *limit = contraction->limits->pdata[i];

        if (count_roles(limit) > 1 && (free == N_ROLES || limit->signs[free] == 0)) {
            holds = and_that(module, holds, OP_GE, limit_sum(module, limit, point, N_ROLES),
                             expr_i64(module, 0));
        }
    }
    if (free == N_ROLES || !contraction_ties(contraction, free)) {
        return holds;
    }
    contraction_range(module, contraction, bounds, free, point, &first, &end);
    return and_that(module, holds, OP_LT, first, end);
}

/* Sets the corner of `bounds` that is furthest within a limit. */
static void best_corner(Module *module, const Limit *limit, const Bounds *bounds, const Expr **best)
{
    for (Role role = 0; role < N_ROLES; role++) {
        best[role] = limit->signs[role] > 0
                         ? expr_binary(module, OP_SUB, bounds->end[role], expr_i64(module, 1))
                         : bounds->first[role];
    }
}

void contraction_widest_depth(Module *module, const Contraction *contraction, const Bounds *bounds,
                              const Expr **first, const Expr **end)
{
    *first = bounds->first[ROLE_DEPTH];
    *end = bounds->end[ROLE_DEPTH];
    for (guint i = 0; i < contraction->limits->len; i++) {
        const Limit *limit = contraction->limits->pdata[i];
        const Expr *best[N_ROLES];

        best_corner(module, limit, bounds, best);
        if (limit->signs[ROLE_DEPTH] != 0 && count_roles(limit) > 1) {
            narrow(module, limit, ROLE_DEPTH, best, first, end);
        }
    }
}

const Expr *contraction_may_reach(Module *module, const Contraction *contraction,
                                  const Bounds *bounds)
{
    const Expr *holds = expr_integer(module, TYPE_BOOL, 1);

    for (Role role = 0; role < N_ROLES; role++) {
        holds = and_that(module, holds, OP_LT, bounds->first[role], bounds->end[role]);
    }
    for (guint i = 0; i < contraction->limits->len; i++) {
        const Limit *limit = contraction->limits->pdata[i];
        const Expr *best[N_ROLES];

        best_corner(module, limit, bounds, best);
        holds = count_roles(limit) > 1
                    ? and_that(module, holds, OP_GE, limit_sum(module, limit, best, N_ROLES),
                               expr_i64(module, 0))
                    : holds;
    }
    return holds;
}

const Expr *contraction_at(Module *module, const Contraction *contraction, const Expr *expr,
                           const Expr *const *point)
{
    return instance_of_expr(module, expr, &(Instance){ N_ROLES, contraction->counters, point });
}

const Expr *contraction_update(Module *module, const Contraction *contraction, const Expr *total,
                               GPtrArray *const *values)
{
    const Expr *update =
        expr_replace(module, contraction->update, expr_var(module, contraction->total), total);

    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        for (guint i = 0; i < values[side]->len; i++) {
            update = expr_replace(
                module, update,
                expr_var(module, ((const Operand *)contraction->operands[side]->pdata[i])->var),
                values[side]->pdata[i]);
        }
    }
    return update;
}
