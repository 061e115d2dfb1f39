/* Describes how a loop uses each array, from its references and its footprints. */
#include "translators/core/access/access.h"

#include "translators/core/access/coordinates.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"

#define MAX_POINTS 4096

/* One element that an iteration uses, relative to its counters. */
typedef struct {
    int64_t offsets[IR_MAX_RANK];
    const Expr *fixed[IR_MAX_RANK];
} Point;

typedef struct {
    Module *module;
    const Block *block;
    ArrayAccess *access;
    int depths[IR_MAX_RANK];
    GArray *points;
} Stencil;

static bool are_same(const Stencil *stencil, const Point *a, const Point *b)
{
    for (int dim = 0; dim < stencil->access->rank; dim++) {
        if (a->offsets[dim] != b->offsets[dim] || !expr_equal(a->fixed[dim], b->fixed[dim])) {
            return false;
        }
    }
    return true;
}

static void add_points(const Stencil *stencil, const Location *location, int dim, Point point)
{
    if (dim == location->rank) {
        for (guint i = 0; i < stencil->points->len; i++) {
            if (are_same(stencil, &point, &g_array_index(stencil->points, Point, i))) {
                return;
            }
        }
        g_array_append_val(stencil->points, point);
        return;
    }
    const Coordinate *coordinate = &location->coordinates[dim];

    for (guint i = 0; i < coordinate->offsets->len && stencil->points->len < MAX_POINTS; i++) {
        point.offsets[dim] = g_array_index(coordinate->offsets, int64_t, i);
        point.fixed[dim] = coordinate->fixed;
        add_points(stencil, location, dim + 1, point);
    }
}

/* Returns whether it goes through the array as those before it do. */
static bool add_reference(Stencil *stencil, const Reference *reference)
{
    ArrayAccess *access = stencil->access;
    g_auto(Location) location = { 0 };
    bool is_first = stencil->points->len == 0;
    bool ok = location_find(stencil->module, stencil->block, reference, &location);

    if (!ok || location.is_substitute) {
        return ok;
    }
    ok = is_first || location.rank == access->rank;
    access->rank = location.rank;
    for (int dim = 0; ok && dim < location.rank; dim++) {
        const Coordinate *coordinate = &location.coordinates[dim];

        ok = is_first || (stencil->depths[dim] == coordinate->depth &&
                          access->strides[dim] == coordinate->stride);
        stencil->depths[dim] = coordinate->depth;
        access->strides[dim] = coordinate->stride;
    }
    if (access->border == BORDER_IGNORE) {
        access->border = location.border;
        access->border_value = location.border_value;
    }
    if (ok) {
        add_points(stencil, &location, 0, (Point){ 0 });
    }
    return ok;
}

/* Whether some iteration's `a` is another's `b`. */
static bool may_coincide(const Stencil *stencil, const Point *a, const Point *b)
{
    for (int dim = 0; dim < stencil->access->rank; dim++) {
        int64_t distance = a->offsets[dim] - b->offsets[dim];

        if (stencil->depths[dim] < 0 ? distance != 0
                                     : distance % stencil->access->strides[dim] != 0) {
            return false;
        }
    }
    return true;
}

static void count_neighbors(const Stencil *stencil)
{
    const Point *points = (const Point *)stencil->points->data;
    ArrayAccess *access = stencil->access;
    unsigned dimensions = 0;
    bool leaps = false;

    for (const Point *a = points; a < points + stencil->points->len; a++) {
        int times = 0;

        for (const Point *b = points; b < points + stencil->points->len; b++) {
            bool coincides = may_coincide(stencil, a, b);

            times += coincides;
            for (int dim = 0; coincides && dim < access->rank; dim++) {
                dimensions |= (unsigned)(a->offsets[dim] != b->offsets[dim]) << dim;
                leaps |= !expr_equal(a->fixed[dim], b->fixed[dim]);
            }
        }
        access->frequency = MAX(access->frequency, times);
    }
    access->neighbors = access->frequency - 1;
    access->neighbor_rank = __builtin_popcount(dimensions) + leaps;
    /* In `a[i - 1] + a[i - width]`, the neighbour at a row's end is in the next row. */
    if (leaps && dimensions != 0 && access->rank == 1 && access->border == BORDER_IGNORE) {
        access->border = BORDER_NEXT_DIMENSION;
    }
}

