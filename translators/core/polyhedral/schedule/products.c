/*
 * Tiles statements among which there is a contraction. In a tile where it needs nothing that the
 * same tile makes, all its iterations become one product. The other tiles, such as those on the
 * diagonal of a factorisation, keep ordinary loops.
 */
#include "translators/core/polyhedral/schedule/tree.h"

#include <math.h>

/* The operands of a tile are packed anew for each, so it had better be large. */
#define MAX_ROWS 384
#define MAX_COLUMNS 1200

/* In a factorisation, so many tiles along an edge leave little on the diagonal. */
#define CYCLIC_TILES 14
#define CYCLIC_MULTIPLE 24
#define MAX_CYCLIC_EDGE 144

/* Returns what the row's line has for a counter, if it is that counter alone, up or down. */
static int sign_of(const Row *row, const Statement *statement, int dim)
{
    const Line *line = &row->lines[statement->index];

    for (int other = 0; other < statement->depth; other++) {
        if (ABS(line->coefficients[other]) != (other == dim)) {
            return 0;
        }
    }
    return (int)line->coefficients[dim];
}

isl_multi_aff *product_tiles(const Node *product)
{
    const Statement *statement = product->statement;
    isl_multi_aff *tiles =
        isl_multi_aff_identity_on_domain_space(isl_set_get_space(statement->domain));

    for (Role role = 0; role < N_ROLES; role++) {
        tiles = isl_multi_aff_set_at(
            tiles, statement->contraction->dim[role],
            product->tiles[role] != NULL
                ? row_value(product->tiles[role], statement)
                : isl_aff_zero_on_domain_space(isl_set_get_space(statement->domain)));
    }
    g_autofree char *name = g_strdup_printf("P%u", statement->index + 1);

    return isl_multi_aff_set_tuple_id(
        tiles, isl_dim_out,
        isl_id_alloc(isl_set_get_ctx(statement->domain), name, (Node *)product));
}

isl_multi_aff *product_origins(const Node *product)
{
    const Statement *statement = product->statement;
    isl_multi_aff *origins =
        isl_multi_aff_identity_on_domain_space(isl_set_get_space(product->domain));

    for (Role role = 0; role < N_ROLES && product->tiles[role] != NULL; role++) {
        const Row *row = product->tiles[role];
        int dim = statement->contraction->dim[role];
        int sign = sign_of(row, statement, dim);
        isl_aff *origin = isl_aff_zero_on_domain_space(isl_set_get_space(product->domain));

        origin = isl_aff_set_coefficient_si(origin, isl_dim_in, dim, sign * (int)row->tile);
        origins = isl_multi_aff_set_at(
            origins, dim,
            isl_aff_set_constant_si(origin, -sign * (int)row->lines[statement->index].constant));
    }
    return isl_multi_aff_set_tuple_id(origins, isl_dim_out,
                                      isl_set_get_tuple_id(statement->domain));
}

bool member_holds_product(const Member *member)
{
    const Contraction *contraction = member->statement->contraction;

    return contraction != NULL && (member->open & contraction->dims) == contraction->dims &&
           member->open != contraction->dims;
}

/* Whether its three counters are all that is left, and each element of the result has one name. */
static bool is_product(const Group *group, const Member *member)
{
    const Statement *statement = member->statement;
    const Contraction *contraction = statement->contraction;
    bool is = contraction != NULL && member->open == contraction->dims;

    for (guint i = 0; is && i < group->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);

        for (Role role = ROLE_ROW; dependence->is_own && dependence->from == statement &&
                                   dependence->to == statement && role <= ROLE_COLUMN;
             role++) {
            Row *row = row_new(group->nest);

            row->lines[statement->index].coefficients[contraction->dim[role]] = 1;
            is = is && row_directions(row, dependence) == 0;
        }
    }
    return is;
}

static bool feeds(const Dependence *dependence, const Statement *statement)
{
    return dependence->to == statement &&
           (dependence->from != statement ||
            (!dependence->is_own && dependence->kind == DEPENDENCE_FLOW));
}

static bool is_cyclic(const Group *group)
{
    for (guint i = 0; i < group->dependences->len; i++) {
        if (feeds(DEPENDENCE(group, i), DEPENDENCE(group, i)->to)) {
            return true;
        }
    }
    return false;
}

