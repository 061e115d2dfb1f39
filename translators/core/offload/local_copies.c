/*
 * Has each work-group copy a tile of a stencil's input, with its halo, into local memory:
 *
 *     before:  for y parallel { for x parallel { ... in[y - 1][x] ... } }
 *     after:   for each of the group's tiles {
 *                  copy, together; barrier
 *                  for each of the lane's points { ... tile[(y - y0) * 34 + x - x0 + 1] ... };
 * barrier
 *              }
 *
 * An access that may miss the tile, as a ring's does at a border, tests for that and goes to global
 * memory. So the result is right even where the description of the halo is not.
 */
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/ir/work_groups.h"
#include "translators/core/offload/placement.h"
#include "translators/core/passes/pipelines.h"

#define POINTS 512
#define WIDTH_OF_PLANE 32
#define MAX_LOCAL_BYTES (30 << 10)

typedef struct {
    Module *module;
    int rank;
    const Stmt *loops[2];
    int64_t sides[2];
    const Expr *origins[2]; /* the counters at the tile's first point */

    /* The array at hand. */
    Var *array;
    const ArrayAccess *access;
    Var *tile;
} Tiler;

static int64_t side_with_halo(const Tiler *tiler, int dim)
{
    return tiler->sides[dim] + tiler->access->below[dim] + tiler->access->above[dim];
}

static int64_t count_with_halo(const Tiler *tiler)
{
    return side_with_halo(tiler, 0) * (tiler->rank > 1 ? side_with_halo(tiler, 1) : 1);
}

static const Expr *both(Module *module, const Expr *a, const Expr *b)
{
    return a != NULL ? expr_binary(module, OP_AND, a, b) : b;
}

static const Expr *is_within(Module *module, const Expr *value, const Expr *first, const Expr *end)
{
    return both(module, expr_binary(module, OP_GE, value, first),
                expr_binary(module, OP_LT, value, end));
}

static const Expr *read_from_tile(Module *module, const Expr *expr, void *context)
{
    const Tiler *tiler = context;
    const Expr *at = expr_i64(module, 0);
    const Expr *hits = NULL;

    for (int dim = 0; expr->var == tiler->array && dim < tiler->rank; dim++) {
        const Expr *subscript = expr_cast(module, TYPE_I64, expr->operands[dim]);
        const Expr *shift =
            expr_difference(module, subscript,
                            expr_cast(module, TYPE_I64, expr_var(module, tiler->loops[dim]->var)));
        const Expr *side = expr_i64(module, side_with_halo(tiler, dim));
        const Expr *own =
            expr_binary(module, OP_ADD, expr_binary(module, OP_SUB, subscript, tiler->origins[dim]),
                        expr_i64(module, tiler->access->below[dim]));

        if (shift->kind != EXPR_CONSTANT || shift->integer < -tiler->access->below[dim] ||
            shift->integer > tiler->access->above[dim]) {
            hits = both(module, hits, is_within(module, own, expr_i64(module, 0), side));
        }
        at = expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, at, side), own);
    }
    if (expr->var != tiler->array) {
        return expr;
    }
    return hits != NULL
               ? expr_op(module, OP_SELECT, hits, expr_element(module, tiler->tile, at), expr)
               : expr_element(module, tiler->tile, at);
}

/* Returns the coordinate of the `number`th point or tile. No memory holds 2^32 tiles. */
static const Expr *coordinate_of(const Tiler *tiler, int dim, const Expr *number, const Expr *width)
{
    return tiler->rank == 1
               ? number
               : expr_divide_32(tiler->module, dim == 0 ? OP_DIV : OP_REM, number, width);
}

typedef struct {
    const Function *from;
    const Function *to;
} Carriage;

static const Expr *carry_over(Module *module, const Expr *expr, void *context)
{
    const Carriage *carriage = context;
    guint index = 0;

    return expr->kind == EXPR_VAR && g_ptr_array_find(carriage->from->params, expr->var, &index)
               ? expr_var(module, carriage->to->params->pdata[index])
               : expr;
}

