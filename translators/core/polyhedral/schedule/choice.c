/*
 * Chooses the next loop for statements that cannot be distributed. Each statement keeps for last
 * the counter that steps through memory and carries no recurrence, and the others keep their order.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/schedule/tree.h"

#include <math.h>

/* What it costs to have a counter innermost, in accesses that leap through memory. */
#define REDUCTION_COST 0.25
#define INTEGER_RECURRENCE_COST 0.9
#define REAL_RECURRENCE_COST 12
#define IDLE_COST 20
#define SHORT_COST 1.5
#define SHORT_TRIPS 8
#define OVERLAPPED_TRIPS 32

/* A cache line holds so many floats. */
#define LINE_ELEMENTS 16

#define MAX_STRIP 4096
#define MAX_SKEW 4

/* Whether both stand in the same innermost loop, so that they had best keep together. */
static bool are_mates(const Statement *a, const Statement *b)
{
    return a->depth == b->depth && statements_common_depth(a, b) == a->depth;
}

static int count_leaps(const Group *group, const Member *member, int dim)
{
    int leaps = 0;

    for (guint i = 0; i < group->members->len; i++) {
        const Statement *mate = MEMBER(group, i)->statement;

        leaps += are_mates(member->statement, mate)
                     ? loop_count_leaps(mate->code, mate->loops[dim]->var)
                     : 0;
    }
    return leaps;
}

/* Nothing waits for such a read, and a vector makes all of its loads before its stores. */
static bool reads_ahead(const Dependence *dependence)
{
    return dependence->kind == DEPENDENCE_ANTI && dependence->from == dependence->to &&
           !dependence->is_own;
}

/* What the dependences would cost that only that counter carries. */
static double recurrence_cost(const Group *group, const Member *member, int dim)
{
    double cost = 0;

    for (guint i = 0; i < group->dependences->len && cost < REAL_RECURRENCE_COST; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);

        if (!are_mates(member->statement, dependence->from) ||
            !are_mates(member->statement, dependence->to)) {
            continue;
        }
        g_autoptr(isl_map) along = isl_map_copy(dependence->relation);

        for (int other = 0; other < member->statement->depth; other++) {
            along =
                other != dim ? isl_map_equate(along, isl_dim_in, other, isl_dim_out, other) : along;
        }
        along = (member->statement->directions[dim] > 0 ? isl_map_order_lt : isl_map_order_gt)(
            along, isl_dim_in, dim, isl_dim_out, dim);
        if (isl_map_is_empty(along) != isl_bool_true) {
            cost = fmax(cost, dependence->op != N_OPS || reads_ahead(dependence) ? REDUCTION_COST
                              : type_is_real(dependence->array->type) ? REAL_RECURRENCE_COST
                                                                      : INTEGER_RECURRENCE_COST);
        }
    }
    return cost;
}

/* Such a loop counts time steps, or the user's own tiles. */
static bool moves_no_element(const Statement *statement, int dim)
{
    unsigned dims = 0;

    for (guint i = 0; i < statement->uses->len; i++) {
        dims |= g_array_index(statement->uses, Use, i).dims;
    }
    return dims != 0 && !(dims >> dim & 1) && dim + 1 < statement->depth;
}

static bool is_slice(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_SLICE;
}

/* The steps that a helper takes through an array do not show here. */
static bool passes_array(Stmt *stmt, void *unused)
{
    return walk_own_exprs(stmt, is_slice, unused);
}

static bool is_element(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_ELEMENT;
}

static bool is_indirect(const Expr *expr, void *counter)
{
    for (int i = 0; expr->kind == EXPR_ELEMENT && i < expr->n_operands; i++) {
        if (walk_expr(expr->operands[i], is_element, NULL) &&
            expr_uses(expr->operands[i], counter)) {
            return true;
        }
    }
    return false;
}

/* A core overlaps short chains by itself, and vectors gain nothing if they have to be gathered. */
static bool gathers_briefly(const Member *member)
{
    const Statement *statement = member->statement;
    bool does = statement->trips[statement->depth - 1] <= OVERLAPPED_TRIPS &&
                (member->open >> (statement->depth - 1) & 1);

    return does &&
           walk_exprs(statement->code, is_indirect, statement->loops[statement->depth - 1]->var);
}

int group_inner_dim(const Group *group, const Member *member)
{
    bool has_choice = group->nest->goal.may[MAY_INTERCHANGE] && member_n_open(member) > 1 &&
                      !walk_stmts(member->statement->code, passes_array, NULL) &&
                      !gathers_briefly(member);
    double least = INFINITY;
    int best = -1;

    for (int dim = member->statement->depth; dim-- > 0 && least > 0;) {
        if (member->open >> dim & 1) {
            double cost =
                has_choice ? count_leaps(group, member, dim) + recurrence_cost(group, member, dim) +
                                 (member->statement->trips[dim] < SHORT_TRIPS ? SHORT_COST : 0) +
                                 (moves_no_element(member->statement, dim) ? IDLE_COST : 0)
                           : 0;

            best = cost < least ? dim : best;
            least = fmin(least, cost);
        }
    }
    return best;
}

