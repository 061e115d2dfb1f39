/* Decides whether threads, or the lanes of vectors, can share a loop, and whether that pays. */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/schedule/tree.h"

/* Several times what it takes to start a parallel loop, and to wake threads for the first. */
#define LEAST_FORK_NS 8e3
#define LEAST_LAUNCH_NS 40e3
#define LEAST_TOTAL_NS 40e3

/* What it takes the run time to decide about a step. */
#define LEAST_STEP_NS 2e3

#define MAX_GPU_LOOPS 3
#define MIN_REDUCTION_TRIPS 16

/* Each work-item clears a copy of what is reduced, and then all the copies are read. */
#define MAX_REDUCED_ELEMENTS 16384
#define REDUCED_ELEMENT_NS 100.0

bool group_wants_threads(const Group *group)
{
    const Goal *goal = &group->nest->goal;
    double work_ns = group_work_ns(group);

    if (!goal->may[MAY_SHARE] || goal->hardware.shape == SHAPE_GPU) {
        return goal->may[MAY_SHARE] && group->n_shared < MAX_GPU_LOOPS;
    }
    return group->n_shared == 0 && goal->hardware.threads > 1 &&
           (goal->hardware.is_optional
                ? work_ns >= LEAST_STEP_NS
                : work_ns >= (goal->hardware.is_device ? LEAST_LAUNCH_NS : LEAST_FORK_NS) &&
                      work_ns * group->repeats >= LEAST_TOTAL_NS);
}

static bool is_carried(const Row *row, const Dependence *dependence)
{
    return dependence->op != N_OPS && row_directions(row, dependence) != 0;
}

/* Returns the elements that the group uses, or NULL if it does anything but update them by `op`. */
static isl_set *updated_elements(const Group *group, const Var *array, Op op)
{
    g_autoptr(isl_set) elements = NULL;

    for (guint i = 0; i < group->members->len; i++) {
        const GArray *uses = MEMBER(group, i)->statement->uses;

        for (guint k = 0; k < uses->len; k++) {
            const Use *use = &g_array_index(uses, Use, k);

            if (use->array == array && use->op != op) {
                return NULL;
            }
            if (use->array == array) {
                isl_set *own = isl_map_range(isl_map_copy(use->relation));

                elements = elements != NULL ? isl_set_union(elements, own) : own;
            }
        }
    }
    return isl_set_coalesce(g_steal_pointer(&elements));
}

/* The copies are combined into every element of a section, so it must hold no other. */
static Reduction *reduction_of(const Group *group, const Dependence *dependence)
{
    const Nest *nest = group->nest;
    const ArrayModel *model = model_find(nest->model, dependence->array);
    g_autoptr(isl_set) elements = updated_elements(group, dependence->array, dependence->op);
    Reduction *reduction = module_allocate(nest->module, sizeof *reduction);

    *reduction = (Reduction){ .op = dependence->op,
                              .array = (Var *)dependence->array,
                              .first = expr_i64(nest->module, 0) };
    if (elements == NULL) {
        return NULL;
    }
    if (model->is_as_declared && model->rank == 1 && isl_set_dim(elements, isl_dim_set) == 1 &&
        isl_set_is_bounded(elements) == isl_bool_true) {
        g_autoptr(isl_set) hull = isl_set_from_basic_set(
            isl_set_simple_hull(isl_set_remove_divs(isl_set_copy(elements))));

        reduction->count =
            isl_set_is_subset(hull, elements) == isl_bool_true
                ? sizes_extent(nest->module, &nest->goal, elements, 0, &reduction->first)
                : NULL;
    } else if (!type_is_real(reduction->array->type) && reduction->array->extents[0] != NULL) {
        reduction->count = expr_count(nest->module, reduction->array);
    }
    double count = reduction->count != NULL
                       ? sizes_guess(nest->module, &nest->goal, reduction->count)
                       : MAX_REDUCED_ELEMENTS + 1;

    return count <= MAX_REDUCED_ELEMENTS &&
                   (count <= 1 || count * REDUCED_ELEMENT_NS <= group_work_ns(group))
               ? reduction
               : NULL;
}