/* The device may have no more of the array than the range around what is read. */
static void find_range(const Tiler *tiler, const HostCode *code, Block *block, const Expr *ends[2])
{
    Module *module = tiler->module;
    const GPtrArray *boxes = footprint_of(code->footprints, tiler->access->array)->reads;
    const Expr *count = expr_count(module, tiler->array);
    const Expr *zero = expr_i64(module, 0);
    Carriage carriage = { code->function, module_entry(module) };

    ends[0] = boxes != NULL ? count : zero;
    ends[1] = boxes != NULL ? zero : count;
    for (guint i = 0; boxes != NULL && i < boxes->len; i++) {
        const Box *box = boxes->pdata[i];

        for (int side = 0; side < 2; side++) {
            const Expr *own =
                rewrite_expr(module, side == 0 ? box->first : box->end, carry_over, &carriage);

            ends[side] = block_let(
                module, block, "end",
                expr_op(module, OP_SELECT, rewrite_expr(module, box->when, carry_over, &carriage),
                        expr_binary(module, side == 0 ? OP_MIN : OP_MAX, ends[side], own),
                        ends[side]));
        }
    }
    ends[0] = block_let(module, block, "least", expr_binary(module, OP_MAX, ends[0], zero));
    ends[1] = block_let(module, block, "most", expr_binary(module, OP_MIN, ends[1], count));
}

static void add_copy(Tiler *tiler, const HostCode *code, Block *top, Block *copies)
{
    Module *module = tiler->module;
    const Expr *ends[2];
    const Expr *subscripts[2];

    tiler->tile =
        var_new_array(module, "tile", tiler->array->type, expr_i64(module, count_with_halo(tiler)));
    tiler->tile->is_local = true;
    block_declare(module, top, tiler->tile, NULL);
    find_range(tiler, code, top, ends);
    Stmt *loop =
        block_count_by_lanes(module, copies, "point", expr_i64(module, count_with_halo(tiler)));
    const Expr *point = expr_var(module, loop->var);

    for (int dim = 0; dim < tiler->rank; dim++) {
        subscripts[dim] =
            expr_binary(module, OP_ADD,
                        expr_binary(module, OP_SUB, tiler->origins[dim],
                                    expr_i64(module, tiler->access->below[dim])),
                        coordinate_of(tiler, dim, point,
                                      expr_i64(module, side_with_halo(tiler, tiler->rank - 1))));
    }
    const Expr *at =
        block_let(module, loop->body, "at",
                  expr_offset(module, tiler->rank, tiler->array->extents, tiler->rank, subscripts));

    block_assign(module,
                 block_if(module, loop->body, is_within(module, at, ends[0], ends[1]))->body,
                 expr_element(module, tiler->tile, point), expr_element(module, tiler->array, at));
}

/* Returns whether it has copied any. */
static bool add_copies(Tiler *tiler, const HostCode *code, const ArrayPlace *places, Block *top,
                       Block *copies, Block *body)
{
    size_t local_bytes = 0;

    for (guint i = 0; i < code->function->params->len; i++) {
        tiler->array = module_entry(tiler->module)->params->pdata[i];
        tiler->access = code->accesses->pdata[i];
        size_t size_bytes = places[i].space == SPACE_LOCAL && tiler->array->rank == tiler->rank
                                ? (size_t)count_with_halo(tiler) * type_size(tiler->array->type)
                                : 0;

        if (size_bytes > 0 && local_bytes + size_bytes <= MAX_LOCAL_BYTES) {
            local_bytes += size_bytes;
            add_copy(tiler, code, top, copies);
            rewrite_exprs(tiler->module, body, read_from_tile, tiler);
        }
    }
    return local_bytes > 0;
}

static void add_points(const Tiler *tiler, const Expr *const *trips, Block *block,
                       const Block *body)
{
    Module *module = tiler->module;
    Stmt *points = block_count_by_lanes(module, block, "point", expr_i64(module, POINTS));
    const Expr *counters[2] = { NULL, NULL };
    const Expr *exists = NULL;

    g_assert(tiler->rank <= 2);
    for (int dim = 0; dim < tiler->rank; dim++) {
        counters[dim] = expr_binary(module, OP_ADD, tiler->origins[dim],
                                    coordinate_of(tiler, dim, expr_var(module, points->var),
                                                  expr_i64(module, WIDTH_OF_PLANE)));
        exists =
            both(module, exists,
                 expr_binary(module, OP_LT,
                             expr_binary(module, OP_SUB, counters[dim],
                                         expr_cast(module, TYPE_I64, tiler->loops[dim]->value)),
                             trips[dim]));
    }
    Block *inside = block_if(module, points->body, exists)->body;

    for (int dim = 0; dim < tiler->rank; dim++) {
        block_declare(module, inside, tiler->loops[dim]->var,
                      expr_cast(module, tiler->loops[dim]->var->type, counters[dim]));
    }
    g_ptr_array_extend(inside, (Block *)body, NULL, NULL);
}

