/* Projects what must not happen onto the parameters. */
#include "translators/core/model/conditions.h"

#include "translators/core/ir/build.h"

/* A loop with more trips than this is long. */
#define LONG 16

static isl_set *no_parameters(const Model *model)
{
    return isl_set_empty(isl_space_params_alloc(model->affine.isl, 0));
}

/* Returns the values for which each loop around the array's first store is long, if it can be. */
static isl_set *long_runs(const ArrayModel *array)
{
    for (guint i = 0; i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];
        g_autoptr(isl_set) trips = isl_map_domain(isl_map_copy(access->relation));

        for (int dim = 0; access->is_write && trips != NULL && dim < access->depth; dim++) {
            g_autoptr(isl_set) late =
                isl_set_lower_bound_si(isl_set_copy(trips), isl_dim_set, (unsigned)dim, LONG);

            if (isl_set_is_empty(late) == isl_bool_false) {
                isl_set_free(trips);
                trips = g_steal_pointer(&late);
            }
        }
        if (access->is_write) {
            return isl_set_params(g_steal_pointer(&trips));
        }
    }
    return NULL;
}

static const Expr *condition_to_avoid(Model *model, __isl_take isl_set *taken,
                                      const ArrayModel *witness)
{
    Module *module = model->affine.module;
    g_autoptr(isl_set) bad = isl_set_coalesce(taken);

    if (!affine_may_hold(&model->affine, isl_set_copy(bad))) {
        return expr_integer(module, TYPE_BOOL, true);
    }
    g_autoptr(isl_set) good = isl_set_subtract(long_runs(witness), isl_set_copy(bad));

    if (good == NULL || !affine_may_hold(&model->affine, isl_set_copy(good))) {
        return NULL;
    }
    g_autoptr(isl_ast_build) build =
        isl_ast_build_from_context(isl_set_universe(isl_set_get_space(bad)));
    const Expr *happens =
        expr_from_isl(module, isl_ast_build_expr_from_set(build, isl_set_copy(bad)));

    return happens != NULL ? expr_not(module, expr_cast(module, TYPE_BOOL, happens)) : NULL;
}

static isl_set *values_that_store(Model *model, const Var *array)
{
    const GPtrArray *accesses = model_find(model, array)->accesses;

    model_renew(model);
    isl_set *values = no_parameters(model);

    for (guint i = 0; i < accesses->len; i++) {
        values = isl_set_union(
            values, isl_map_params(isl_map_copy(((const Access *)accesses->pdata[i])->relation)));
    }
    return values;
}

bool model_spares(Model *model, const Var *array)
{
    return !affine_may_hold(&model->affine, values_that_store(model, array));
}

const Expr *condition_to_spare(Model *model, const Var *array, const Var *witness)
{
    return condition_to_avoid(model, values_that_store(model, array), model_find(model, witness));
}

static int depth_of(const Access *access, const Stmt *loop)
{
    int depth = access->depth - 1;

    while (depth >= 0 && access->loops[depth]->var != loop->var) {
        depth--;
    }
    return depth;
}

/* Returns the values for which they meet in two trips of `loop`, and one of the loops around it. */
static isl_set *meetings_across(const Access *write, const Access *other, int depth)
{
    g_autoptr(isl_map) meetings = access_meetings(write, other);

    for (int dim = 0; dim < depth; dim++) {
        meetings = isl_map_equate(meetings, isl_dim_in, dim, isl_dim_out, dim);
    }
    return isl_map_params(
        isl_map_subtract(isl_map_copy(meetings), isl_map_equate(isl_map_copy(meetings), isl_dim_in,
                                                                depth, isl_dim_out, depth)));
}

static const Expr *condition_apart(Model *model, const Stmt *loop, const ArrayModel *own,
                                   __isl_take isl_set *bad)
{
    const GPtrArray *accesses = own->accesses;

    for (guint i = 0; bad != NULL && i < accesses->len; i++) {
        const Access *write = accesses->pdata[i];
        int depth = write->is_write ? depth_of(write, loop) : -1;

        for (guint k = 0; depth >= 0 && k < accesses->len; k++) {
            const Access *other = accesses->pdata[k];

            model_renew(model);
            if (depth_of(other, loop) >= 0 && (!other->is_write || k >= i)) {
                bad = isl_set_coalesce(isl_set_union(bad, meetings_across(write, other, depth)));
            }
        }
    }
    return bad != NULL ? condition_to_avoid(model, bad, own) : NULL;
}

const Expr *condition_of_independence(Model *model, const Stmt *loop, const Var *array)
{
    const ArrayModel *own = model_find(model, array);

    model_renew(model);
    return condition_apart(model, loop, own, array_wide_rows(model, own));
}

const Expr *condition_of_independent_coordinates(Model *model, const Stmt *loop, const Var *array)
{
    model_renew(model);
    return condition_apart(model, loop, model_find(model, array), no_parameters(model));
}
