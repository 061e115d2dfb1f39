/* Gathers a block's accesses by array, and gives those of each array the same coordinates. */
#include "translators/core/model/model.h"

#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/visits.h"

#include <isl/id.h>
#include <isl/options.h>

/* Each is several times what the largest of our workloads takes, and is spent in under a second. */
#define MAX_ISL_OPERATIONS 300000
#define MAX_NODES 200000

static void access_free(void *access)
{
    isl_map_free(((Access *)access)->relation);
    g_free(access);
}

static void array_model_free(void *array)
{
    g_ptr_array_unref(((ArrayModel *)array)->accesses);
    g_free(array);
}

static void set_free(void *set)
{
    isl_set_free(set);
}

static void id_free(void *id)
{
    isl_id_free(id);
}

const ArrayModel *model_find(const Model *model, const Var *array)
{
    for (guint i = 0; i < model->arrays->len; i++) {
        if (((const ArrayModel *)model->arrays->pdata[i])->array == array) {
            return model->arrays->pdata[i];
        }
    }
    return NULL;
}

static void add_array(Model *model, const Var *array)
{
    ArrayModel *added = g_new0(ArrayModel, 1);

    added->array = array;
    added->accesses = g_ptr_array_new_with_free_func(access_free);
    g_ptr_array_add(model->arrays, added);
}

static bool is_larger(const Stride *a, const Stride *b)
{
    return a->n_factors != b->n_factors ? a->n_factors > b->n_factors
                                        : a->coefficient > b->coefficient;
}

/* Returns the place of `stride` among the array's, or -1. */
static int find_stride(const ArrayModel *array, const Stride *stride)
{
    for (int dim = 0; dim < array->rank; dim++) {
        if (stride_equal(&array->strides[dim], stride)) {
            return dim;
        }
    }
    return -1;
}

static void add_strides(ArrayModel *array, const Terms *terms)
{
    for (int i = 0; i < terms->count && array->rank < AFFINE_MAX_TERMS; i++) {
        if (find_stride(array, &terms->strides[i]) < 0) {
            int at = array->rank++;

            for (; at > 0 && is_larger(&terms->strides[i], &array->strides[at - 1]); at--) {
                array->strides[at] = array->strides[at - 1];
            }
            array->strides[at] = terms->strides[i];
        }
    }
}

static isl_stat take_piece(isl_set *domain, isl_aff *piece, void *taken)
{
    isl_set_free(domain);
    *(isl_aff **)taken = piece;
    return isl_stat_ok;
}

/* Most coordinates have one piece, which holds wherever the access is made. It is much quicker to
 * restrict them all at once. */
static isl_map *coordinate_map(isl_pw_aff *part, isl_set *domain)
{
    isl_aff *piece = NULL;

    if (part == NULL) {
        piece = isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(domain)));
    } else if (isl_pw_aff_n_piece(part) == 1) {
        isl_pw_aff_foreach_piece(part, take_piece, (void *)&piece);
    }
    return piece != NULL ? isl_map_from_aff(piece) : isl_map_from_pw_aff(isl_pw_aff_copy(part));
}

static isl_map *relate(const ArrayModel *array, const Visit *visit)
{
    isl_pw_aff *parts[AFFINE_MAX_TERMS] = { NULL };

    for (int i = 0; i < visit->terms.count; i++) {
        int dim = find_stride(array, &visit->terms.strides[i]);

        if (dim < 0) {
            return NULL;
        }
        parts[dim] = visit->terms.parts[i];
    }
    isl_map *relation = isl_map_from_domain(isl_set_universe(isl_set_get_space(visit->domain)));

    for (int dim = 0; dim < array->rank; dim++) {
        relation = isl_map_flat_range_product(relation, coordinate_map(parts[dim], visit->domain));
    }
    relation = isl_map_intersect_domain(relation, isl_set_copy(visit->domain));
    /* The dimensions after the counters stand for subscripts that are not affine. */
    int n_loose = isl_set_dim(visit->domain, isl_dim_set) - visit->access.depth;
    return isl_map_project_out(relation, isl_dim_in, (unsigned)visit->access.depth,
                               (unsigned)MAX(n_loose, 0));
}

