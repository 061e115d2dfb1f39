/* Works back from a pipeline's results, through the distances of its dependences. */
#include "translators/core/polyhedral/stages.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/model/footprint.h"
#include "translators/core/model/model.h"

#include <isl/ilp.h>

/* Of rows, slopes and subscripts, so that no sum of their products overflows. */
#define LARGEST ((int64_t)1 << 30)

typedef struct {
    Module *module;
    Model *model;
    Pipeline *pipeline;
    GHashTable *shrunk; /* the Vars of the intermediates */
} Finder;

Interval interval_join(Interval a, Interval b)
{
    return a.low > a.high   ? b
           : b.low > b.high ? a
                            : (Interval){ MIN(a.low, b.low), MAX(a.high, b.high) };
}

static bool take_number(isl_val *value, int64_t *number)
{
    bool is_whole = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, LARGEST) < 0 &&
                    isl_val_cmp_si(value, -LARGEST) > 0;

    *number = is_whole ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return is_whole;
}

/* Finds between what `out - slope * in` lies, for the first of each; it frees the map. */
static bool find_range(isl_map *map, int64_t slope, Interval *range)
{
    int n_in = isl_map_dim(map, isl_dim_in);
    g_autoptr(isl_set) pairs = isl_set_project_out_all_params(isl_set_flatten(isl_map_wrap(map)));
    isl_aff *gap = isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(pairs)));

    gap = isl_aff_set_coefficient_si(isl_aff_set_coefficient_si(gap, isl_dim_in, n_in, 1),
                                     isl_dim_in, 0, (int)-slope);
    *range = NO_INTERVAL;
    bool ok = isl_set_is_empty(pairs) == isl_bool_true ||
              (take_number(isl_set_min_val(pairs, gap), &range->low) &&
               take_number(isl_set_max_val(pairs, gap), &range->high));

    isl_aff_free(gap);
    return ok;
}

static bool add_stage(Module *module, Stmt *loop, GPtrArray *stages)
{
    const Expr *trips = loop_counts_up(module, loop) ? loop_trip_count(module, loop) : NULL;
    Stage *stage = module_allocate(module, sizeof *stage);

    if (trips == NULL || loop->value->kind != EXPR_CONSTANT || loop->limit->kind != EXPR_CONSTANT ||
        (loop->relation != OP_LT && loop->relation != OP_LE) || loop->value->integer < 0 ||
        loop->limit->integer <= loop->value->integer || loop->limit->integer >= LARGEST ||
        !loop_is_independent(module, loop)) {
        return false;
    }
    *stage = (Stage){ loop,
                      { loop->value->integer, loop->limit->integer - (loop->relation == OP_LT) },
                      NO_INTERVAL };
    g_ptr_array_add(stages, stage);
    return true;
}

static guint stage_of(const Finder *finder, const Access *access)
{
    guint index = 0;

    while (((const Stage *)finder->pipeline->stages->pdata[index])->loop != access->loops[0]) {
        index++;
    }
    return index;
}

static Stage *stage_at(const Finder *finder, guint index)
{
    return finder->pipeline->stages->pdata[index];
}

static bool is_not_an_element(const Expr *expr, void *array)
{
    return expr->var == array &&
           (expr->kind != EXPR_ELEMENT || expr->n_operands != ((const Var *)array)->rank);
}

/* Whether its coordinates are its subscripts, and tell its elements apart. */
static bool is_exact(const Finder *finder, const ArrayModel *array)
{
    g_autoptr(isl_set) ambiguities = array_ambiguities(finder->model, array);
    bool is = array->rank == array->array->rank &&
              (array->is_as_declared || (array->rank == 1 && array->strides[0].coefficient == 1 &&
                                         array->strides[0].n_factors == 0)) &&
              isl_set_is_empty(ambiguities) == isl_bool_true;

    for (guint i = 0; is && i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];

        is = access->relation != NULL && access->depth > 0;
    }
    return is;
}

/* Widens the margins of the stages that write what one access reads. */
static bool ask_of_producers(const Finder *finder, const ArrayModel *array, const Access *read)
{
    Interval own = stage_at(finder, stage_of(finder, read))->margins;
    bool ok = true;

    for (guint i = 0; ok && own.low <= own.high && i < array->accesses->len; i++) {
        const Access *write = array->accesses->pdata[i];
        Stage *producer = stage_at(finder, stage_of(finder, write));
        Interval gap = NO_INTERVAL;

        if (write->is_write && stage_of(finder, write) < stage_of(finder, read)) {
            model_renew(finder->model);
            ok = find_range(access_meetings(read, write), 1, &gap);
        }
        if (ok && gap.low <= gap.high) {
            producer->margins = interval_join(producer->margins,
                                              (Interval){ own.low + gap.low, own.high + gap.high });
        }
    }
    return ok;
}

