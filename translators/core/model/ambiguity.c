/* Finds where the coordinates of the model stop being the only name of an element. */
#include "translators/core/ir/build.h"
#include "translators/core/model/model.h"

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

/* Returns those of `elements` at which a coordinate is outside its row. */
static isl_set *spills(Affine *affine, const ArrayModel *array, isl_set *elements, int dim)
{
    const Expr *ratio = stride_ratio(affine, &array->strides[dim - 1], &array->strides[dim]);
    g_autoptr(isl_pw_aff) at = set_coordinate(elements, dim);
    isl_set *past = ratio != NULL ? isl_pw_aff_ge_set(isl_pw_aff_copy(at),
                                                      affine_value(affine, elements, ratio))
                                  : NULL;

    return isl_set_intersect(
        isl_set_union(past, isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(at)))),
        isl_set_copy(elements));
}

/* Returns `elements` where a factor of the least stride is 0, so that all are one. */
static isl_set *collapses(Affine *affine, const ArrayModel *array, isl_set *elements)
{
    const Stride *least = &array->strides[array->rank - 1];
    isl_set *zero = isl_set_empty(isl_set_get_space(elements));

    for (int i = 0; i < least->n_factors; i++) {
        zero = isl_set_union(
            zero, isl_pw_aff_zero_set(affine_value(affine, elements,
                                                   affine->parameters->pdata[least->factors[i]])));
    }
    return isl_set_intersect(zero, isl_set_copy(elements));
}

isl_set *array_ambiguities(Model *model, const ArrayModel *array)
{
    Affine *affine = &model->affine;
    isl_set *found = isl_set_empty(isl_space_params_alloc(affine->isl, 0));

    for (guint i = 0; found != NULL && i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];
        g_autoptr(isl_set) elements = isl_map_range(isl_map_copy(access->relation));

        if (elements == NULL) {
            return isl_set_free(found);
        }
        if ((access->is_subscripted && array->is_as_declared) || array->rank == 0) {
            continue;
        }
        for (int dim = 1; dim < array->rank; dim++) {
            found = isl_set_union(found, isl_set_params(spills(affine, array, elements, dim)));
        }
        found = isl_set_union(found, isl_set_params(collapses(affine, array, elements)));
    }
    return found;
}

/* Returns the differences between two of `elements` that reach from one row into the next. */
static isl_set *reaches_across(Affine *affine, const ArrayModel *array, isl_set *elements, int dim)
{
    const Expr *ratio = stride_ratio(affine, &array->strides[dim - 1], &array->strides[dim]);
    g_autoptr(isl_set) gaps = isl_map_deltas(
        isl_map_from_domain_and_range(isl_set_copy(elements), isl_set_copy(elements)));
    g_autoptr(isl_pw_aff) row = ratio != NULL ? affine_value(affine, gaps, ratio) : NULL;

    isl_set *wide =
        isl_set_intersect(isl_pw_aff_ge_set(set_coordinate(gaps, dim),
                                            isl_pw_aff_max(isl_pw_aff_copy(row),
                                                           isl_pw_aff_neg(isl_pw_aff_copy(row)))),
                          isl_set_copy(gaps));

    /* A single row may be of any length. */
    return dim > 1 ? wide
                   : isl_set_intersect_params(wide, isl_set_params(isl_set_lower_bound_si(
                                                        isl_set_copy(gaps), isl_dim_set, 0, 1)));
}

isl_set *array_wide_rows(Model *model, const ArrayModel *array)
{
    Affine *affine = &model->affine;
    g_autoptr(isl_set) elements =
        isl_set_empty(isl_space_set_alloc(affine->isl, 0, (unsigned)array->rank));

    for (guint i = 0; i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];

        elements = isl_set_union(elements, isl_map_range(isl_map_copy(access->relation)));
    }
    elements = isl_set_coalesce(elements);
    isl_set *found = elements != NULL && array->rank > 0
                         ? isl_set_params(collapses(affine, array, elements))
                         : NULL;

    for (int dim = 1; found != NULL && dim < array->rank; dim++) {
        found = isl_set_union(found, isl_set_params(reaches_across(affine, array, elements, dim)));
    }
    return found;
}