/* Returns the member's first open counter, but for those that it is to keep for later. */
static int outer_dim(const Member *member, int inner)
{
    unsigned kept = member_holds_product(member) ? member->statement->contraction->dims
                    : member_n_open(member) > 1  ? 1U << inner
                                                 : 0;

    return __builtin_ctz(member->open & ~kept);
}

/* Sets the rows that the members would like first and last. Both are NULL if one has none left. */
static void find_preferred(const Group *group, const Row **first, const Row **last)
{
    Row *outer = row_new(group->nest);
    Row *inner = row_new(group->nest);

    for (guint i = 0; i < group->members->len; i++) {
        const Member *member = MEMBER(group, i);
        const Statement *statement = member->statement;
        int dim = group_inner_dim(group, member);

        if (dim < 0) {
            return;
        }
        inner->lines[statement->index].coefficients[dim] = statement->directions[dim];
        dim = outer_dim(member, dim);
        outer->lines[statement->index].coefficients[dim] = statement->directions[dim];
    }
    *first = outer;
    *last = inner;
}

/* The source's own next loop, which breaks no dependence. */
static const Row *original_row(const Group *group)
{
    Row *row = NULL;

    for (int dim = 0; dim < MEMBER(group, 0)->statement->depth; dim++) {
        unsigned open = 0;

        row = row_new(group->nest);
        for (guint i = 0; i < group->members->len; i++) {
            const Statement *statement = MEMBER(group, i)->statement;

            row->lines[statement->index].coefficients[dim] = statement->directions[dim];
            open |= MEMBER(group, i)->open >> dim & 1;
        }
        if (open || group_carriage(group, row) != CARRIES_NOTHING) {
            break;
        }
    }
    return row;
}

static bool is_legal(const Group *group, const Row *row)
{
    return row != NULL && group_carriage(group, row) != BREAKS_ORDER;
}

static const Row *first_legal_row(const Group *group, const Row *preferred)
{
    return is_legal(group, preferred) ? preferred : original_row(group);
}

const Row *group_inner_row(const Group *group)
{
    const Row *outer = NULL;
    const Row *inner = NULL;

    find_preferred(group, &outer, &inner);
    return inner;
}

const Row *group_outer_row(const Group *group)
{
    const Row *outer = NULL;
    const Row *inner = NULL;

    find_preferred(group, &outer, &inner);
    return first_legal_row(group, outer);
}

/* A counter that leaps is innermost for only a few steps, so that each line is used up while near.
 */
static const Row *strip_for_lines(const Group *group, const Row *outer, const Row *inner)
{
    const Member *member = group_deepest(group);
    int dim = row_dim(inner, member->statement);

    if (member_n_open(member) != 2 || member->trips[dim] <= 2 * LINE_ELEMENTS ||
        count_leaps(group, member, dim) == 0 || !is_legal(group, inner) ||
        !is_legal(group, outer) ||
        (group_carriage(group, inner) != CARRIES_NOTHING &&
         count_leaps(group, member, row_dim(outer, member->statement)) > 0)) {
        return NULL;
    }
    return row_tiled(group->nest, inner,
                     group_carriage(group, outer) == CARRIES_NOTHING ? LINE_ELEMENTS : STRIP_ROWS);
}

/* Returns `skew` times the outer row plus the inner, if the outer one would then carry nothing. */
static const Row *diagonal(const Group *group, const Row *outer, const Row *inner, int skew)
{
    Row *row = row_new(group->nest);

    for (guint i = 0; i < group->members->len; i++) {
        guint index = MEMBER(group, i)->statement->index;

        for (int dim = 0; dim < AFFINE_MAX_DEPTH; dim++) {
            row->lines[index].coefficients[dim] = skew * outer->lines[index].coefficients[dim] +
                                                  inner->lines[index].coefficients[dim];
        }
    }
    g_autoptr(Group) inside = is_legal(group, row) ? group_enter(group, row) : NULL;

    return inside != NULL && group_carriage(inside, outer) == CARRIES_NOTHING ? row : NULL;
}

/* Where both loops carry a recurrence, a few rows go along together, each a step behind the last.
 */
