/*
 * Chooses a nest's loops, from the outside in. At each level the statements are distributed as far
 * as their dependences allow. Each part is then tiled, or given one loop, which it shares with the
 * part before it where that brings reuse and costs no parallelism.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/polyhedral/schedule/tree.h"

/* A part that is this much smaller may as well lose its vectors to fusion. */
#define NEGLIGIBLE 0.1

/* A part of a group, with the row of its loop or else its finished node. */
typedef struct {
    Group *group;
    const Row *row;
    Carriage carriage;
    Node *node;
} Part;

static void part_clear(Part *part)
{
    group_free(part->group);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, part_clear)

static Part part_plan(Group *group)
{
    Part part = { .group = group };

    if (group->members->len == 1 && MEMBER(group, 0)->open == 0) {
        part.node = node_new(group, NODE_STATEMENT);
        part.node->domain = MEMBER(group, 0)->domain;
        return part;
    }
    part.node = tile_products(group);
    part.node = part.node != NULL ? part.node : tile_for_cache(group);
    if (part.node == NULL && group_wants_threads(group) &&
        member_n_open(group_deepest(group)) > 1 && group->nest->goal.may[MAY_DISTRIBUTE]) {
        const Row *outer = group_outer_row(group);

        part.node =
            group_carriage(group, outer) == CARRIES_ORDER ? split_at_pivot(group, outer) : NULL;
    }
    if (part.node == NULL) {
        part.row = group_choose_row(group);
        part.carriage = group_carriage(group, part.row);
    }
    return part;
}

static bool use_one_array(const Statement *a, const Statement *b)
{
    for (guint i = 0; i < a->uses->len * b->uses->len; i++) {
        if (g_array_index(a->uses, Use, i / b->uses->len).array ==
            g_array_index(b->uses, Use, i % b->uses->len).array) {
            return true;
        }
    }
    return false;
}

static bool come_from_one_loop(const Part *a, const Part *b)
{
    const Statement *first = group_deepest(a->group)->statement;
    const Statement *second = group_deepest(b->group)->statement;
    int dim = row_dim(a->row, first);

    return dim >= 0 && dim == row_dim(b->row, second) &&
           dim < statements_common_depth(first, second);
}

static bool are_related(const Part *a, const Part *b)
{
    guint count = b->group->members->len;

    for (guint i = 0; i < a->group->members->len * count; i++) {
        if (use_one_array(MEMBER(a->group, i / count)->statement,
                          MEMBER(b->group, i % count)->statement)) {
            return true;
        }
    }
    return come_from_one_loop(a, b);
}

static isl_set *row_values(const Part *part)
{
    const Member *member = group_deepest(part->group);

    return isl_set_apply(isl_set_copy(member->domain),
                         isl_map_from_aff(row_value(part->row, member->statement)));
}

static bool are_alike(const Part *a, const Part *b)
{
    bool ends_first = group_ends_with(a->group, a->row);
    double share =
        group_work_ns(a->group) / (group_work_ns(a->group) + group_work_ns(b->group) + 1e-9);

    if (ends_first != group_ends_with(b->group, b->row) &&
        (ends_first ? share : 1 - share) > NEGLIGIBLE) {
        return false;
    }
    g_autoptr(isl_set) first = row_values(a);
    g_autoptr(isl_set) second = row_values(b);

    return isl_set_is_equal(first, second) == isl_bool_true;
}

static bool is_shared(const Part *part)
{
    return group_wants_threads(part->group) &&
           group_sharing(part->group, part->row, part->carriage) != NULL;
}

static bool vectorises(const Part *part)
{
    return group_ends_with(part->group, part->row) &&
           group_vectorises(part->group, part->row, part->carriage);
}

static bool loses_nothing(const Part *fused, const Part *a, const Part *b)
{
    if (fused->carriage >= CARRIES_ORDER) {
        return fused->carriage == CARRIES_ORDER && a->carriage == CARRIES_ORDER &&
               b->carriage == CARRIES_ORDER && come_from_one_loop(a, b) &&
               group_ends_with(fused->group, fused->row);
    }
    return fused->carriage == CARRIES_NOTHING ||
           (fused->carriage == MAX(a->carriage, b->carriage) &&
            fused->group->nest->goal.hardware.shape == SHAPE_CPU &&
            (is_shared(fused) || !(is_shared(a) || is_shared(b))) &&
            (vectorises(fused) || !(vectorises(a) && vectorises(b))) &&
            (vectorises(fused) || !group_ends_with(fused->group, fused->row) ||
             !(vectorises(a) || vectorises(b))));
}

static bool shares_further(const Part *part)
{
    g_autoptr(Group) inside = group_enter(part->group, part->row);

    return group_width(inside) > 1;
}

/* On a GPU, a statement beside a parallel loop would keep that loop within one work-item. */
static bool would_narrow(const Part *a, const Part *b)
{
    return a->group->nest->goal.hardware.shape == SHAPE_GPU &&
           shares_further(a) != shares_further(b);
}