static bool make_sequential(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    stmt->is_parallel = false;
    return false;
}

/* Returns the launch, or NULL if nothing is copied. */
static Block *tile_band(Tiler *tiler, const HostCode *code, const ArrayPlace *places)
{
    Module *module = tiler->module;
    Block *host = module_list(module);
    Block *top = module_list(module);
    Block *body = tiler->loops[1]->body; /* the inner one, which may be the only one */
    const Expr *trips[2] = { NULL, NULL };
    const Expr *across = NULL;
    const Expr *n_tiles = expr_i64(module, 1);

    for (int dim = 0; dim < tiler->rank; dim++) {
        trips[dim] = block_let(module, host, "trips", loop_trip_count(module, tiler->loops[dim]));
        across = expr_divide_up(module, trips[dim], expr_i64(module, tiler->sides[dim]));
        n_tiles = expr_binary(module, OP_MUL, n_tiles, across);
    }
    Stmt *tiles = block_count(module, module_list(module), "number", expr_group(module), n_tiles);

    tiles->step = expr_groups(module);
    for (int dim = 0; dim < tiler->rank; dim++) {
        const Expr *before = expr_binary(
            module, OP_MUL, coordinate_of(tiler, dim, expr_var(module, tiles->var), across),
            expr_i64(module, tiler->sides[dim]));

        tiler->origins[dim] =
            block_let(module, tiles->body, "origin",
                      expr_binary(module, OP_ADD,
                                  expr_cast(module, TYPE_I64, tiler->loops[dim]->value), before));
    }
    if (!add_copies(tiler, code, places, top, tiles->body, body)) {
        return NULL;
    }
    walk_stmts(body, make_sequential, NULL);
    block_add(module, tiles->body, STMT_BARRIER);
    add_points(tiler, trips, tiles->body, body);
    block_add(module, tiles->body, STMT_BARRIER);
    g_ptr_array_add(top, tiles);
    block_flatten(module, top);
    const Expr *spread =
        expr_op(module, OP_SPREAD, expr_binary(module, OP_MUL, n_tiles, expr_i64(module, POINTS)),
                expr_i64(module, 0), NULL);

    outline_as_launch(module, module_entry(module), top, block_let(module, host, "items", spread),
                      host);
    return host;
}

static bool declares_array(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_DECLARE && stmt->var->rank > 0;
}

static bool can_tile(Module *module, const GPtrArray *band)
{
    bool can =
        band->len <= 2 && !walk_stmts(((const Stmt *)band->pdata[0])->body, declares_array, NULL);

    for (guint i = 0; can && i < band->len; i++) {
        const Stmt *loop = band->pdata[i];

        can = loop->reductions->len == 0 && loop_constant_step(module, loop) == 1 &&
              (loop->relation == OP_LT || loop->relation == OP_LE) && expr_is_plain(loop->value) &&
              expr_is_plain(loop->limit);
    }
    return can;
}

bool local_copies_add(Module *copy, const HostCode *code, const ArrayPlace *places)
{
    Block *body = module_entry(copy)->body;
    bool has_any = false;

    if (!passes_run(copy, (Pass[]){ PASS(deepen_bands), END_OF_PASSES }, NULL, NULL)) {
        return false;
    }
    for (guint i = body->len; i-- > 0;) {
        Stmt *loop = body->pdata[i];
        g_autoptr(GPtrArray) band = loop->is_parallel ? loop_parallel_band(loop) : NULL;

        if (band != NULL && can_tile(copy, band)) {
            Tiler tiler = { .module = copy,
                            .rank = (int)band->len,
                            .loops = { loop, band->pdata[band->len - 1] },
                            .sides = { band->len == 1 ? POINTS : POINTS / WIDTH_OF_PLANE,
                                       WIDTH_OF_PLANE } };
            const Block *launch = tile_band(&tiler, code, places);

            if (launch != NULL) {
                block_replace(body, i, launch);
                has_any = true;
            }
        }
    }
    return has_any;
}
