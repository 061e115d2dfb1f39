/* Reads footprints off the model: sets of elements first, then boxes that a host can evaluate. */
#include "translators/core/model/footprint.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/model/model.h"

/* More than this, and one box around them all is as useful. */
#define MAX_BOXES 12

typedef enum { SELECT_READS, SELECT_WRITES, SELECT_SURE_WRITES, SELECT_SURE_USES } Selection;

typedef struct {
    Module *module;
    Model *model;
    const ArrayModel *array;
    Footprint *footprint;
    GArray *corners; /* the Ends of the boxes that have been made since it was emptied */
} Finder;

/*
 * Returns the pairs of iterations in which `write` comes before `read` and is seen by it. Other
 * iterations of a parallel loop are not.
 */
static isl_map *earlier_meetings(Module *module, const Access *write, const Access *read,
                                 bool stands_before)
{
    isl_map *level = access_meetings(write, read);
    isl_map *earlier = isl_map_empty(isl_map_get_space(level));

    for (int dim = 0; dim < MIN(write->depth, read->depth) && write->loops[dim] == read->loops[dim];
         dim++) {
        int64_t step =
            write->loops[dim]->is_parallel ? 0 : loop_constant_step(module, write->loops[dim]);

        if (step != 0) {
            earlier =
                isl_map_union(earlier, (step > 0 ? isl_map_order_lt : isl_map_order_gt)(
                                           isl_map_copy(level), isl_dim_in, dim, isl_dim_out, dim));
        }
        level = isl_map_equate(level, isl_dim_in, dim, isl_dim_out, dim);
    }
    if (stands_before) {
        return isl_map_union(earlier, level);
    }
    isl_map_free(level);
    return earlier;
}

/* Whether all that the access at `index` reads has been written by the block itself. */
static bool is_covered(const Finder *finder, guint index)
{
    const GPtrArray *accesses = finder->array->accesses;
    const Access *read = accesses->pdata[index];
    g_autoptr(isl_set) open = isl_map_domain(isl_map_copy(read->relation));

    if (isl_map_is_single_valued(read->relation) != isl_bool_true) {
        return false;
    }
    for (guint i = 0; i < accesses->len && isl_set_plain_is_empty(open) == isl_bool_false; i++) {
        const Access *write = accesses->pdata[i];

        if (write->is_write && write->is_certain) {
            open = isl_set_subtract(
                open, isl_map_range(earlier_meetings(finder->module, write, read, i < index)));
        }
    }
    return isl_set_is_empty(open) == isl_bool_true;
}

static bool is_selected(const Finder *finder, guint index, Selection selection)
{
    const Access *access = finder->array->accesses->pdata[index];

    switch (selection) {
    case SELECT_READS:
        return !access->is_write &&
               !(finder->footprint->sure_writes->len > 0 && is_covered(finder, index));
    case SELECT_WRITES:
        return access->is_write;
    case SELECT_SURE_WRITES:
        return access->is_write && access->is_certain;
    default:
        return access->is_certain;
    }
}

/* Returns NULL if any element may be among them. */
static isl_set *elements(const Finder *finder, Selection selection)
{
    const GPtrArray *accesses = finder->array->accesses;
    isl_set *set = isl_set_empty(
        isl_space_set_alloc(finder->model->affine.isl, 0, (unsigned)finder->array->rank));

    for (guint i = 0; set != NULL && i < accesses->len; i++) {
        if (is_selected(finder, i, selection)) {
            set = isl_set_union(
                set, isl_map_range(isl_map_copy(((const Access *)accesses->pdata[i])->relation)));
        }
    }
    return isl_set_coalesce(set);
}

/* Returns a function of the parameters as one on the space of `set`. */
static isl_pw_aff *over(isl_set *set, isl_pw_aff *value)
{
    return isl_pw_aff_insert_domain(isl_pw_aff_copy(value), isl_set_get_space(set));
}

/* The ends of a set's coordinates, as functions of the parameters. */
typedef struct {
    int rank;
    isl_pw_aff *low[IR_MAX_RANK];
    isl_pw_aff *high[IR_MAX_RANK];
} Ends;

static void ends_clear(Ends *ends)
{
    for (int dim = 0; dim < ends->rank; dim++) {
        isl_pw_aff_free(ends->low[dim]);
        isl_pw_aff_free(ends->high[dim]);
    }
}