/* Sets the row of the band for each role. Returns false unless its tiles are boxes. */
static bool match_roles(const Band *band, const Statement *statement, const Row **tiles)
{
    int count = 0;

    for (int i = 0; i < band->count * N_ROLES; i++) {
        Role role = (Role)(i % N_ROLES);

        if (tiles[role] == NULL &&
            sign_of(band->rows[i / N_ROLES], statement, statement->contraction->dim[role]) != 0) {
            tiles[role] = band->rows[i / N_ROLES];
            count++;
        }
    }
    return count == N_ROLES && band->count == N_ROLES;
}

static int64_t even_edge(double span, double count, int64_t multiple)
{
    return multiple * (int64_t)fmax(1, ceil(span / count / (double)multiple));
}

/* Cuts the rows and columns, where those are free, until the threads have equal shares. */
static void count_tiles(const Group *group, const Band *band, const double *spans,
                        const Microtile *microtile, double *counts)
{
    const Statement *statement = MEMBER(group, 0)->statement;
    bool is_uneven = contraction_ties(statement->contraction, ROLE_ROW) ||
                     contraction_ties(statement->contraction, ROLE_COLUMN);
    int threads = group_wants_threads(group) ? group->nest->goal.hardware.threads : 1;
    bool is_free[2];

    for (Role role = ROLE_ROW; role <= ROLE_COLUMN; role++) {
        is_free[role] = group_carriage(group, band->rows[role]) == CARRIES_NOTHING;
        counts[role] = ceil(spans[role] / group->nest->goal.tile_scale /
                            (role == ROLE_COLUMN && !is_uneven ? MAX_COLUMNS : MAX_ROWS));
    }
    while (threads > 1 && (is_free[ROLE_ROW] || is_free[ROLE_COLUMN])) {
        int n_tiles = (int)((is_free[ROLE_ROW] ? counts[ROLE_ROW] : 1) *
                            (is_free[ROLE_COLUMN] ? counts[ROLE_COLUMN] : 1));
        Role role = !is_free[ROLE_COLUMN] ||
                            (is_free[ROLE_ROW] && 2 * spans[ROLE_ROW] / counts[ROLE_ROW] >=
                                                      spans[ROLE_COLUMN] / counts[ROLE_COLUMN])
                        ? ROLE_ROW
                        : ROLE_COLUMN;
        bool is_enough = is_uneven && is_free[ROLE_ROW] && is_free[ROLE_COLUMN]
                             ? n_tiles >= 6 * threads
                             : n_tiles % threads == 0 || n_tiles >= 8 * threads;

        if (is_enough || spans[role] / counts[role] < 4.0 * (double)microtile->size[role]) {
            break;
        }
        counts[role]++;
    }
}

static Band band_for_one(const Group *group)
{
    const Statement *statement = MEMBER(group, 0)->statement;
    Microtile microtile = microtile_for(statement->contraction, &group->nest->goal.hardware);
    Band band = { .count = N_ROLES };
    double spans[N_ROLES];
    double counts[N_ROLES];

    for (Role role = 0; role < N_ROLES; role++) {
        band.rows[role] = row_of_loop(group, statement->contraction->dim[role]);
        spans[role] = statement->spans[statement->contraction->dim[role]] +
                      contraction_ties(statement->contraction, role);
        if (group_carriage(group, band.rows[role]) == BREAKS_ORDER) {
            return (Band){ 0 };
        }
    }
    count_tiles(group, &band, spans, &microtile, counts);
    counts[ROLE_DEPTH] = ceil(spans[ROLE_DEPTH] / (double)microtile.size[ROLE_DEPTH]);
    for (Role role = 0; role < N_ROLES; role++) {
        band.rows[role] = row_tiled(
            group->nest, band.rows[role],
            even_edge(spans[role], counts[role], role == ROLE_DEPTH ? 2 : microtile.size[role]));
    }
    return band;
}

static Band band_for_cycle(const Group *group, const Member *member)
{
    Band band = group_find_band(group);
    double span = member->statement->spans[member->statement->contraction->dim[ROLE_ROW]];
    int64_t edge = even_edge(span * group->nest->goal.tile_scale, CYCLIC_TILES, CYCLIC_MULTIPLE);

    for (int i = 0; i < band.count; i++) {
        band.rows[i] = row_tiled(group->nest, band.rows[i], MIN(edge, MAX_CYCLIC_EDGE));
    }
    return band;
}

