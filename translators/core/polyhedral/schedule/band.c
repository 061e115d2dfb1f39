/* Finds loops that can be tiled together, skewing them if need be, and makes the loops over tiles.
 */
#include "translators/core/polyhedral/schedule/tree.h"

#include <isl/constraint.h>
#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

/* With sizes that are constants, any loop can be skewed past another, to no purpose. */
#define MAX_COEFFICIENT 8
#define MAX_SHIFT 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_aff, isl_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_multi_union_pw_aff, isl_multi_union_pw_aff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_schedule, isl_schedule_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_schedule_node, isl_schedule_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_union_pw_aff, isl_union_pw_aff_free)

static void add_if_legal(const Group *group, const Row *row, Band *band)
{
    if (row != NULL && band->count < AFFINE_MAX_DEPTH &&
        group_carriage(group, row) != BREAKS_ORDER) {
        band->rows[band->count++] = row;
    }
}

static isl_stat keep_unless_size(isl_constraint *constraint, void *kept)
{
    g_autoptr(isl_val) constant = isl_val_abs(isl_constraint_get_constant_val(constraint));
    bool is_size = isl_constraint_is_equality(constraint) == isl_bool_false &&
                   (isl_val_cmp_si(constant, MAX_SHIFT) > 0 ||
                    isl_constraint_involves_dims(
                        constraint, isl_dim_param, 0,
                        (unsigned)isl_constraint_dim(constraint, isl_dim_param)) != isl_bool_false);

    if (is_size) {
        isl_constraint_free(constraint);
    } else {
        *(isl_basic_map **)kept = isl_basic_map_add_constraint(*(isl_basic_map **)kept, constraint);
    }
    return isl_stat_ok;
}

/*
 * Adds a piece of a dependence without the bounds that come from sizes. The scheduler's work grows
 * with the corners of a set, and a box in eight dimensions takes it minutes.
 */
static isl_stat add_unbounded(isl_basic_map *piece, void *order)
{
    isl_basic_map *plain = isl_basic_map_remove_divs(piece);
    isl_basic_map *kept = isl_basic_map_universe(isl_basic_map_get_space(plain));
    isl_stat status = isl_basic_map_foreach_constraint(plain, keep_unless_size, (void *)&kept);

    isl_basic_map_free(plain);
    *(isl_union_map **)order =
        isl_union_map_add_map(*(isl_union_map **)order, isl_map_from_basic_map(kept));
    return status;
}

static isl_schedule *ask_isl(const Group *group)
{
    isl_ctx *isl = group->nest->isl;
    isl_union_set *domain = isl_union_set_empty_ctx(isl);
    isl_union_map *order = isl_union_map_empty_ctx(isl);

    for (guint i = 0; i < group->members->len; i++) {
        domain = isl_union_set_add_set(domain, isl_set_copy(MEMBER(group, i)->domain));
    }
    for (guint i = 0; i < group->dependences->len; i++) {
        isl_map_foreach_basic_map(DEPENDENCE(group, i)->relation, add_unbounded, (void *)&order);
    }
    isl_options_set_schedule_max_coefficient(isl, MAX_COEFFICIENT);
    isl_options_set_schedule_max_constant_term(isl, MAX_SHIFT);
    isl_options_set_schedule_whole_component(isl, 1);
    return isl_schedule_constraints_compute_schedule(isl_schedule_constraints_set_validity(
        isl_schedule_constraints_on_domain(domain), isl_union_map_coalesce(order)));
}

static bool take_integer(isl_val *value, int64_t *integer)
{
    g_autoptr(isl_val) owned = value;
    bool fits = isl_val_is_int(owned) == isl_bool_true && isl_val_cmp_si(owned, INT_MAX / 2) < 0 &&
                isl_val_cmp_si(owned, INT_MIN / 2) > 0;

    *integer = fits ? isl_val_get_num_si(owned) : 0;
    return fits;
}

static bool read_line(isl_union_pw_aff *values, const Statement *statement, Line *line)
{
    isl_space *space = isl_space_add_dims(
        isl_space_from_domain(isl_set_get_space(statement->domain)), isl_dim_out, 1);
    g_autoptr(isl_pw_aff) pieces = isl_union_pw_aff_extract_pw_aff(values, space);
    g_autoptr(isl_aff) value = NULL;

    if (isl_pw_aff_n_piece(pieces) == 1) {
        value = isl_pw_aff_as_aff(
            isl_pw_aff_gist(isl_pw_aff_copy(pieces), isl_pw_aff_domain(isl_pw_aff_copy(pieces))));
    }
    bool ok = value != NULL && take_integer(isl_aff_get_constant_val(value), &line->constant);

    for (int dim = 0; ok && dim < statement->depth; dim++) {
        ok = take_integer(isl_aff_get_coefficient_val(value, isl_dim_in, dim),
                          &line->coefficients[dim]);
    }
    return ok;
}

