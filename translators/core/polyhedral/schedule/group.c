/* Splits and joins groups of statements, and tests rows against their dependences. */
#include "translators/core/polyhedral/schedule/group.h"

#include <math.h>

static Group *group_like(const Group *model)
{
    Group *group = g_memdup2(model, sizeof *model);

    group->members = g_array_new(FALSE, FALSE, sizeof(Member));
    group->dependences = dependences_new();
    return group;
}

void group_free(Group *group)
{
    if (group != NULL) {
        g_array_unref(group->members);
        g_array_unref(group->dependences);
        g_free(group);
    }
}

static void add_dependence(Group *group, const Dependence *dependence, isl_map *relation)
{
    g_array_append_val(group->dependences, *dependence);
    DEPENDENCE(group, group->dependences->len - 1)->relation = relation;
}

/* `is_chosen` goes by the index of the statement. */
static Group *group_part(const Group *whole, const bool *is_chosen)
{
    Group *part = group_like(whole);

    for (guint i = 0; i < whole->members->len; i++) {
        if (is_chosen[MEMBER(whole, i)->statement->index]) {
            g_array_append_val(part->members, *MEMBER(whole, i));
        }
    }
    for (guint i = 0; i < whole->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(whole, i);

        if (is_chosen[dependence->from->index] && is_chosen[dependence->to->index]) {
            add_dependence(part, dependence, isl_map_copy(dependence->relation));
        }
    }
    return part;
}

Group *group_of_nest(Nest *nest)
{
    Group *group = group_like(&(Group){ .nest = nest, .repeats = 1 });

    for (guint i = 0; i < nest->statements->len; i++) {
        const Statement *statement = nest->statements->pdata[i];
        Member member = { .statement = statement,
                          .domain = statement->domain,
                          .open = (1U << statement->depth) - 1 };

        for (int dim = 0; dim < statement->depth; dim++) {
            member.trips[dim] = statement->trips[dim];
        }
        g_array_append_val(group->members, member);
    }
    for (guint i = 0; i < nest->dependences->len; i++) {
        const Dependence *dependence = &g_array_index(nest->dependences, Dependence, i);

        add_dependence(group, dependence, isl_map_copy(dependence->relation));
    }
    return group;
}

typedef bool Reaches[MAX_STATEMENTS][MAX_STATEMENTS];

static bool share_an_open_loop(const Member *a, const Member *b)
{
    return (a->open & b->open &
            ((1U << statements_common_depth(a->statement, b->statement)) - 1)) != 0;
}

static void find_reaches(const Group *group, Reaches reaches)
{
    guint count = group->nest->statements->len;

    for (guint i = 0; i < group->members->len; i++) {
        for (guint k = 0; k < group->members->len; k++) {
            reaches[MEMBER(group, i)->statement->index][MEMBER(group, k)->statement->index] =
                i == k || (!group->nest->goal.may[MAY_DISTRIBUTE] &&
                           share_an_open_loop(MEMBER(group, i), MEMBER(group, k)));
        }
    }
    for (guint i = 0; i < group->dependences->len; i++) {
        reaches[DEPENDENCE(group, i)->from->index][DEPENDENCE(group, i)->to->index] = true;
    }
    for (guint via = 0; via < count; via++) {
        for (guint from = 0; from < count; from++) {
            for (guint to = 0; reaches[from][via] && to < count; to++) {
                reaches[from][to] |= reaches[via][to];
            }
        }
    }
}

static bool is_ready(const Group *group, Reaches reaches, const bool *is_placed, guint index)
{
    for (guint i = 0; i < group->members->len; i++) {
        guint other = MEMBER(group, i)->statement->index;

        if (!is_placed[other] && reaches[other][index] && !reaches[index][other]) {
            return false;
        }
    }
    return !is_placed[index];
}

GPtrArray *group_split(const Group *group)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)group_free);
    Reaches reaches = { 0 };
    bool is_placed[MAX_STATEMENTS] = { 0 };

    find_reaches(group, reaches);
    for (guint i = 0; i < group->members->len;) {
        guint index = MEMBER(group, i++)->statement->index;
        bool is_chosen[MAX_STATEMENTS] = { 0 };

        if (is_ready(group, reaches, is_placed, index)) {
            for (guint other = 0; other < MAX_STATEMENTS; other++) {
                is_chosen[other] = reaches[index][other] && reaches[other][index];
                is_placed[other] |= is_chosen[other];
            }
            g_ptr_array_add(parts, group_part(group, is_chosen));
            i = 0;
        }
    }
    return parts;
}

Group *group_join(const Group *whole, const Group *a, const Group *b)
{
    bool is_chosen[MAX_STATEMENTS] = { 0 };

    for (guint i = 0; i < a->members->len; i++) {
        is_chosen[MEMBER(a, i)->statement->index] = true;
    }
    for (guint i = 0; i < b->members->len; i++) {
        is_chosen[MEMBER(b, i)->statement->index] = true;
    }
    return group_part(whole, is_chosen);
}