static gboolean is_reduction_of(const void *reduction, const void *array)
{
    return ((const Reduction *)reduction)->array == array;
}

GPtrArray *group_sharing(const Group *group, const Row *row, Carriage carriage)
{
    const Hardware *hardware = &group->nest->goal.hardware;
    GPtrArray *reductions = module_list(group->nest->module);

    if (carriage >= CARRIES_ORDER || (carriage == CARRIES_REDUCTIONS && group->n_shared > 0) ||
        group_trips(group, row) <
            (hardware->shape == SHAPE_GPU || row->tile > 1 ? 2 : hardware->threads)) {
        return NULL;
    }
    for (guint i = 0; carriage == CARRIES_REDUCTIONS && i < group->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);

        if (is_carried(row, dependence) &&
            !g_ptr_array_find_with_equal_func(reductions, dependence->array, is_reduction_of,
                                              NULL)) {
            Reduction *reduction = reduction_of(group, dependence);

            if (reduction == NULL) {
                return NULL;
            }
            g_ptr_array_add(reductions, reduction);
        }
    }
    return reductions;
}

bool group_ends_with(const Group *group, const Row *row)
{
    for (guint i = 0; i < group->members->len; i++) {
        const Member *member = MEMBER(group, i);
        int dim = row_dim(row, member->statement);

        if ((member->open & ~(dim >= 0 ? 1U << dim : 0)) != 0) {
            return false;
        }
    }
    return row->tile == 1;
}

static bool calls(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL;
}

/* All iterations would use the one place that a private array has. */
static bool resists_lockstep(Stmt *stmt, void *unused)
{
    return (stmt->kind == STMT_DECLARE && stmt->var->rank > 0) ||
           walk_own_exprs(stmt, calls, unused);
}

/* Whether all that the statement updates of `array` is one element that stays put in the loop. */
static bool updates_in_place(const Row *row, const Statement *statement, const Var *array)
{
    Stmt loop = *statement->loops[row_dim(row, statement)];

    loop.body = statement->code;
    for (guint i = 0; i < statement->uses->len; i++) {
        const Use *use = &g_array_index(statement->uses, Use, i);

        for (int k = 0; use->array == array && use->is_own &&
                        k < (use->element != NULL ? use->element->n_operands : 1);
             k++) {
            if (use->element == NULL || !loop_keeps(&loop, use->element->operands[k])) {
                return false;
            }
        }
    }
    return true;
}

/* The element is to be kept in a scalar, so nothing else may reach it. */
static bool can_promote(const Group *group, const Row *row, const Dependence *carried)
{
    for (guint i = 0; i < group->dependences->len; i++) {
        const Dependence *other = DEPENDENCE(group, i);

        if (other->array == carried->array &&
            (other->op != carried->op || other->from != other->to)) {
            return false;
        }
    }
    return row_dim(row, carried->from) >= 0 && updates_in_place(row, carried->from, carried->array);
}

bool group_vectorises(const Group *group, const Row *row, Carriage carriage)
{
    bool does = group->nest->goal.may[MAY_VECTORISE] &&
                (carriage == CARRIES_NOTHING || (carriage == CARRIES_REDUCTIONS &&
                                                 group_trips(group, row) >= MIN_REDUCTION_TRIPS));

    for (guint i = 0; does && i < group->members->len; i++) {
        does = !walk_stmts(MEMBER(group, i)->statement->code, resists_lockstep, NULL);
    }
    for (guint i = 0; does && carriage == CARRIES_REDUCTIONS && i < group->dependences->len; i++) {
        does =
            !is_carried(row, DEPENDENCE(group, i)) || can_promote(group, row, DEPENDENCE(group, i));
    }
    return does;
}
