/*
 * Share a kernel's parallel loops out among its work-items, however many there are. A band of
 * several loops is numbered as one space.
 *
 *     before:  for i in [0, n) parallel { body }
 *     ranges, for a CPU:   for i in [item * chunk, min(item * chunk + chunk, n)) { body }
 *     interleave, for a GPU:  for i = item; i < n; i += items { body }
 *
 * A range is a long run of the user's own loop, which vectorises; it is cut where the innermost
 * loop of a band starts over. Interleaved work-items read neighbouring elements together. They
 * divide only 32-bit numbers: where a band may have more iterations, they add and carry instead.
 *
 * PoCL gives each of its threads a run of consecutive work-items, which the others cannot take
 * back. So for a device the ranges are paired: first, last, second, last but one, and so on. Any
 * run then has its fair part of a triangle, and of a ragged end.
 *
 * Needs:  no reductions.
 * Leaves: kernels without parallel loops.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/ir/work_groups.h"
#include "translators/core/passes/kernel/kernel.h"

#include <math.h>

/* Appends `loop`, cut down to its iterations from `first` up to `last`. */
static void add_run(Module *module, Block *block, Stmt *loop, const Expr *first, const Expr *last)
{
    const Expr *stop = block_let(module, block, "stop", loop_counter_after(module, loop, last));

    /* Only `ne` is right where the last step wraps the counter round. */
    loop->relation = loop->relation == OP_LT && expr_is_integer(loop->step, 1) ? OP_LT : OP_NE;
    loop->value = loop_counter_after(module, loop, first);
    loop->limit = expr_cast(module, type_promote(stop->type), stop);
    loop->is_parallel = false;
    g_ptr_array_add(block, loop);
}

/* Declares the counters of the first `depth` loops, for the `row`th of their iterations. */
static void add_counters(Module *module, Block *block, const GPtrArray *band, guint depth,
                         const GPtrArray *trips, const Expr *row)
{
    for (guint i = depth; i-- > 0;) {
        const Stmt *loop = band->pdata[i];
        const Expr *trip = i > 0 ? expr_binary(module, OP_REM, row, trips->pdata[i]) : row;

        block_declare(module, block, loop->var, loop_counter_after(module, loop, trip));
        row = expr_binary(module, OP_DIV, row, trips->pdata[i]);
    }
}

static void add_runs(Module *module, Block *block, const GPtrArray *band, const GPtrArray *trips,
                     const Expr *start, const Expr *end)
{
    const Expr *width = trips->pdata[band->len - 1];
    const Expr *at = block_let(module, block, "at", start);
    Stmt *runs = block_add(module, block, STMT_WHILE);
    const Expr *row = block_let(module, runs->body, "row", expr_binary(module, OP_DIV, at, width));
    const Expr *origin = expr_binary(module, OP_MUL, row, width);
    const Expr *first =
        block_let(module, runs->body, "first", expr_binary(module, OP_SUB, at, origin));
    const Expr *last =
        block_let(module, runs->body, "last",
                  expr_binary(module, OP_MIN, width, expr_binary(module, OP_SUB, end, origin)));

    runs->value = expr_binary(module, OP_LT, at, end);
    add_counters(module, runs->body, band, band->len - 1, trips, row);
    add_run(module, runs->body, band->pdata[band->len - 1], first, last);
    block_assign(module, runs->body, at, expr_binary(module, OP_ADD, origin, last));
}

static bool make_sequential(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    stmt->is_parallel = false;
    return false;
}

/* Declares the trip count of each loop, adds it to `trips`, and returns their product. */
static const Expr *count_trips(Module *module, Block *block, const GPtrArray *band,
                               GPtrArray *trips)
{
    const Expr *total = expr_i64(module, 1);

    for (guint i = 0; i < band->len; i++) {
        const Expr *count =
            block_let(module, block, "trips", loop_trip_count(module, band->pdata[i]));

        g_ptr_array_add(trips, (Expr *)count);
        total = expr_binary(module, OP_MUL, total, count);
    }
    walk_stmts(((const Stmt *)band->pdata[band->len - 1])->body, make_sequential, NULL);
    return total;
}

static Block *cut(Module *module, Stmt *outer, const Expr *stretch)
{
    if (!outer->is_parallel) {
        return NULL;
    }
    g_autoptr(GPtrArray) band = loop_parallel_band(outer);
    Stmt *inner = band->pdata[band->len - 1];
    GPtrArray *trips = module_list(module);
    Block *block = module_list(module);
    const Expr *total = count_trips(module, block, band, trips);
    const Expr *chunk = block_let(
        module, block, "chunk", expr_divide_up(module, total, expr_launch_value(module, OP_ITEMS)));
    const Expr *start =
        block_let(module, block, "start", expr_binary(module, OP_MUL, stretch, chunk));
    const Expr *end =
        block_let(module, block, "end",
                  expr_binary(module, OP_MIN, expr_binary(module, OP_ADD, start, chunk), total));

    inner->may_reorder = outer->may_reorder;
    if (band->len == 1) {
        add_run(module, block_if(module, block, expr_binary(module, OP_LT, start, end))->body,
                inner, start, end);
    } else {
        add_runs(module, block, band, trips, start, end);
    }
    return block;
}

