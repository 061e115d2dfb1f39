/*
 * Share a kernel's parallel loops out among its work-items, however many there are.
 *
 *     before:  for i in [0, n) parallel { body }
 *     after:   let chunk = cpu_shape ? ceil(n / items) : 1
 *              for start = item * chunk; start < n; start += items * chunk {
 *                  for i in [start, min(start + chunk, n)) { body }
 *              }
 *
 * On a CPU a work-item thus runs one long stretch of the user's own loop, which vectorises; on a
 * GPU neighbours take neighbouring iterations. A band of several loops is numbered as one space,
 * and a stretch of it is cut where the innermost loop starts over.
 *
 * Needs:  no reductions.
 * Leaves: kernels without parallel loops.
 */
#include "translators/core/build.h"
#include "translators/core/loops.h"
#include "translators/core/passes.h"
#include "translators/core/walk.h"

static const Expr *launch_value(Module *module, Op op)
{
    return expr_op(module, op, NULL, NULL, NULL);
}

/* Appends the loop over this work-item's stretches. */
static Stmt *add_stretches(Module *module, Block *block, const Expr *total, const Expr **end)
{
    const Expr *one = expr_integer(module, TYPE_I64, 1);
    const Expr *items = launch_value(module, OP_ITEMS);
    const Expr *rounded =
        expr_binary(module, OP_ADD, total, expr_binary(module, OP_SUB, items, one));
    const Expr *on_cpu = expr_cast(module, TYPE_BOOL, launch_value(module, OP_CPU_SHAPE));
    const Expr *chunk = block_let(
        module, block, "chunk",
        expr_op(module, OP_SELECT, on_cpu, expr_binary(module, OP_DIV, rounded, items), one));
    Stmt *loop =
        block_count(module, block, "start",
                    expr_binary(module, OP_MUL, launch_value(module, OP_ITEM), chunk), total);
    const Expr *next = expr_binary(module, OP_ADD, expr_var(module, loop->var), chunk);

    loop->step = expr_binary(module, OP_MUL, items, chunk);
    *end = block_let(module, loop->body, "end", expr_binary(module, OP_MIN, next, total));
    return loop;
}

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

/* Declares the counters of all but the innermost loop, for the `row`th run of that one. */
static void add_outer_counters(Module *module, Block *block, const GPtrArray *band,
                               const GPtrArray *trips, const Expr *row)
{
    for (guint i = band->len - 1; i-- > 0;) {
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
    add_outer_counters(module, runs->body, band, trips, row);
    add_run(module, runs->body, band->pdata[band->len - 1], first, last);
    block_assign(module, runs->body, at, expr_binary(module, OP_ADD, origin, last));
}

static bool make_sequential(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    stmt->is_parallel = false;
    return false;
}

static Block *distribute_band(Module *module, Stmt *outer)
{
    g_autoptr(GPtrArray) band = loop_parallel_band(outer);
    g_autoptr(GPtrArray) trips = g_ptr_array_new();
    Stmt *inner = band->pdata[band->len - 1];
    Block *block = module_list(module);
    const Expr *end = NULL;

    const Expr *total = expr_integer(module, TYPE_I64, 1);
    for (guint i = 0; i < band->len; i++) {
        const Expr *count =
            block_let(module, block, "trips", loop_trip_count(module, band->pdata[i]));

        g_ptr_array_add(trips, (Expr *)count);
        total = expr_binary(module, OP_MUL, total, count);
    }
    Stmt *stretches = add_stretches(module, block, total, &end);
    const Expr *start = expr_var(module, stretches->var);
    inner->may_reorder = outer->may_reorder;
    if (band->len == 1) {
        add_run(module, stretches->body, inner, start, end);
    } else {
        add_runs(module, stretches->body, band, trips, start, end);
    }
    walk_stmts(inner->body, make_sequential, NULL);
    return block;
}

static Block *distribute(Module *module, Stmt *stmt)
{
    return stmt->is_parallel ? distribute_band(module, stmt) : NULL;
}

bool pass_distribute(Module *module)
{
    return replace_in_kernels(module, distribute);
}