/* Returns the tiles in which the product would need what the same tile makes. */
static isl_set *dirty_tiles(const Group *group, const Node *product, isl_map *tiles)
{
    isl_set *dirty = isl_set_empty(isl_space_range(isl_map_get_space(tiles)));

    for (guint i = 0; i < group->dependences->len; i++) {
        const Dependence *dependence = DEPENDENCE(group, i);

        if (feeds(dependence, product->statement)) {
            isl_map *within = isl_map_copy(dependence->relation);

            for (Role role = 0; role < N_ROLES; role++) {
                within = row_keep_level(product->tiles[role], dependence, within);
            }
            dirty = isl_set_union(dirty, isl_set_remove_divs(isl_set_apply(isl_map_range(within),
                                                                           isl_map_copy(tiles))));
        }
    }
    return isl_set_coalesce(dirty);
}

/* Tiles that form a box can be shared out as one loop. A product does nothing in an empty one. */
static isl_set *fill_box(const Contraction *contraction, isl_set *tiles)
{
    isl_set *box = isl_set_universe(isl_set_get_space(tiles));

    for (Role kept = 0; kept < N_ROLES; kept++) {
        isl_set *shadow = isl_set_copy(tiles);

        for (Role role = 0; role < N_ROLES; role++) {
            shadow = role != kept ? isl_set_eliminate(shadow, isl_dim_set,
                                                      (unsigned)contraction->dim[role], 1)
                                  : shadow;
        }
        box = isl_set_intersect(box, shadow);
    }
    isl_set_free(tiles);
    return box;
}

/* Returns the member's product, and leaves it the other iterations; or NULL if it has none. */
static Node *take_product(const Group *group, const Band *band, Member *member)
{
    Node *product = node_new(group, NODE_PRODUCT);

    product->statement = member->statement;
    if (!is_product(group, member) ||
        (band != NULL && !match_roles(band, member->statement, product->tiles))) {
        return NULL;
    }
    g_autoptr(isl_map) tiles = isl_map_from_multi_aff(product_tiles(product));
    g_autoptr(isl_set) dirty = dirty_tiles(group, product, tiles);
    isl_set *all = isl_set_apply(isl_set_copy(member->domain), isl_map_copy(tiles));

    product->domain =
        nest_keep(group->nest, isl_set_coalesce(isl_set_is_empty(dirty) == isl_bool_true &&
                                                        group->members->len == 1
                                                    ? fill_box(member->statement->contraction, all)
                                                    : isl_set_subtract(all, isl_set_copy(dirty))));
    member->domain = nest_keep(
        group->nest,
        isl_set_intersect(isl_set_copy(member->domain),
                          isl_set_preimage_multi_aff(isl_set_copy(dirty), product_tiles(product))));
    return product;
}

static Node *tile_band(const Group *group, const Band *band)
{
    g_autoptr(Group) inside = NULL;
    Node *innermost = NULL;
    Node *top = band_make_loops(group, band, &inside, &innermost);

    for (guint i = 0; i < inside->members->len; i++) {
        Node *product = take_product(group, band, MEMBER(inside, i));

        if (product != NULL) {
            g_ptr_array_add(innermost->children, product);
        }
    }
    if (innermost->children->len == 0) {
        return NULL;
    }
    if (group->members->len > 1 || is_cyclic(group)) {
        g_ptr_array_add(innermost->children, group_arrange(inside));
    }
    return top;
}

/* On a GPU no tile waits for another, so the operands must not be written at all. */
static bool is_one_kernel(const Group *group)
{
    bool is = group->members->len == 1 && group->n_shared == 0 && group->nest->goal.may[MAY_SHARE];

    for (guint i = 0; i < group->dependences->len; i++) {
        is = is && DEPENDENCE(group, i)->is_own;
    }
    return is;
}

Node *tile_products(const Group *group)
{
    const Goal *goal = &group->nest->goal;
    const Member *deepest = group_deepest(group);

    if (!goal->may[MAY_PACK] || group->is_tiled || !is_product(group, deepest)) {
        return NULL;
    }
    if (goal->hardware.shape == SHAPE_GPU) {
        Member whole = *deepest;

        return is_one_kernel(group) ? take_product(group, NULL, &whole) : NULL;
    }
    Band band = group->members->len > 1 || is_cyclic(group) ? band_for_cycle(group, deepest)
                                                            : band_for_one(group);

    return band.count == N_ROLES ? tile_band(group, &band) : NULL;
}