static void measure_reach(const Stencil *stencil)
{
    ArrayAccess *access = stencil->access;
    const Point *points = (const Point *)stencil->points->data;

    for (int dim = 0; dim < access->rank; dim++) {
        for (const Point *point = points; point < points + stencil->points->len; point++) {
            access->below[dim] = MAX(access->below[dim], -point->offsets[dim]);
            access->above[dim] = MAX(access->above[dim], point->offsets[dim]);
            access->strides[dim] =
                common_divisor(access->strides[dim], point->offsets[dim] - points->offsets[dim]);
        }
    }
}

/* Signed sums do not wrap, so what divides all of their terms divides them. */
static void find_spacing(Module *module, const GPtrArray *references, ArrayAccess *access)
{
    int64_t spacing = 0;

    for (guint i = 0; i < references->len; i++) {
        const Reference *reference = references->pdata[i];
        const Expr *element = reference->element;
        const Expr *offset = element == NULL ? NULL
                             : element->n_operands == 1
                                 ? expr_cast(module, TYPE_I64, element->operands[0])
                                 : expr_offset(module, element->var->rank, element->var->extents,
                                               element->n_operands, element->operands);
        int64_t constant = offset != NULL ? linear_of(module, offset).constant : 0;

        access->phase = i == 0 ? constant : access->phase;
        spacing =
            offset == NULL
                ? 1
                : common_divisor(
                      spacing,
                      expr_common_factor(module, expr_difference(module, offset,
                                                                 expr_i64(module, access->phase))));
    }
    access->spacing = MAX(spacing, 1);
    access->phase = (access->phase % access->spacing + access->spacing) % access->spacing;
}

/* A table that data picks from is read again and again; another such array may not be read at all.
 */
static void describe_irregular(Module *module, const GPtrArray *references,
                               const Footprint *footprint, ArrayAccess *access)
{
    bool is_by_data = !footprint_is_bounded(footprint);
    bool repeats = access->array->extents[0] != NULL &&
                   expr_count(module, access->array)->kind == EXPR_CONSTANT;

    for (guint i = 0; i < references->len; i++) {
        const Reference *reference = references->pdata[i];

        for (int k = 0; reference->element != NULL && k < reference->element->n_operands; k++) {
            is_by_data |= expr_is_data(reference->element->operands[k]);
        }
        repeats |= reference->loops->len > 1;
    }
    *access = (ArrayAccess){ .array = access->array,
                             .pattern = is_by_data ? PATTERN_ARBITRARY : PATTERN_COMPLEX,
                             .frequency =
                                 is_by_data && !repeats ? FREQUENCY_SELDOM : FREQUENCY_FREQUENT };
}

static void describe(Module *module, const Block *block, const GPtrArray *references,
                     const Footprint *footprint, ArrayAccess *access)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    Stencil stencil = { .module = module, .block = block, .access = access, .points = points };
    bool is_linear = true;
    bool is_seldom = true;

    for (guint i = 0; i < references->len; i++) {
        is_linear = is_linear && add_reference(&stencil, references->pdata[i]);
        is_seldom &= ((const Reference *)references->pdata[i])->is_by_data;
    }
    if (is_linear && points->len > 0 && points->len < MAX_POINTS) {
        count_neighbors(&stencil);
        measure_reach(&stencil);
        access->frequency = is_seldom ? FREQUENCY_SELDOM : access->frequency;
    } else {
        describe_irregular(module, references, footprint, access);
    }
    access->reads = footprint_reads(footprint);
    access->writes = footprint_writes(footprint);
    find_spacing(module, references, access);
}

GPtrArray *accesses_describe(Module *module, const GPtrArray *params, const Block *block,
                             const GPtrArray *footprints)
{
    const GPtrArray *references = references_find(module, block);
    GPtrArray *accesses = module_list(module);

    for (guint i = 0; i < params->len; i++) {
        const Var *param = params->pdata[i];
        const Footprint *footprint = footprint_of(footprints, param);
        ArrayAccess *access = param->rank > 0 ? module_allocate(module, sizeof *access) : NULL;
        g_autoptr(GPtrArray) own = g_ptr_array_new();

        for (guint k = 0; access != NULL && k < references->len; k++) {
            if (((const Reference *)references->pdata[k])->array == param) {
                g_ptr_array_add(own, references->pdata[k]);
            }
        }
        if (access != NULL) {
            *access = (ArrayAccess){ .array = param, .spacing = 1 };
        }
        if (access != NULL && footprint != NULL) {
            describe(module, block, own, footprint, access);
        }
        g_ptr_array_add(accesses, access);
    }
    return accesses;
}