/* Within a tile the dependences are left as they are, which is safe, and keeps them simple. */
Group *group_enter(const Group *group, const Row *row)
{
    Group *inside = group_like(group);
    bool has_tiles = row->tile > 1 || row->plus != NULL;

    inside->repeats *= group_trips(group, row);
    g_array_append_vals(inside->members, group->members->data, group->members->len);
    for (guint i = 0; row->plus == NULL && i < inside->members->len; i++) {
        Member *member = MEMBER(inside, i);
        int dim = row_dim(row, member->statement);

        if (dim >= 0) {
            member->trips[dim] = fmin(member->trips[dim], (double)row->tile);
            member->open &= ~((unsigned)!has_tiles << dim);
        }
    }
    for (guint i = 0; i < group->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);
        isl_map *left = isl_map_copy(dependence->relation);

        left = has_tiles ? left : row_keep_level(row, dependence, left);
        if (has_tiles || isl_map_is_empty(left) != isl_bool_true) {
            add_dependence(inside, dependence, left);
        } else {
            isl_map_free(left);
        }
    }
    return inside;
}

Carriage group_carriage(const Group *group, const Row *row)
{
    Carriage carriage = CARRIES_NOTHING;

    for (guint i = 0; i < group->dependences->len && carriage != BREAKS_ORDER; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);
        unsigned directions = row_directions(row, dependence);
        Carriage own = directions & GOES_DOWN    ? BREAKS_ORDER
                       : directions == 0         ? CARRIES_NOTHING
                       : dependence->op != N_OPS ? CARRIES_REDUCTIONS
                                                 : CARRIES_ORDER;

        carriage = MAX(carriage, own);
    }
    return carriage;
}

int member_n_open(const Member *member)
{
    return __builtin_popcount(member->open);
}

double member_work_ns(const Member *member)
{
    double work_ns = member->statement->cost_ns;

    for (int dim = 0; dim < member->statement->depth; dim++) {
        work_ns *= member->open >> dim & 1 ? member->trips[dim] : 1;
    }
    return work_ns;
}

double group_work_ns(const Group *group)
{
    double work_ns = 0;

    for (guint i = 0; i < group->members->len; i++) {
        work_ns += member_work_ns(MEMBER(group, i));
    }
    return work_ns;
}

const Member *group_deepest(const Group *group)
{
    const Member *deepest = MEMBER(group, 0);

    for (guint i = 1; i < group->members->len; i++) {
        const Member *member = MEMBER(group, i);
        int more = member_n_open(member) - member_n_open(deepest);

        deepest = more > 0 || (more == 0 && member_work_ns(member) > member_work_ns(deepest))
                      ? member
                      : deepest;
    }
    return deepest;
}

double group_trips(const Group *group, const Row *row)
{
    const Member *member = group_deepest(group);
    int dim = row_dim(row, member->statement);

    return (dim >= 0 ? ceil(member->trips[dim] / (double)row->tile) : 1) +
           (row->plus != NULL ? group_trips(group, row->plus) : 0);
}

Row *row_new(const Nest *nest)
{
    Row *row = module_allocate(nest->module, sizeof *row);

    *row = (Row){ module_allocate(nest->module, nest->statements->len * sizeof(Line)), 1, NULL };
    return row;
}

Row *row_tiled(const Nest *nest, const Row *row, int64_t tile)
{
    Row *tiled = module_allocate(nest->module, sizeof *tiled);

    *tiled = (Row){ row->lines, tile, NULL };
    return tiled;
}

Row *row_of_loop(const Group *group, int dim)
{
    Row *row = row_new(group->nest);

    for (guint i = 0; i < group->members->len; i++) {
        const Statement *statement = MEMBER(group, i)->statement;

        if (!(MEMBER(group, i)->open >> dim & 1) ||
            statements_common_depth(statement, MEMBER(group, 0)->statement) <= dim) {
            return NULL;
        }
        row->lines[statement->index].coefficients[dim] = statement->directions[dim];
    }
    return row;
}

int row_dim(const Row *row, const Statement *statement)
{
    int dim = statement->depth - 1;

    while (dim >= 0 && row->lines[statement->index].coefficients[dim] == 0) {
        dim--;
    }
    return dim;
}

isl_aff *row_value(const Row *row, const Statement *statement)
{
    const Line *line = &row->lines[statement->index];
    isl_aff *value = isl_aff_zero_on_domain_space(isl_set_get_space(statement->domain));

    for (int dim = 0; dim < statement->depth; dim++) {
        value = isl_aff_set_coefficient_si(value, isl_dim_in, dim, (int)line->coefficients[dim]);
    }
    value = isl_aff_set_constant_si(value, (int)line->constant);
    value =
        row->tile > 1 ? isl_aff_floor(isl_aff_scale_down_ui(value, (unsigned)row->tile)) : value;
    return row->plus != NULL ? isl_aff_add(value, row_value(row->plus, statement)) : value;
}

static isl_map *pairs_where(const Row *row, const Dependence *dependence,
                            isl_map *(*relation)(isl_pw_aff *, isl_pw_aff *))
{
    return relation(isl_pw_aff_from_aff(row_value(row, dependence->from)),
                    isl_pw_aff_from_aff(row_value(row, dependence->to)));
}

unsigned row_directions(const Row *row, const Dependence *dependence)
{
    g_autoptr(isl_map) up = isl_map_intersect(pairs_where(row, dependence, isl_pw_aff_lt_map),
                                              isl_map_copy(dependence->relation));
    g_autoptr(isl_map) down = isl_map_intersect(pairs_where(row, dependence, isl_pw_aff_gt_map),
                                                isl_map_copy(dependence->relation));

    return (isl_map_is_empty(up) != isl_bool_true ? GOES_UP : 0) |
           (isl_map_is_empty(down) != isl_bool_true ? GOES_DOWN : 0);
}

isl_map *row_keep_level(const Row *row, const Dependence *dependence, isl_map *pairs)
{
    return isl_map_intersect(pairs, pairs_where(row, dependence, isl_pw_aff_eq_map));
}