static Ends ends_of(isl_set *set, int rank)
{
    Ends ends = { .rank = rank };

    for (int dim = 0; dim < rank; dim++) {
        ends.low[dim] = isl_set_dim_min(isl_set_copy(set), dim);
        ends.high[dim] = isl_set_dim_max(isl_set_copy(set), dim);
    }
    return ends;
}

/* Whether `set` holds every point from `low` to `high`. */
static bool holds_all(isl_set *set, int rank, isl_pw_aff *const *low, isl_pw_aff *const *high)
{
    g_autoptr(isl_set) box = isl_set_universe(isl_set_get_space(set));

    for (int dim = 0; dim < rank; dim++) {
        box = isl_set_intersect(box,
                                isl_pw_aff_ge_set(set_coordinate(set, dim), over(set, low[dim])));
        box = isl_set_intersect(box,
                                isl_pw_aff_le_set(set_coordinate(set, dim), over(set, high[dim])));
    }
    return isl_set_is_subset(box, set) == isl_bool_true;
}

/* Whether no stride is negative where `set` has elements. */
static bool ascends(const Finder *finder, isl_set *set)
{
    Affine *affine = &finder->model->affine;
    bool holds = true;

    for (int dim = 0; holds && !finder->array->is_as_declared && dim < finder->array->rank; dim++) {
        const Stride *stride = &finder->array->strides[dim];

        for (int i = 0; holds && i < stride->n_factors; i++) {
            g_autoptr(isl_pw_aff) factor =
                affine_value(affine, set, affine->parameters->pdata[stride->factors[i]]);

            holds = affine_is_within(affine, set, factor, 0, INT64_MAX);
        }
    }
    return holds;
}

static void set_offsets(const Finder *finder, Box *box, bool is_ascending)
{
    Module *module = finder->module;

    box->first = expr_i64(module, 0);
    box->end = expr_i64(module, 0);
    for (int dim = 0; dim < finder->array->rank; dim++) {
        const Expr *stride = finder->footprint->strides[dim];
        const Expr *low = expr_binary(module, OP_MUL, box->low[dim], stride);
        const Expr *high = expr_binary(module, OP_MUL, box->high[dim], stride);
        bool is_ordered = is_ascending || stride->kind == EXPR_CONSTANT;

        box->first = expr_binary(module, OP_ADD, box->first,
                                 is_ordered ? low : expr_binary(module, OP_MIN, low, high));
        box->end = expr_binary(module, OP_ADD, box->end,
                               is_ordered ? high : expr_binary(module, OP_MAX, low, high));
    }
    box->end = expr_binary(module, OP_ADD, box->end, expr_i64(module, 1));
}

/* A row that is used exists as a whole. Otherwise the very ends of the box have to be used. */
static bool has_real_ends(const Finder *finder, isl_set *set, const Ends *ends, bool is_ascending)
{
    if (finder->array->is_as_declared || ends->rank == 1) {
        return true;
    }
    return is_ascending ? holds_all(set, ends->rank, ends->low, ends->low) &&
                              holds_all(set, ends->rank, ends->high, ends->high)
                        : holds_all(set, ends->rank, ends->low, ends->high);
}

/* Returns NULL if the set has no bounds. */
static Box *box_around(const Finder *finder, isl_set *set)
{
    Module *module = finder->module;
    g_autoptr(isl_set) when = isl_set_coalesce(isl_set_params(isl_set_copy(set)));
    g_autoptr(isl_ast_build) anywhere =
        isl_ast_build_from_context(isl_set_universe(isl_set_get_space(when)));
    g_autoptr(isl_ast_build) there = isl_ast_build_from_context(isl_set_copy(when));
    Ends ends = ends_of(set, finder->array->rank);
    Box *box = module_allocate(module, sizeof *box);
    bool ok = isl_set_is_bounded(set) == isl_bool_true && anywhere != NULL && there != NULL;

    g_array_append_val(finder->corners, ends);
    for (int dim = 0; ok && dim < ends.rank; dim++) {
        box->low[dim] = expr_from_isl(
            module, isl_ast_build_expr_from_pw_aff(there, isl_pw_aff_copy(ends.low[dim])));
        box->high[dim] = expr_from_isl(
            module, isl_ast_build_expr_from_pw_aff(there, isl_pw_aff_copy(ends.high[dim])));
        ok = box->low[dim] != NULL && box->high[dim] != NULL;
    }
    box->when =
        ok ? expr_from_isl(module, isl_ast_build_expr_from_set(anywhere, isl_set_copy(when)))
           : NULL;
    if (box->when == NULL) {
        return NULL;
    }
    bool is_ascending = ascends(finder, set);

    box->when = expr_cast(module, TYPE_BOOL, box->when);
    set_offsets(finder, box, is_ascending);
    finder->footprint->is_in_bounds &= has_real_ends(finder, set, &ends, is_ascending);
    return box;
}

