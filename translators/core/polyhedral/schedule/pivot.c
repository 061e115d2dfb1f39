/*
 * Splits a loop whose iterations depend only on one of them, or it on them, as the rows of an
 * elimination do on the pivot's:
 *
 *     before:  for k { for i { a[i] = f(a[i], a[k]) } }
 *     after:   for k { for i < k parallel { ... }  i = k { ... }  for i > k parallel { ... } }
 */
#include "translators/core/polyhedral/schedule/tree.h"

static isl_set *side_of(const Row *row, const Row *pivot, const Statement *statement, int side)
{
    isl_aff *own = row_value(row, statement);
    isl_aff *other = row_value(pivot, statement);

    return (side < 0 ? isl_aff_lt_set : side > 0 ? isl_aff_gt_set : isl_aff_eq_set)(own, other);
}

/* Returns the iterations that come before the pivot's, or after, or are it. */
static Group *take_side(const Group *group, const Row *row, const Row *pivot, int side)
{
    Group *part = group_join(group, group, group);

    for (guint i = 0; i < part->members->len; i++) {
        Member *member = MEMBER(part, i);
        double *trips = &member->trips[row_dim(row, member->statement)];

        member->domain =
            nest_keep(group->nest, isl_set_intersect(isl_set_copy(member->domain),
                                                     side_of(row, pivot, member->statement, side)));
        *trips = side == 0 ? 1 : *trips / 2;
    }
    for (guint i = part->dependences->len; i-- > 0;) {
        Dependence *dependence = DEPENDENCE(part, i);

        dependence->relation = isl_map_intersect_range(
            isl_map_intersect_domain(dependence->relation,
                                     side_of(row, pivot, dependence->from, side)),
            side_of(row, pivot, dependence->to, side));
        if (isl_map_is_empty(dependence->relation) == isl_bool_true) {
            g_array_remove_index(part->dependences, i);
        }
    }
    return part;
}

/* Returns the row of a loop that has been taken already, with the direction of `row`; or NULL. */
static const Row *taken_row(const Group *group, const Row *row, int dim)
{
    Row *pivot = row_new(group->nest);

    for (guint i = 0; i < group->members->len; i++) {
        const Statement *statement = MEMBER(group, i)->statement;
        int own = row_dim(row, statement);

        if (own < 0 || statements_common_depth(statement, MEMBER(group, 0)->statement) <= dim ||
            (MEMBER(group, i)->open >> dim & 1)) {
            return NULL;
        }
        pivot->lines[statement->index].coefficients[dim] = statement->directions[own];
    }
    return group_carriage(group, pivot) == CARRIES_NOTHING ? pivot : NULL;
}

Node *split_at_pivot(const Group *group, const Row *row)
{
    for (int dim = 0; dim < MEMBER(group, 0)->statement->depth; dim++) {
        const Row *pivot = taken_row(group, row, dim);
        g_autoptr(Group) before = pivot != NULL ? take_side(group, row, pivot, -1) : NULL;
        g_autoptr(Group) after = pivot != NULL ? take_side(group, row, pivot, 1) : NULL;

        if (pivot != NULL && group_wants_threads(before) &&
            group_carriage(before, row) == CARRIES_NOTHING &&
            group_carriage(after, row) == CARRIES_NOTHING) {
            g_autoptr(Group) at = take_side(group, row, pivot, 0);
            Node *sequence = node_new(group, NODE_SEQUENCE);

            at->n_shared = AFFINE_MAX_DEPTH;
            g_ptr_array_add(sequence->children, group_arrange(before));
            g_ptr_array_add(sequence->children, group_arrange(at));
            g_ptr_array_add(sequence->children, group_arrange(after));
            return sequence;
        }
    }
    return NULL;
}