static const Row *skew_for_latency(const Group *group)
{
    const Member *member = group_deepest(group);
    int first = __builtin_ctz(member->open);
    int second = 31 - __builtin_clz(member->open);
    const Row *outer = member_n_open(member) == 2 ? row_of_loop(group, first) : NULL;
    const Row *inner = outer != NULL ? row_of_loop(group, second) : NULL;

    if (inner == NULL || member->trips[first] < STRIP_ROWS / 2.0 ||
        member->trips[second] < 4 * STRIP_ROWS ||
        recurrence_cost(group, member, second) < REAL_RECURRENCE_COST ||
        group_carriage(group, outer) != CARRIES_ORDER) {
        return NULL;
    }
    for (int skew = 1; skew <= MAX_SKEW; skew++) {
        const Row *row = diagonal(group, outer, inner, skew);

        if (row != NULL) {
            return member->trips[first] > 2 * STRIP_ROWS ? row_tiled(group->nest, outer, STRIP_ROWS)
                                                         : row;
        }
    }
    return NULL;
}

/* Threads take strips of the counter that is to be innermost; more, if it is not always as long. */
static const Row *strip_for_threads(const Group *group, const Row *inner)
{
    const Member *member = group_deepest(group);
    int dim = row_dim(inner, member->statement);
    double span = member->statement->spans[dim];
    double count = group->nest->goal.hardware.threads * (member->trips[dim] < 0.9 * span ? 4 : 1);
    double width = CLAMP(ceil(span / count / LINE_ELEMENTS) * LINE_ELEMENTS, MIN_STRIP, MAX_STRIP);

    return member->trips[dim] > width && group_carriage(group, inner) == CARRIES_NOTHING
               ? row_tiled(group->nest, inner, (int64_t)width)
               : NULL;
}

/* Returns a loop that threads could share without a reduction, or NULL. */
static const Row *parallel_row(const Group *group, const Row *inner)
{
    const Goal *goal = &group->nest->goal;
    const Statement *deepest = group_deepest(group)->statement;
    bool is_for_gpu = goal->hardware.shape == SHAPE_GPU;
    unsigned kept = member_holds_product(group_deepest(group)) ? deepest->contraction->dims : 0;

    for (int dim = 0; dim < deepest->depth; dim++) {
        const Row *row = kept >> dim & 1 ? NULL : row_of_loop(group, dim);

        if (row != NULL && (is_for_gpu || inner == NULL || dim != row_dim(inner, deepest)) &&
            group_carriage(group, row) == CARRIES_NOTHING &&
            group_sharing(group, row, CARRIES_NOTHING) != NULL) {
            return row;
        }
    }
    return inner != NULL && !is_for_gpu && kept == 0 && goal->may[MAY_TILE]
               ? strip_for_threads(group, inner)
               : NULL;
}

/* Whether the source's own next loop leaves work to share, as the time loop of most stencils does.
 */
static bool has_parallel_steps(const Group *group)
{
    g_autoptr(Group) inside = group_enter(group, original_row(group));
    g_autoptr(GPtrArray) parts = group_split(inside);
    const Statement *deepest = group_deepest(inside)->statement;

    for (guint i = 0; i < parts->len; i++) {
        if (group_deepest(parts->pdata[i])->statement == deepest) {
            return group_width(parts->pdata[i]) > 1;
        }
    }
    return false;
}

static const Row *row_for_gpu(const Group *group, const Row *inner)
{
    const Row *parallel = parallel_row(group, inner);
    const Row *steps =
        parallel == NULL && group->n_shared == 0 && member_n_open(group_deepest(group)) > 1
            ? group_step_row(group)
            : NULL;
    const Row *wavefront = steps == NULL && (parallel != NULL || !has_parallel_steps(group))
                               ? group_wavefront_row(group)
                               : steps;

    return wavefront != NULL ? wavefront : parallel;
}

const Row *group_choose_row(const Group *group)
{
    const Goal *goal = &group->nest->goal;
    const Row *outer = NULL;
    const Row *inner = NULL;
    const Row *row = NULL;

    if (!goal->may[MAY_INTERCHANGE]) {
        return original_row(group);
    }
    find_preferred(group, &outer, &inner);
    if (goal->hardware.shape == SHAPE_GPU) {
        row = group_wants_threads(group) ? row_for_gpu(group, inner) : NULL;
        return row != NULL ? row : original_row(group);
    }
    if (inner != NULL && goal->may[MAY_TILE]) {
        row = strip_for_lines(group, outer, inner);
        row = row == NULL && goal->may[MAY_SKEW] ? skew_for_latency(group) : row;
    }
    row = row != NULL ? row : first_legal_row(group, outer);
    const Row *shared =
        group_wants_threads(group) && group_sharing(group, row, group_carriage(group, row)) == NULL
            ? parallel_row(group, inner)
            : NULL;

    return shared != NULL ? shared : row;
}