/* Returns a box for each convex piece of `set`, or NULL if one has none. */
static GPtrArray *boxes_of(const Finder *finder, isl_set *set)
{
    g_autoptr(isl_basic_set_list) pieces = set != NULL ? isl_set_get_basic_set_list(set) : NULL;
    int count = isl_basic_set_list_size(pieces);
    GPtrArray *boxes = count >= 0 ? module_list(finder->module) : NULL;

    g_array_set_size(finder->corners, 0);
    for (int i = 0; boxes != NULL && i < (count > MAX_BOXES ? 1 : count); i++) {
        g_autoptr(isl_set) piece =
            count > MAX_BOXES ? isl_set_copy(set)
                              : isl_set_from_basic_set(isl_basic_set_list_get_at(pieces, i));

        if (isl_set_is_empty(piece) != isl_bool_true) {
            Box *box = box_around(finder, piece);

            g_ptr_array_add(boxes, box);
            boxes = box != NULL ? boxes : NULL;
        }
    }
    return boxes;
}

static void free_set(void *set)
{
    isl_set_free(set);
}

static bool has_real_corners(const Finder *finder, isl_set *set)
{
    Ends ends = ends_of(set, finder->array->rank);
    bool has = has_real_ends(finder, set, &ends, true);

    ends_clear(&ends);
    return has;
}

static bool join_piece(const Finder *finder, isl_set **piece, isl_set *set)
{
    g_autoptr(isl_set) joined =
        isl_set_coalesce(isl_set_union(isl_set_copy(*piece), isl_set_copy(set)));

    if (isl_set_n_basic_set(joined) != 1 || !has_real_corners(finder, joined)) {
        return false;
    }
    isl_set_free(*piece);
    *piece = g_steal_pointer(&joined);
    return true;
}

/*
 * Two arms of a star-shaped stencil make one convex piece, whose box has a corner that nothing
 * reads, and that may not exist. This joins reads only where no such corner arises, or returns
 * NULL.
 */
static GPtrArray *boxes_with_real_corners(const Finder *finder)
{
    const GPtrArray *accesses = finder->array->accesses;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(free_set);
    GPtrArray *boxes = module_list(finder->module);

    for (guint i = 0; i < accesses->len && pieces->len <= MAX_BOXES; i++) {
        g_autoptr(isl_set) set =
            isl_map_range(isl_map_copy(((const Access *)accesses->pdata[i])->relation));
        bool is_placed = !is_selected(finder, i, SELECT_READS);

        for (guint k = 0; !is_placed && k < pieces->len; k++) {
            is_placed = join_piece(finder, (isl_set **)&pieces->pdata[k], set);
        }
        if (!is_placed) {
            g_ptr_array_add(pieces, g_steal_pointer(&set));
        }
    }
    g_array_set_size(finder->corners, 0);
    for (guint i = 0; boxes != NULL && i < pieces->len; i++) {
        Box *box = pieces->len <= MAX_BOXES ? box_around(finder, pieces->pdata[i]) : NULL;

        g_ptr_array_add(boxes, box);
        boxes = box != NULL && finder->footprint->is_in_bounds ? boxes : NULL;
    }
    return boxes;
}

/* Without an extent to cut them to, boxes should end where the array is known to exist. */
static GPtrArray *boxes_of_reads(const Finder *finder, isl_set *read, isl_set *used)
{
    Footprint *footprint = finder->footprint;
    bool was_in_bounds = footprint->is_in_bounds;
    GPtrArray *boxes = boxes_of(finder, read);

    if (boxes == NULL || !was_in_bounds || footprint->is_in_bounds ||
        footprint->array->extents[0] != NULL || isl_set_is_subset(read, used) != isl_bool_true) {
        return boxes;
    }
    footprint->is_in_bounds = true;
    model_renew(finder->model);
    boxes = boxes_with_real_corners(finder);
    model_renew(finder->model);
    return boxes != NULL ? boxes : boxes_of(finder, read);
}