/* All later stages have their margins already. */
static bool find_margins(const Finder *finder, guint index)
{
    const GPtrArray *arrays = finder->model->arrays;
    Stage *stage = stage_at(finder, index);
    bool ok = true;

    for (guint i = 0; i < arrays->len; i++) {
        const Var *array = ((const ArrayModel *)arrays->pdata[i])->array;

        /* A result is written once, by the tile that has its row. */
        if (!g_hash_table_contains(finder->shrunk, array) &&
            block_writes(stage->loop->body, array)) {
            stage->margins = interval_join(stage->margins, (Interval){ 0, 0 });
            ok &= stage->margins.low == 0 && stage->margins.high == 0;
        }
    }
    for (guint i = 0; ok && i < arrays->len; i++) {
        const ArrayModel *array = arrays->pdata[i];

        for (guint k = 0;
             ok && g_hash_table_contains(finder->shrunk, array->array) && k < array->accesses->len;
             k++) {
            const Access *read = array->accesses->pdata[k];

            ok = read->is_write || stage_of(finder, read) != index ||
                 ask_of_producers(finder, array, read);
        }
    }
    return ok && stage->margins.low <= stage->margins.high;
}

/* Whether no tile uses an element of a result that another writes. */
static bool stays_within_tiles(const Finder *finder, const ArrayModel *array)
{
    bool ok = true;

    for (guint i = 0; ok && i < array->accesses->len * array->accesses->len; i++) {
        const Access *write = array->accesses->pdata[i / array->accesses->len];
        const Access *other = array->accesses->pdata[i % array->accesses->len];
        Interval margins = stage_at(finder, stage_of(finder, other))->margins;
        Interval gap = NO_INTERVAL;

        if (write->is_write && write->loops[0] != other->loops[0]) {
            model_renew(finder->model);
            ok = find_range(access_meetings(write, other), 1, &gap) &&
                 (gap.low > gap.high ||
                  (gap.low == 0 && gap.high == 0 && margins.low == 0 && margins.high == 0));
        }
    }
    return ok;
}

static bool find_slope(const Finder *finder, const Access *access, int64_t *slope)
{
    int64_t first = stage_at(finder, stage_of(finder, access))->rows.low;
    Interval rows[2];

    for (int i = 0; i < 2; i++) {
        if (!find_range(
                isl_map_fix_si(isl_map_copy(access->relation), isl_dim_in, 0, (int)first + i), 0,
                &rows[i])) {
            return false;
        }
    }
    *slope = rows[1].low - rows[0].low;
    return rows[0].low <= rows[0].high && rows[1].low <= rows[1].high && *slope > 0 &&
           *slope < LARGEST;
}

static bool add_intermediate(const Finder *finder, const ArrayModel *array)
{
    Intermediate *own = module_allocate(finder->module, sizeof *own);
    bool ok = false;

    *own = (Intermediate){ (Var *)array->array, 0, NO_INTERVAL };
    model_renew(finder->model);
    for (guint i = 0; !ok && i < array->accesses->len; i++) {
        ok = find_slope(finder, array->accesses->pdata[i], &own->slope);
    }
    for (guint i = 0; ok && i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];
        Interval rows = stage_at(finder, stage_of(finder, access))->margins;
        Interval gap = NO_INTERVAL;

        model_renew(finder->model);
        ok = ABS(rows.low) < LARGEST && ABS(rows.high) < LARGEST &&
             find_range(isl_map_copy(access->relation), own->slope, &gap);
        if (ok && gap.low <= gap.high) {
            own->margins =
                interval_join(own->margins, (Interval){ own->slope * rows.low + gap.low,
                                                        own->slope * rows.high + gap.high });
        }
    }
    g_ptr_array_add(finder->pipeline->intermediates, own);
    return ok;
}

static bool sort_arrays(const Finder *finder, const Block *body)
{
    const GPtrArray *footprints = footprints_find(finder->module, body);
    bool ok = true;

    for (guint i = 0; ok && i < finder->model->arrays->len; i++) {
        const ArrayModel *array = finder->model->arrays->pdata[i];
        const Footprint *footprint = footprint_of(footprints, array->array);

        model_renew(finder->model);
        ok = !block_writes(body, array->array) || is_exact(finder, array);
        if (array->array->is_scratch && footprint != NULL && !footprint_reads(footprint) &&
            !walk_exprs(body, is_not_an_element, (Var *)array->array)) {
            g_hash_table_add(finder->shrunk, (Var *)array->array);
        }
    }
    return ok && g_hash_table_size(finder->shrunk) > 0;
}

bool stages_find(Module *module, const Function *function, Pipeline *pipeline)
{
    const Block *body = function->body;
    bool ok = body->len > 1;

    *pipeline = (Pipeline){ module_list(module), module_list(module) };
    for (guint i = 0; ok && i < body->len; i++) {
        ok = add_stage(module, body->pdata[i], pipeline->stages);
    }
    if (!ok) {
        return false;
    }
    g_autoptr(Model) model = model_new(module, body);
    g_autoptr(GHashTable) shrunk = g_hash_table_new(NULL, NULL);
    const Finder finder = { module, model, pipeline, shrunk };

    ok = sort_arrays(&finder, body);
    for (guint i = body->len; ok && i-- > 0;) {
        ok = find_margins(&finder, i);
    }
    for (guint i = 0; ok && i < model->arrays->len; i++) {
        const ArrayModel *array = model->arrays->pdata[i];

        ok = g_hash_table_contains(shrunk, array->array)
                 ? add_intermediate(&finder, array)
                 : !block_writes(body, array->array) || stays_within_tiles(&finder, array);
    }
    return ok;
}