/* Returns NULL if it is no row of ours, or says nothing new. Whatever it is, it is tested anew. */
static const Row *read_row(const Group *group, isl_multi_union_pw_aff *all, int index)
{
    g_autoptr(isl_union_pw_aff) values = isl_multi_union_pw_aff_get_at(all, index);
    const Member *deepest = group_deepest(group);
    Row *row = row_new(group->nest);

    for (guint i = 0; i < group->members->len; i++) {
        const Statement *statement = MEMBER(group, i)->statement;

        if (!read_line(values, statement, &row->lines[statement->index])) {
            return NULL;
        }
    }
    int dim = row_dim(row, deepest->statement);

    return dim >= 0 && (deepest->open >> dim & 1) ? row : NULL;
}

/* isl's scheduler has an allowance of its own, as there is a schedule without it. */
static Band skewed_band(const Group *group)
{
    Nest *nest = group->nest;
    Band band = { 0 };

    nest_renew(nest);
    g_autoptr(isl_schedule) schedule = ask_isl(group);
    g_autoptr(isl_schedule_node) top = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
    g_autoptr(isl_multi_union_pw_aff) rows =
        top != NULL && isl_schedule_node_get_type(top) == isl_schedule_node_band
            ? isl_schedule_node_band_get_partial_schedule(top)
            : NULL;

    for (int i = 0; rows != NULL && i < isl_multi_union_pw_aff_size(rows); i++) {
        add_if_legal(group, read_row(group, rows, i), &band);
    }
    if (isl_ctx_last_error(nest->isl) == isl_error_quota || isl_ctx_aborted(nest->isl)) {
        nest->note = "isl gave up on skewing some loops, so those are not tiled";
    }
    band.count = nest_has_failed(nest) ? 0 : band.count;
    nest_renew(nest);
    return band;
}

Band group_find_band(const Group *group)
{
    const Member *deepest = group_deepest(group);
    Band band = { 0 };

    for (int dim = 0; dim < deepest->statement->depth; dim++) {
        add_if_legal(group, row_of_loop(group, dim), &band);
    }
    if (band.count == member_n_open(deepest) || !group->nest->goal.may[MAY_SKEW] ||
        nest_has_failed(group->nest)) {
        return band;
    }
    Band skewed = skewed_band(group);

    return skewed.count > band.count ? skewed : band;
}

/* Puts first the rows along which nothing depends, and returns how many those are. */
static int order_rows(const Group *group, Band *band)
{
    int n_free = 0;

    for (int i = 0; i < band->count; i++) {
        const Row *row = band->rows[i];

        if (group_trips(group, row) >= 2 && group_carriage(group, row) == CARRIES_NOTHING) {
            for (int at = i; at > n_free; at--) {
                band->rows[at] = band->rows[at - 1];
            }
            band->rows[n_free++] = row;
        }
    }
    return n_free;
}

/* The tiles on an antidiagonal of the first two rows need only those on earlier ones. */
static void make_wavefront(const Nest *nest, Band *band)
{
    Row *wave = row_tiled(nest, band->rows[0], band->rows[0]->tile);

    wave->plus = band->rows[1];
    band->rows[1] = band->rows[0];
    band->rows[0] = wave;
}

static void shrink_to_tile(Group *group, const Row *row)
{
    for (guint i = 0; i < group->members->len; i++) {
        Member *member = MEMBER(group, i);
        int dim = row_dim(row, member->statement);

        if (dim >= 0 && member->trips[dim] > (double)row->tile) {
            member->trips[dim] = (double)row->tile;
        }
    }
}

Node *band_make_loops(const Group *group, const Band *band, Group **inside, Node **innermost)
{
    Band ordered = *band;
    int n_free = order_rows(group, &ordered);
    bool shares = group_wants_threads(group);
    bool is_wavefront =
        shares && n_free == 0 && ordered.count > 1 && group->nest->goal.may[MAY_SKEW];
    const Row *second = ordered.rows[1];
    Node *top = node_new(group, NODE_SEQUENCE);

    *innermost = top;
    if (is_wavefront) {
        make_wavefront(group->nest, &ordered);
    }
    for (int i = 0; i < ordered.count; i++) {
        const Group *outside = i > 0 ? *inside : group;
        Node *loop = node_new_loop(outside, ordered.rows[i]);
        Group *next = group_enter(outside, ordered.rows[i]);

        loop->work_ns = top->work_ns;
        loop->is_parallel = is_wavefront ? i == 1 : shares && i < MIN(n_free, 2);
        g_ptr_array_add((*innermost)->children, loop);
        *innermost = loop;
        group_free(i > 0 ? *inside : NULL);
        *inside = next;
    }
    if (is_wavefront) {
        shrink_to_tile(*inside, second);
    }
    (*inside)->is_tiled = true;
    (*inside)->n_shared = AFFINE_MAX_DEPTH;
    return top;
}
