/* Looks for two iterations that meet at an element. */
#include "translators/core/dependence.h"

#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/loops.h"
#include "translators/core/model.h"
#include "translators/core/walk.h"

/* Returns `larger / smaller` if that is whole, and otherwise NULL. */
static const Expr *stride_ratio(const Affine *affine, const Stride *larger, const Stride *smaller)
{
    Stride ratio = { .coefficient = larger->coefficient / smaller->coefficient };
    int matched = 0;

    for (int i = 0; i < larger->n_factors; i++) {
        if (matched < smaller->n_factors && larger->factors[i] == smaller->factors[matched]) {
            matched++;
        } else {
            ratio.factors[ratio.n_factors++] = larger->factors[i];
        }
    }
    if (matched < smaller->n_factors || larger->coefficient % smaller->coefficient != 0 ||
        ratio.n_factors > 1) {
        return NULL;
    }
    const Expr *value = expr_i64(affine->module, ratio.coefficient);
    return ratio.n_factors == 0
               ? value
               : expr_binary(affine->module, OP_MUL, value,
                             expr_cast(affine->module, TYPE_I64,
                                       affine->parameters->pdata[ratio.factors[0]]));
}

/* Whether no coordinate spills into the one before it, so that an element has only one name. */
static bool stays_in_rows(Model *model, const ArrayModel *array, const Access *access)
{
    g_autoptr(isl_set) elements = isl_map_range(isl_map_copy(access->relation));
    bool stays = elements != NULL;

    for (int dim = 1;
         stays && !(access->is_subscripted && array->is_as_declared) && dim < array->rank; dim++) {
        const Expr *ratio =
            stride_ratio(&model->affine, &array->strides[dim - 1], &array->strides[dim]);
        g_autoptr(isl_pw_aff) at = isl_pw_aff_var_on_domain(
            isl_local_space_from_space(isl_set_get_space(elements)), isl_dim_set, (unsigned)dim);
        g_autoptr(isl_pw_aff) room =
            ratio != NULL
                ? isl_pw_aff_sub(affine_value(&model->affine, elements, ratio), isl_pw_aff_copy(at))
                : NULL;

        stays = affine_is_within(&model->affine, elements, at, 0, INT64_MAX) &&
                affine_is_within(&model->affine, elements, room, 1, INT64_MAX);
    }
    return stays;
}

static bool may_meet_across(const Stmt *loop, const Access *write, const Access *other)
{
    if (write->depth == 0 || other->depth == 0 || write->loops[0] != loop ||
        other->loops[0] != loop) {
        return write->depth == 0 || other->depth == 0; /* in its bounds; or else in a reduction */
    }
    g_autoptr(isl_map) meetings = access_meetings(write, other);
    g_autoptr(isl_map) within =
        isl_map_equate(isl_map_copy(meetings), isl_dim_in, 0, isl_dim_out, 0);

    return isl_map_is_subset(meetings, within) != isl_bool_true;
}

static bool conflicts(Model *model, const Stmt *loop, const ArrayModel *array)
{
    const GPtrArray *accesses = array->accesses;
    bool found = false;

    model_renew(model);
    for (guint i = 0; !found && i < accesses->len; i++) {
        found = !stays_in_rows(model, array, accesses->pdata[i]);
    }
    for (guint i = 0; !found && i < accesses->len; i++) {
        const Access *write = accesses->pdata[i];

        for (guint k = 0; !found && write->is_write && k < accesses->len; k++) {
            found = may_meet_across(loop, write, accesses->pdata[k]);
        }
    }
    return found;
}

bool loop_conflicts_on(Module *module, const Stmt *loop, const Var *array)
{
    if (!block_writes(loop->body, array)) {
        return false;
    }
    g_autoptr(Model) model = model_new(module, block_of(module, loop));

    return conflicts(model, loop, model_find(model, array));
}

static bool is_reduced(const Stmt *loop, const Var *array)
{
    for (guint i = 0; i < loop->reductions->len; i++) {
        if (((const Reduction *)loop->reductions->pdata[i])->array == array) {
            return true;
        }
    }
    return false;
}

/* Whether it has a number of iterations that is known at the start, and carries no scalar. */
static bool has_parallel_form(Module *module, const Stmt *loop, const GPtrArray *used)
{
    int64_t step = loop_constant_step(module, loop);
    bool fits = loop->declares &&
                (step > 0 ? loop->relation == OP_LT || loop->relation == OP_LE
                          : step < 0 && (loop->relation == OP_GT || loop->relation == OP_GE)) &&
                !block_leaves_by(loop->body, STMT_BREAK) &&
                !block_leaves_by(loop->body, STMT_RETURN) && expr_is_plain(loop->limit);

    for (guint i = 0; fits && i < used->len; i++) {
        const Var *var = used->pdata[i];

        fits = var->rank > 0 || !block_writes(loop->body, var);
    }
    return fits;
}

bool loop_is_independent(Module *module, const Stmt *loop)
{
    const Block *block = block_of(module, loop);
    g_autoptr(GPtrArray) used = block_free_vars(block);
    g_autoptr(Model) model =
        has_parallel_form(module, loop, used) ? model_new(module, block) : NULL;

    for (guint i = 0; model != NULL && i < model->arrays->len; i++) {
        const ArrayModel *array = model->arrays->pdata[i];

        if (block_writes(block, array->array) && !is_reduced(loop, array->array) &&
            conflicts(model, loop, array)) {
            return false;
        }
    }
    return model != NULL;
}
