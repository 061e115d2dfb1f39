/*
 * Looks for one loop that carries all of a group's dependences but those between its statements, so
 * that everything inside it is parallel. Each statement may count it with another of its counters.
 * That turns a factorisation which finishes row after row into one which takes pivot after pivot:
 *
 *     before:  for i { for j < i { for k < j { S1(i, j, k) }  S2(i, j) } ... }
 *     after:   for k { for i parallel { S2(i, k) }  for i, j parallel { S1(i, j, k) } ... }
 */
#include "translators/core/polyhedral/schedule/tree.h"

#define MAX_TRIES 256

typedef struct {
    const Group *group;
    Row *row;
    bool is_chosen[MAX_STATEMENTS];
    int n_tries;
} Search;

/* Whether the lines so far break no dependence of `statement`, and carry those on itself. */
static bool suits(const Search *search, const Statement *statement)
{
    for (guint i = 0; i < search->group->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(search->group, i);

        if ((dependence->from != statement && dependence->to != statement) ||
            !search->is_chosen[dependence->from->index] ||
            !search->is_chosen[dependence->to->index]) {
            continue;
        }
        g_autoptr(isl_map) left =
            dependence->from == dependence->to
                ? row_keep_level(search->row, dependence, isl_map_copy(dependence->relation))
                : NULL;

        if ((left != NULL && isl_map_is_empty(left) != isl_bool_true) ||
            (row_directions(search->row, dependence) & GOES_DOWN)) {
            return false;
        }
    }
    return true;
}

static bool leaves_no_cycle(const Search *search)
{
    g_autoptr(Group) inside = group_enter(search->group, search->row);
    g_autoptr(GPtrArray) parts = group_split(inside);

    return parts->len == inside->members->len;
}

/* Chooses the counters of the members from `index` on, the outermost first. */
static bool choose(Search *search, guint index)
{
    if (index == search->group->members->len) {
        return leaves_no_cycle(search);
    }
    const Member *member = MEMBER(search->group, index);
    const Statement *statement = member->statement;
    Line *line = &search->row->lines[statement->index];

    search->is_chosen[statement->index] = true;
    for (int dim = 0; dim < statement->depth && search->n_tries < MAX_TRIES; dim++) {
        if (member->open >> dim & 1) {
            search->n_tries++;
            *line = (Line){ 0 };
            line->coefficients[dim] = statement->directions[dim];
            if (suits(search, statement) && choose(search, index + 1)) {
                return true;
            }
        }
    }
    search->is_chosen[statement->index] = false;
    return false;
}

const Row *group_step_row(const Group *group)
{
    Search search = { .group = group, .row = row_new(group->nest) };

    return choose(&search, 0) ? search.row : NULL;
}