static Block *cut_in_order(Module *module, Stmt *outer)
{
    return cut(module, outer, expr_launch_value(module, OP_ITEM));
}

static Block *cut_in_pairs(Module *module, Stmt *outer)
{
    const Expr *item = expr_launch_value(module, OP_ITEM);
    const Expr *pair = expr_binary(module, OP_DIV, item, expr_i64(module, 2));
    const Expr *last =
        expr_binary(module, OP_SUB, expr_launch_value(module, OP_ITEMS), expr_i64(module, 1));
    const Expr *is_even = expr_binary(
        module, OP_EQ, expr_binary(module, OP_REM, item, expr_i64(module, 2)), expr_i64(module, 0));

    return cut(module, outer,
               expr_op(module, OP_SELECT, is_even, pair, expr_binary(module, OP_SUB, last, pair)));
}

/* Declares the place in each loop of the band's `number`th iteration, which is below 2^32. */
static GPtrArray *add_places(Module *module, Block *block, const GPtrArray *trips,
                             const Expr *number)
{
    GPtrArray *places = module_list(module);

    for (guint i = trips->len; i-- > 1;) {
        const Expr *radix = expr_fold(
            module,
            expr_binary(module, OP_MAX, expr_i64(module, 1),
                        expr_binary(module, OP_MIN, trips->pdata[i], expr_i64(module, UINT32_MAX))),
            NULL);

        g_ptr_array_insert(places, 0,
                           (Expr *)block_let(module, block, "place",
                                             expr_divide_32(module, OP_REM, number, radix)));
        number = expr_divide_32(module, OP_DIV, number, radix);
    }
    g_ptr_array_insert(
        places, 0, (Expr *)(trips->len > 1 ? block_let(module, block, "place", number) : number));
    return places;
}

static void add_with_carry(Module *module, Block *block, const GPtrArray *trips,
                           const GPtrArray *places, const GPtrArray *strides)
{
    for (guint i = places->len; i-- > 0;) {
        const Expr *place = places->pdata[i];

        block_assign(module, block, place, expr_binary(module, OP_ADD, place, strides->pdata[i]));
        if (i > 0) {
            Block *carry =
                block_if(module, block, expr_binary(module, OP_GE, place, trips->pdata[i]))->body;

            block_assign(module, carry, place, expr_binary(module, OP_SUB, place, trips->pdata[i]));
            block_assign(module, carry, places->pdata[i - 1],
                         expr_binary(module, OP_ADD, places->pdata[i - 1], expr_i64(module, 1)));
        }
    }
}

static Block *interleave(Module *module, Stmt *outer)
{
    if (!outer->is_parallel) {
        return NULL;
    }
    g_autoptr(GPtrArray) band = loop_parallel_band(outer);
    GPtrArray *trips = module_list(module);
    Block *block = module_list(module);
    const Expr *total = count_trips(module, block, band, trips);
    const Expr *item = expr_launch_value(module, OP_ITEM);
    const Expr *items = expr_launch_value(module, OP_ITEMS);
    double known = 1;

    for (guint i = 0; i < band->len; i++) {
        known *= expr_estimate(module, loop_trip_count(module, band->pdata[i]), NULL, INFINITY);
    }
    bool carries = band->len > 1 && !(known <= UINT32_MAX);
    const GPtrArray *places = carries ? add_places(module, block, trips, item) : NULL;
    const GPtrArray *strides = carries ? add_places(module, block, trips, items) : NULL;
    Stmt *loop = block_count(module, block, "at", item, total);

    loop->step = items;
    places = carries ? places : add_places(module, loop->body, trips, expr_var(module, loop->var));
    for (guint i = 0; i < band->len; i++) {
        const Stmt *own = band->pdata[i];

        block_declare(module, loop->body, own->var,
                      loop_counter_after(module, own, places->pdata[i]));
    }
    if (carries) {
        add_with_carry(module, loop->body, trips, places, strides);
    }
    g_ptr_array_extend(loop->body, ((const Stmt *)band->pdata[band->len - 1])->body, NULL, NULL);
    return block;
}

bool pass_map_blocked(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, cut_in_order);
}

bool pass_map_blocked_pairs(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, cut_in_pairs);
}

bool pass_map_cyclic(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, interleave);
}