/* A full box has no gaps from the coordinate `outermost` in, if each of those takes up where the
 * ones after it end. */
static const Expr *is_contiguous(const Finder *finder, const Box *box, int outermost)
{
    Module *module = finder->module;
    const Expr *one = expr_i64(module, 1);
    const Expr *covered = one;
    const Expr *holds = expr_integer(module, TYPE_BOOL, true);

    for (int dim = finder->array->rank; dim-- > 0;) {
        const Expr *stride = finder->footprint->strides[dim];
        const Expr *count = expr_binary(
            module, OP_ADD, expr_binary(module, OP_SUB, box->high[dim], box->low[dim]), one);

        if (!expr_equal(stride, covered)) {
            holds = expr_binary(module, OP_AND, holds,
                                expr_binary(module, OP_OR, expr_binary(module, OP_EQ, count, one),
                                            expr_binary(module, dim >= outermost ? OP_EQ : OP_GE,
                                                        stride, covered)));
        }
        covered = expr_binary(module, OP_MUL, covered, count);
    }
    return holds;
}

/* Returns NULL, or when `set` holds all rows of `boxes`, which are the last that were made. */
static const Expr *holds_rows(const Finder *finder, isl_set *set, const GPtrArray *boxes)
{
    Module *module = finder->module;
    const Expr *holds = boxes != NULL ? expr_integer(module, TYPE_BOOL, true) : NULL;

    model_renew(finder->model);
    for (guint i = 0; holds != NULL && i < boxes->len; i++) {
        const Ends *ends = &g_array_index(finder->corners, Ends, i);
        const Box *box = boxes->pdata[i];
        const Expr *is_dense = is_contiguous(finder, box, ends->rank > 1);

        if (!holds_all(set, ends->rank, ends->low, ends->high)) {
            return NULL;
        }
        holds =
            expr_is_integer(is_dense, true)
                ? holds
                : expr_binary(module, OP_AND, holds,
                              expr_binary(module, OP_OR, expr_not(module, box->when), is_dense));
    }
    return holds;
}

/* Returns NULL unless the coordinates are the array's subscripts, and it has all its extents. */
static isl_set *whole_array(const Finder *finder)
{
    const Var *array = finder->array->array;
    isl_set *whole = finder->array->is_as_declared && array->extents[0] != NULL
                         ? isl_set_universe(isl_space_set_alloc(finder->model->affine.isl, 0,
                                                                (unsigned)array->rank))
                         : NULL;

    for (int dim = 0; whole != NULL && dim < array->rank; dim++) {
        isl_set *below =
            isl_pw_aff_lt_set(set_coordinate(whole, dim),
                              affine_value(&finder->model->affine, whole, array->extents[dim]));

        whole =
            isl_set_lower_bound_si(isl_set_intersect(whole, below), isl_dim_set, (unsigned)dim, 0);
    }
    return whole;
}

static void list_writes(const Finder *finder, isl_set *written, isl_set *whole)
{
    Footprint *footprint = finder->footprint;
    g_autoptr(isl_set) sure = elements(finder, SELECT_SURE_WRITES);
    bool is_sure = isl_set_is_subset(written, sure) == isl_bool_true;

    footprint->writes = boxes_of(finder, written);
    GPtrArray *sure_boxes = is_sure ? footprint->writes : boxes_of(finder, sure);

    footprint->sure_writes = sure_boxes != NULL ? sure_boxes : module_list(finder->module);
    if (footprint->sure_writes->len == 0) {
        return;
    }
    footprint->is_overwritten = isl_set_is_subset(whole, sure) == isl_bool_true;
    footprint->fills_boxes = is_sure ? holds_rows(finder, sure, footprint->writes) : NULL;
    if (footprint->fills_boxes != NULL && footprint->writes->len == 1) {
        const Box *box = footprint->writes->pdata[0];

        footprint->is_filled =
            expr_binary(finder->module, OP_AND, box->when, is_contiguous(finder, box, 0));
    }
}

static const Expr *are_below(Module *module, const Expr *holds, const GPtrArray *boxes,
                             int64_t limit)
{
    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];

        holds =
            expr_binary(module, OP_AND, holds,
                        expr_binary(module, OP_OR, expr_not(module, box->when),
                                    expr_binary(module, OP_LE, box->end, expr_i64(module, limit))));
    }
    return holds;
}

