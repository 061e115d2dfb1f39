/*
 * A GPU is no faster than its longest work-item. Where the parallel loops are few and leave long
 * recurrences inside, one launch for each hyperplane has them all run side by side instead:
 *
 *     before:  for r parallel { for i { for j { S(r, i, j) } } }
 *     after:   for i + j { for r, i parallel { S(r, i, j) } }
 */
#include "translators/core/polyhedral/schedule/tree.h"

#include <math.h>

/* Rough figures for a large card. An iteration alone waits for memory, and in a crowd does not. */
#define RESIDENT_ITEMS 65536
#define LONE_ITERATION_NS 100
#define CROWDED_ITERATION_NS 0.02
#define LAUNCH_NS 6000
#define LEAST_GAIN 2

double group_width(const Group *group)
{
    const Member *deepest = group_deepest(group);
    double width = 1;

    for (int dim = 0; dim < deepest->statement->depth; dim++) {
        const Row *row = row_of_loop(group, dim);

        width *= row != NULL && group_carriage(group, row) == CARRIES_NOTHING
                     ? fmax(deepest->trips[dim], 1)
                     : 1;
    }
    return width;
}

static double count_iterations(const Member *member)
{
    return member_work_ns(member) / member->statement->cost_ns;
}

/* No dependence goes down in a row of a band, so their sum carries all that any of them does. */
static const Row *hyperplane(const Group *group)
{
    Band band = group_find_band(group);
    Row *sum = row_new(group->nest);
    int count = 0;

    for (int k = 0; k < band.count; k++) {
        if (group_carriage(group, band.rows[k]) == CARRIES_NOTHING) {
            continue;
        }
        count++;
        for (guint i = 0; i < group->nest->statements->len; i++) {
            for (int dim = 0; dim < AFFINE_MAX_DEPTH; dim++) {
                sum->lines[i].coefficients[dim] += band.rows[k]->lines[i].coefficients[dim];
            }
            sum->lines[i].constant += band.rows[k]->lines[i].constant;
        }
    }
    return count > 1 ? sum : NULL;
}

/* Each member has to give up a counter, or the search for loops would not end. */
static bool takes_open_counters(const Group *group, const Row *row)
{
    for (guint i = 0; i < group->members->len; i++) {
        int dim = row_dim(row, MEMBER(group, i)->statement);

        if (dim < 0 || !(MEMBER(group, i)->open >> dim & 1)) {
            return false;
        }
    }
    return true;
}

static double predict_ns(const Group *group, const Row *row)
{
    const Member *deepest = group_deepest(group);
    const Statement *statement = deepest->statement;
    g_autoptr(Group) inside = group_enter(group, row);
    g_autoptr(GPtrArray) parts = group_split(inside);
    double n_steps = 0;
    double step_ns = 0;

    for (int dim = 0; dim < statement->depth; dim++) {
        n_steps += deepest->open >> dim & 1
                       ? fabs((double)row->lines[statement->index].coefficients[dim]) *
                             statement->spans[dim]
                       : 0;
    }
    for (guint i = 0; i < parts->len; i++) {
        const Group *part = parts->pdata[i];

        step_ns += LAUNCH_NS +
                   LONE_ITERATION_NS * count_iterations(group_deepest(part)) / group_width(part);
    }
    return n_steps * step_ns + count_iterations(deepest) * CROWDED_ITERATION_NS;
}

static bool beats(const Group *group, const Row *row, double plain_ns)
{
    return row != NULL && takes_open_counters(group, row) &&
           group_carriage(group, row) != BREAKS_ORDER &&
           LEAST_GAIN * predict_ns(group, row) < plain_ns;
}

const Row *group_wavefront_row(const Group *group)
{
    const Member *deepest = group_deepest(group);

    if (group->n_shared > 0 || member_n_open(deepest) < 2 || member_holds_product(deepest)) {
        return NULL;
    }
    double plain_ns =
        LONE_ITERATION_NS * count_iterations(deepest) / fmin(group_width(group), RESIDENT_ITEMS);

    if (plain_ns < LEAST_GAIN * LAUNCH_NS) {
        return NULL;
    }
    const Row *row = group_step_row(group);

    if (beats(group, row, plain_ns)) {
        return row;
    }
    row = group->nest->goal.may[MAY_SKEW] ? hyperplane(group) : NULL;
    return beats(group, row, plain_ns) ? row : NULL;
}