/* Returns both parts as one, without a group unless that pays. */
static Part fuse_as_planned(const Group *whole, const Part *a, const Part *b)
{
    if (!are_alike(a, b) || would_narrow(a, b)) {
        return (Part){ 0 };
    }
    Row *row = row_new(whole->nest);
    Part fused = { .group = group_join(whole, a->group, b->group), .row = row };

    row->tile = a->row->tile;
    for (const Part *part = a; part != NULL; part = part == a ? b : NULL) {
        for (guint i = 0; i < part->group->members->len; i++) {
            guint index = MEMBER(part->group, i)->statement->index;

            row->lines[index] = part->row->lines[index];
        }
    }
    fused.carriage = group_carriage(fused.group, row);
    if (!loses_nothing(&fused, a, b)) {
        g_clear_pointer(&fused.group, group_free);
    }
    return fused;
}

/* A part may take up the other's strips, along its own loop or its innermost, to find its data
 * near. */
static Part fuse_in_strips(const Group *whole, const Part *a, const Part *b)
{
    const Part *plain = a->row->tile == 1 ? a : b;
    const Part *stripped = plain == a ? b : a;
    bool can_strip = plain->row->tile == 1 && stripped->carriage == CARRIES_NOTHING &&
                     !member_holds_product(group_deepest(plain->group));
    Part fused = { 0 };

    for (int is_inner = 0; is_inner <= 1 && fused.group == NULL && can_strip; is_inner++) {
        const Row *row = is_inner ? group_inner_row(plain->group) : plain->row;
        Part changed = { plain->group,
                         row != NULL ? row_tiled(whole->nest, row, stripped->row->tile) : NULL,
                         CARRIES_NOTHING, NULL };
        bool is_long = !is_inner || member_n_open(group_deepest(plain->group)) == 1 ||
                       stripped->row->tile >= MIN_STRIP;

        fused = row != NULL && is_long
                    ? fuse_as_planned(whole, plain == a ? &changed : a, plain == a ? b : &changed)
                    : fused;
    }
    return fused;
}

/* Makes `a` both parts, if that pays. */
static bool fuse(const Group *whole, Part *a, const Part *b)
{
    if (!whole->nest->goal.may[MAY_FUSE] || a->row == NULL || b->row == NULL ||
        !are_related(a, b)) {
        return false;
    }
    Part fused = (a->row->tile == b->row->tile ? fuse_as_planned : fuse_in_strips)(whole, a, b);

    if (fused.group != NULL) {
        part_clear(a);
        *a = fused;
    }
    return fused.group != NULL;
}

/* Whether all that the loop has around it is a strip of rows, which it takes side by side. */
static bool runs_along_strip(const Group *inside)
{
    const Member *deepest = group_deepest(inside);

    return inside->is_tiled && member_n_open(deepest) == 1 &&
           deepest->trips[__builtin_ctz(deepest->open)] == STRIP_ROWS;
}

static Node *make_loop(const Part *part)
{
    const Group *group = part->group;
    Node *loop = node_new_loop(group, part->row);
    GPtrArray *reductions =
        group_wants_threads(group) ? group_sharing(group, part->row, part->carriage) : NULL;
    g_autoptr(Group) inside = group_enter(group, part->row);

    loop->is_parallel = reductions != NULL;
    loop->reductions = reductions != NULL ? reductions : loop->reductions;
    loop->is_simd = vectorises(part);
    loop->may_reorder = loop->is_simd && part->carriage == CARRIES_REDUCTIONS;
    loop->is_separated = !loop->is_parallel && part->row->tile == 1 && group->members->len > 1 &&
                         row_dim(part->row, group_deepest(group)->statement) >= 0 &&
                         runs_along_strip(inside);

    /* Only parallel loops that follow one another directly can be launched as one. */
    inside->n_shared = loop->is_parallel     ? group->n_shared + 1
                       : group->n_shared > 0 ? AFFINE_MAX_DEPTH
                                             : 0;
    inside->is_tiled |= part->row->tile > 1;
    g_ptr_array_add(loop->children, group_arrange(inside));
    return loop;
}

/* A wavefront is the last resort, for work that no loop as it stands can share out. */
static Node *part_finish(const Part *part)
{
    Optimised plain = { 0 };

    if (part->node != NULL) {
        return part->node;
    }
    Node *loop = make_loop(part);

    tree_summarise(loop, &plain);
    Node *wavefront = plain.shared < 0.5 ? tile_for_threads(part->group) : NULL;

    return wavefront != NULL ? wavefront : loop;
}

Node *group_arrange(const Group *group)
{
    Node *sequence = node_new(group, NODE_SEQUENCE);
    g_autoptr(GPtrArray) groups = group_split(group);
    g_auto(Part) pending = { 0 };

    while (groups->len > 0 && !nest_has_failed(group->nest)) {
        g_auto(Part) next = part_plan(g_ptr_array_steal_index(groups, 0));

        if (pending.group != NULL && fuse(group, &pending, &next)) {
            continue;
        }
        if (pending.group != NULL) {
            g_ptr_array_add(sequence->children, part_finish(&pending));
        }
        Part finished = pending;

        pending = next;
        next = finished;
    }
    if (pending.group != NULL && !nest_has_failed(group->nest)) {
        g_ptr_array_add(sequence->children, part_finish(&pending));
    }
    return sequence;
}

Node *tree_arrange(Nest *nest)
{
    g_autoptr(Group) all = group_of_nest(nest);

    return group_arrange(all);
}