/* An unsigned stride may stand for a negative one, and a sum with it may wrap round. */
static const Expr *does_not_wrap(const Finder *finder)
{
    Module *module = finder->module;
    const Affine *affine = &finder->model->affine;
    const Expr *holds = expr_integer(module, TYPE_BOOL, true);
    bool has_factors = false;

    for (int dim = 0; !finder->array->is_as_declared && dim < finder->array->rank; dim++) {
        const Stride *stride = &finder->array->strides[dim];

        for (int i = 0; i < stride->n_factors; i++) {
            const Expr *factor = affine->parameters->pdata[stride->factors[i]];
            const Stride alone = { 1, 1, { stride->factors[i] } };

            has_factors = true;
            holds = factor->type != TYPE_U64
                        ? holds
                        : expr_binary(module, OP_AND, holds,
                                      expr_binary(module, OP_LT, stride_value(affine, &alone),
                                                  expr_i64(module, INT64_C(1) << 48)));
        }
    }
    if (has_factors && affine->has_assumed_32_bits) {
        holds = are_below(module, are_below(module, holds, finder->footprint->reads, INT32_MAX),
                          finder->footprint->writes, INT32_MAX);
    }
    return expr_is_integer(holds, true) ? NULL : holds;
}

static Footprint *describe_array(Module *module, Model *model, const ArrayModel *array)
{
    Footprint *footprint = module_allocate(module, sizeof *footprint);
    g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(Ends));
    Finder finder = { module, model, array, footprint, corners };

    g_array_set_clear_func(corners, (GDestroyNotify)ends_clear);
    *footprint = (Footprint){ .array = array->array,
                              .rank = array->rank,
                              .is_as_declared = array->is_as_declared,
                              .is_in_bounds = true };
    for (int dim = 0; dim < array->rank; dim++) {
        footprint->strides[dim] = stride_value(&model->affine, &array->strides[dim]);
    }
    model_renew(model);
    g_autoptr(isl_set) whole = whole_array(&finder);
    g_autoptr(isl_set) written = elements(&finder, SELECT_WRITES);
    list_writes(&finder, written, whole);

    model_renew(model);
    g_autoptr(isl_set) read = elements(&finder, SELECT_READS);
    g_autoptr(isl_set) used = elements(&finder, SELECT_SURE_USES);

    footprint->reads = boxes_of_reads(&finder, read, used);
    /* A condition that is not affine may be just what keeps an access within the array. */
    footprint->is_certain = footprint_is_bounded(footprint) &&
                            isl_set_is_subset(read, used) == isl_bool_true &&
                            isl_set_is_subset(written, used) == isl_bool_true;
    footprint->is_in_bounds &= footprint->is_certain;
    footprint->is_within_extent =
        footprint->is_certain && isl_set_is_subset(used, whole) == isl_bool_true;
    footprint->uses_boxes = holds_rows(&finder, used, footprint->reads);
    footprint->is_true = does_not_wrap(&finder);
    return footprint;
}

GPtrArray *footprints_find(Module *module, const Block *block)
{
    g_autoptr(Model) model = model_new(module, block);
    GPtrArray *footprints = module_list(module);

    for (guint i = 0; i < model->arrays->len; i++) {
        g_ptr_array_add(footprints, describe_array(module, model, model->arrays->pdata[i]));
    }
    return footprints;
}

const Footprint *footprint_of(const GPtrArray *footprints, const Var *array)
{
    for (guint i = 0; i < footprints->len; i++) {
        if (((const Footprint *)footprints->pdata[i])->array == array) {
            return footprints->pdata[i];
        }
    }
    return NULL;
}

bool footprint_reads(const Footprint *footprint)
{
    return footprint->reads == NULL || footprint->reads->len > 0;
}

bool footprint_writes(const Footprint *footprint)
{
    return footprint->writes == NULL || footprint->writes->len > 0;
}

bool footprint_is_bounded(const Footprint *footprint)
{
    return footprint->reads != NULL && footprint->writes != NULL;
}

const Expr *box_count_rows(Module *module, const Footprint *footprint, const Box *box)
{
    if (footprint->rank < 2 || box->low[0] == NULL || expr_equal(box->low[0], box->high[0])) {
        return NULL;
    }
    return expr_binary(module, OP_ADD, expr_binary(module, OP_SUB, box->high[0], box->low[0]),
                       expr_i64(module, 1));
}