static bool has_declared_strides(Affine *affine, const ArrayModel *array)
{
    Stride declared[IR_MAX_RANK];
    bool is_same = array->rank == array->array->rank &&
                   visits_declared_strides(affine, array->array, declared);

    for (int dim = 0; is_same && dim < array->rank; dim++) {
        is_same = stride_equal(&declared[dim], &array->strides[dim]);
    }
    return is_same;
}

static void gather(Model *model, ArrayModel *array, const GArray *visits)
{
    model_renew(model);
    for (guint i = 0; i < visits->len; i++) {
        const Visit *visit = &g_array_index(visits, Visit, i);

        if (visit->array == array->array && visit->domain != NULL) {
            add_strides(array, &visit->terms);
        }
    }
    array->is_as_declared = has_declared_strides(&model->affine, array);
    for (guint i = 0; i < visits->len; i++) {
        const Visit *visit = &g_array_index(visits, Visit, i);

        if (visit->array == array->array) {
            Access *access = g_memdup2(&visit->access, sizeof *access);

            access->relation = visit->domain != NULL ? relate(array, visit) : NULL;
            access->is_certain &= access->relation != NULL;
            g_ptr_array_add(array->accesses, access);
        }
    }
}

static void assume_anything(ArrayModel *array, bool is_written)
{
    for (int writes = 0; writes <= is_written; writes++) {
        Access access = { .is_write = writes };

        g_ptr_array_add(array->accesses, g_memdup2(&access, sizeof access));
    }
}

static bool note_invariant(const Expr *expr, void *invariants)
{
    if (expr->kind == EXPR_VAR) {
        g_hash_table_add(invariants, expr->var);
    }
    return false;
}

/* The variables in an extent keep their values for as long as the array lives. */
static void list_variables(Model *model, const Block *block)
{
    g_autoptr(GPtrArray) used = block_free_vars(block);

    for (guint i = 0; i < used->len; i++) {
        const Var *var = used->pdata[i];

        if (var->rank > 0) {
            add_array(model, var);
        } else if (!block_writes(block, var)) {
            g_hash_table_add(model->affine.invariants, (Var *)var);
        }
        for (int dim = 0; dim < var->rank; dim++) {
            walk_expr(var->extents[dim], note_invariant, model->affine.invariants);
        }
    }
}

Model *model_new(Module *module, const Block *block)
{
    return model_new_with_effort(module, block, 1);
}

Model *model_new_with_effort(Module *module, const Block *block, unsigned long effort)
{
    Model *model = g_new0(Model, 1);

    model->arrays = g_ptr_array_new_with_free_func(array_model_free);
    model->domains = g_hash_table_new_full(NULL, NULL, NULL, set_free);
    model->affine = (Affine){ .module = module,
                              .isl = isl_ctx_alloc(),
                              .invariants = g_hash_table_new(NULL, NULL),
                              .parameters = g_ptr_array_new(),
                              .ids = g_ptr_array_new_with_free_func(id_free),
                              .budget = MAX_NODES };
    isl_options_set_on_error(model->affine.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(model->affine.isl, effort * MAX_ISL_OPERATIONS);
    list_variables(model, block);
    g_autoptr(GArray) visits = visits_list(&model->affine, block, model->domains);

    for (guint i = 0; i < model->arrays->len; i++) {
        ArrayModel *array = model->arrays->pdata[i];

        if (visits != NULL) {
            gather(model, array, visits);
        } else {
            assume_anything(array, block_writes(block, array->array));
        }
    }
    return model;
}

void model_free(Model *model)
{
    if (model == NULL) {
        return;
    }
    g_ptr_array_unref(model->arrays);
    g_hash_table_unref(model->domains);
    g_ptr_array_unref(model->affine.ids);
    g_ptr_array_unref(model->affine.parameters);
    g_hash_table_unref(model->affine.invariants);
    isl_ctx_free(model->affine.isl);
    g_free(model);
}

bool array_is_affine(const ArrayModel *array)
{
    bool is = true;

    for (guint i = 0; i < array->accesses->len; i++) {
        is &= ((const Access *)array->accesses->pdata[i])->relation != NULL;
    }
    return is;
}

void model_renew(const Model *model)
{
    isl_ctx_reset_operations(model->affine.isl);
    isl_ctx_reset_error(model->affine.isl);
}

isl_map *access_meetings(const Access *from, const Access *to)
{
    return isl_map_apply_range(isl_map_copy(from->relation),
                               isl_map_reverse(isl_map_copy(to->relation)));
}
