/* Decides when tiles pay, for the cache or for a wavefront of threads, and how large they are. */
#include "translators/core/polyhedral/schedule/tree.h"

#include <math.h>

/* Along the counter that steps through memory, a tile is long enough for the prefetcher. */
#define LINE_BYTES 4096
#define MIN_EDGE 8
#define MAX_STEPS 16
#define REUSE_EDGE 32
#define WAVE_EDGE 64
#define GPU_EDGE 4

/* Tiles along each edge, for each thread, so that few wait while a wavefront grows or shrinks. */
#define WAVE_TILES 6
#define LEAST_WAVEFRONT_NS 1e6
#define LEAST_WAVE_NS 20e3

static double use_bytes(const Member *member, const Use *use, unsigned dims)
{
    double bytes = (double)type_size(use->array->type);

    for (int dim = 0; dim < member->statement->depth; dim++) {
        bytes *= (use->dims & dims) >> dim & 1 ? member->trips[dim] : 1;
    }
    return bytes;
}

/* Sums over arrays the most that any use takes: at one point, or in each run of the first loop. */
static double count_bytes(const Group *group, bool at_a_point)
{
    g_autoptr(GHashTable) most = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double total = 0;

    for (guint i = 0; i < group->members->len; i++) {
        const Member *member = MEMBER(group, i);
        unsigned first = member->open & (0 - member->open);

        for (guint k = 0; k < member->statement->uses->len; k++) {
            const Use *use = &g_array_index(member->statement->uses, Use, k);
            double bytes =
                use->dims & first ? 0 : use_bytes(member, use, at_a_point ? 0 : member->open);
            const double *before = g_hash_table_lookup(most, use->array);

            if (bytes > (before != NULL ? *before : 0)) {
                total += bytes - (before != NULL ? *before : 0);
                g_hash_table_insert(most, (Var *)use->array, g_memdup2(&bytes, sizeof bytes));
            }
        }
    }
    return total;
}

static double row_trips(const Group *group, const Row *row)
{
    const Statement *statement = group_deepest(group)->statement;

    return statement->spans[row_dim(row, statement)];
}

/* Moves to the end the row that goes with the counter that is to be innermost. */
static void put_inner_last(const Group *group, Band *band)
{
    const Member *deepest = group_deepest(group);
    int inner = group_inner_dim(group, deepest);

    for (int i = 0; i + 1 < band->count; i++) {
        const Row *row = band->rows[i];

        if (row_dim(row, deepest->statement) == inner ||
            (i == 0 &&
             row_dim(band->rows[1], deepest->statement) < row_dim(row, deepest->statement) &&
             row_dim(band->rows[1], deepest->statement) != inner)) {
            band->rows[i] = band->rows[i + 1];
            band->rows[i + 1] = row;
        }
    }
}

static const Row *with_edge(const Group *group, const Row *row, double edge)
{
    return row_tiled(group->nest, row,
                     (int64_t)fmax(2, round(edge * group->nest->goal.tile_scale)));
}

static Node *tile(const Group *group, const Band *band)
{
    g_autoptr(Group) inside = NULL;
    Node *innermost = NULL;
    Node *top = band_make_loops(group, band, &inside, &innermost);

    g_ptr_array_add(innermost->children, group_arrange(inside));
    return top;
}

static double steps_a_tile(const Group *group, const Row *row)
{
    return CLAMP(floor(row_trips(group, row) / (WAVE_TILES * group->nest->goal.hardware.threads)),
                 4, MAX_STEPS);
}

/* The first row is the one that brings reuse. What the others span is to stay in the cache. */
static void size_for_cache(const Group *group, Band *band)
{
    int last = band->count - 1;
    double point_bytes = count_bytes(group, true);
    double points = (double)group->nest->goal.hardware.cache_bytes / 2 / point_bytes;
    double line =
        last == 1 ? fmin(points, 4.0 * LINE_BYTES / point_bytes) : 2.0 * LINE_BYTES / point_bytes;
    double length = row_trips(group, band->rows[last]);
    bool is_time = group_carriage(group, band->rows[0]) != CARRIES_NOTHING;

    band->rows[0] =
        with_edge(group, band->rows[0], is_time ? steps_a_tile(group, band->rows[0]) : REUSE_EDGE);
    for (int i = 1; i < last; i++) {
        band->rows[i] =
            with_edge(group, band->rows[i],
                      fmax(MIN_EDGE, pow(points / fmin(line, length), 1.0 / (last - 1))));
    }
    band->rows[last] = with_edge(group, band->rows[last], line);
    band->count -= last > 1 && length <= 1.5 * line;
}

Node *tile_for_cache(const Group *group)
{
    const Goal *goal = &group->nest->goal;
    const Member *deepest = group_deepest(group);

    if (!goal->may[MAY_TILE] || goal->hardware.shape == SHAPE_GPU || group->is_tiled ||
        member_n_open(deepest) < 2 ||
        deepest->trips[__builtin_ctz(deepest->open)] < MIN_EDGE / 2.0 ||
        member_holds_product(deepest) ||
        count_bytes(group, false) <=
            2.0 * (double)goal->hardware.cache_bytes * goal->hardware.threads) {
        return NULL;
    }
    Band band = group_find_band(group);

    if (band.count != member_n_open(deepest)) {
        return NULL;
    }
    put_inner_last(group, &band);
    size_for_cache(group, &band);

    /* Too few tiles at once would leave threads idle, which no cache makes up for. */
    return !group_wants_threads(group) || group_trips(group, band.rows[0]) >= goal->hardware.threads
               ? tile(group, &band)
               : NULL;
}

Node *tile_for_threads(const Group *group)
{
    const Goal *goal = &group->nest->goal;
    bool is_for_gpu = goal->hardware.shape == SHAPE_GPU;
    double work_ns = group_work_ns(group);

    if (!goal->may[MAY_TILE] || !goal->may[MAY_SKEW] || group->is_tiled || group->n_shared > 0 ||
        !group_wants_threads(group) || member_n_open(group_deepest(group)) < 2 ||
        (!is_for_gpu && work_ns < LEAST_WAVEFRONT_NS)) {
        return NULL;
    }
    Band band = group_find_band(group);

    if (band.count < 2) {
        return NULL;
    }
    put_inner_last(group, &band);
    band.count = 2;
    for (int i = 0; i < band.count; i++) {
        double edge = row_trips(group, band.rows[i]) / (WAVE_TILES * goal->hardware.threads);

        band.rows[i] =
            with_edge(group, band.rows[i],
                      is_for_gpu ? GPU_EDGE : CLAMP(floor(edge / 4) * 4, 4, (i + 1) * WAVE_EDGE));
    }
    double first = group_trips(group, band.rows[0]);
    double second = group_trips(group, band.rows[1]);

    return is_for_gpu || (fmin(first, second) >= 3 &&
                          work_ns / (first + second) >=
                              LEAST_WAVE_NS * (goal->hardware.is_device ? 4 : 1))
               ? tile(group, &band)
               : NULL;
}
