/*
 * For a GPU: have a work-group take a few iterations of a loop that runs along rows or columns, as
 * a matrix-vector product does. All its work-items fetch the operands, so that the reads are
 * coalesced and many are under way at once. One work-item for each row then uses them in the
 * source's order.
 *
 *     before:  for i parallel { for j { y[i] += a[i][j] * x[j] } }
 *     after:   for each of the group's blocks of rows {
 *                  for each strip of j {
 *                      copy a and x into local memory, together; barrier
 *                      if the lane has a row { for j in the strip { y[i] += ... } }; barrier
 *                  }
 *              }
 *
 * The loop as it was remains for sizes at which this would not pay.
 *
 * Needs:  flat accesses, and bands that are as deep as they can be.
 * Leaves: launches beside the parallel loops.
 */
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/ir/work_groups.h"
#include "translators/core/passes/kernel/kernel.h"

/* A warp reads along a row. Across rows, a few lanes are enough to use up what memory delivers. */
#define LANES_A_ROW 32
#define LANES_A_COLUMN 8

#define MAX_STRIP 128
#define MIN_STRIP 32
#define MAX_TILES_BYTES (24 << 10)

/* With this many iterations, a loop whose reads are coalesced fills a GPU as it is. */
#define MANY_ROWS 32768

/* Most lanes wait while the arithmetic is done, so there must be little of it. */
#define MAX_NODES_AN_OPERAND 24

/* Elements that are no further apart than this share what memory delivers. */
#define MAX_NEAR_STRIDE 2

typedef enum { ALONG_ROWS, ALONG_COLUMNS, SAME_FOR_ALL, N_LAYOUTS } Layout;

typedef struct {
    const Expr *element;
    const Expr *index; /* in the two counters, and what the parallel loop keeps */
    Layout layout;
} Operand;

typedef struct {
    Module *module;
    Stmt *outer;
    Stmt *inner;
    GArray *operands;
    int counts[N_LAYOUTS];
    int n_nodes;
    int64_t strip;
} Sweep;

/* The kernel's values. */
typedef struct {
    int64_t lanes_a_row;
    const Expr *rows;  /* of a block */
    const Expr *first; /* row of the block */
    const Expr *left;  /* rows in it */
    const Expr *has_row;
    Block *top;
} Group;

static void sweep_clear(Sweep *sweep)
{
    g_array_unref(sweep->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

/* Writes `index` without the scalars that only name a part of it. */
static const Expr *written_out(Module *module, const Block *block, const Expr *index)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->value != NULL && expr_uses(index, stmt->var) &&
            expr_is_plain(stmt->value) && !block_assigns(block, stmt->var) &&
            expr_fits(index, EASY_DEPTH)) {
            index = expr_replace(module, index, expr_var(module, stmt->var), stmt->value);
        }
    }
    return index;
}

static bool is_near(const Expr *slope)
{
    return slope->kind == EXPR_CONSTANT && slope->integer >= -MAX_NEAR_STRIDE &&
           slope->integer <= MAX_NEAR_STRIDE;
}

static const Expr *index_at(const Sweep *sweep, const Expr *index, const Expr *row,
                            const Expr *column)
{
    Module *module = sweep->module;

    index = expr_replace(module, index, expr_var(module, sweep->outer->var),
                         loop_counter_after(module, sweep->outer, row));
    return expr_replace(module, index, expr_var(module, sweep->inner->var),
                        loop_counter_after(module, sweep->inner, column));
}

static Layout layout_of(const Sweep *sweep, const Expr *index)
{
    Module *module = sweep->module;
    const Expr *down = expr_slope(module, index, sweep->outer->var);
    const Expr *across = expr_slope(module, index, sweep->inner->var);
    const Expr *zero = expr_i64(module, 0);

    if (down == NULL || across == NULL || expr_is_integer(across, 0) ||
        !loop_keeps(sweep->outer, index_at(sweep, index, zero, zero))) {
        return N_LAYOUTS;
    }
    return expr_is_integer(down, 0)            ? SAME_FOR_ALL
           : is_near(across) && !is_near(down) ? ALONG_ROWS
           : is_near(down) && !is_near(across) ? ALONG_COLUMNS
                                               : N_LAYOUTS;
}

static bool has_operand(const Sweep *sweep, const Expr *element)
{
    for (guint i = 0; i < sweep->operands->len; i++) {
        if (expr_equal(g_array_index(sweep->operands, Operand, i).element, element)) {
            return true;
        }
    }
    return false;
}

/* An element that only some iterations read might not exist. */
static bool is_always_read(const Block *body, const Expr *element)
{
    for (guint i = 0; i < body->len; i++) {
        const Stmt *stmt = body->pdata[i];

        if (stmt->value != NULL && expr_surely_reads(stmt->value, element)) {
            return true;
        }
    }
    return false;
}

static bool find_operand(const Expr *expr, void *context)
{
    Sweep *sweep = context;
    Module *module = sweep->module;

    sweep->n_nodes += type_is_real(expr->type) || expr->kind == EXPR_ELEMENT;
    if (expr->kind != EXPR_ELEMENT || expr->var->space != SPACE_GLOBAL || expr->type == TYPE_BOOL ||
        has_operand(sweep, expr) || block_writes(sweep->outer->body, expr->var) ||
        !is_always_read(sweep->inner->body, expr)) {
        return false;
    }
    const Expr *index = written_out(module, sweep->outer->body,
                                    written_out(module, sweep->inner->body, expr->operands[0]));
    Operand operand = { expr, index, layout_of(sweep, index) };

    if (operand.layout != N_LAYOUTS) {
        g_array_append_val(sweep->operands, operand);
        sweep->counts[operand.layout]++;
    }
    return false;
}

static bool is_costly(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_MATH && expr->op != OP_FABS &&
            expr->op != OP_FMA && expr->op != OP_FMIN && expr->op != OP_FMAX);
}

/* All lanes of a group have to reach the barriers, so the bounds are the same for every row. */
static Sweep sweep_of(Module *module, Stmt *outer, Stmt *inner)
{
    Sweep sweep = { module, outer, inner, .operands = g_array_new(FALSE, FALSE, sizeof(Operand)) };

    if (loop_counts_up(module, inner) && loop_is_innermost(inner) &&
        loop_keeps(outer, inner->value) && loop_keeps(outer, inner->limit) &&
        !block_may_leave(inner->body) && !walk_exprs(inner->body, is_costly, NULL)) {
        walk_exprs(inner->body, find_operand, &sweep);
    }
    return sweep;
}

/* An odd number of words parts the rows, so that they begin in different banks. */
static int64_t pitch_of(const Sweep *sweep, const Operand *operand)
{
    return sweep->strip + MAX(BANK_BYTES / (int64_t)type_size(operand->element->type), 1);
}

static int64_t tile_count(const Sweep *sweep, const Operand *operand, int64_t lanes_a_row)
{
    return operand->layout == SAME_FOR_ALL ? sweep->strip
                                           : MAX_LANES / lanes_a_row * pitch_of(sweep, operand);
}

/* Chooses the longest strip that fits. Returns the bytes that its tiles take, or 0. */
static int64_t fit(Sweep *sweep, int64_t lanes_a_row, int64_t room_bytes)
{
    int n_matrices = sweep->counts[ALONG_ROWS] + sweep->counts[ALONG_COLUMNS];

    for (sweep->strip = MAX_STRIP;
         sweep->n_nodes <= n_matrices * MAX_NODES_AN_OPERAND && sweep->strip >= MIN_STRIP;
         sweep->strip /= 2) {
        int64_t size_bytes = 0;

        for (guint i = 0; i < sweep->operands->len; i++) {
            const Operand *operand = &g_array_index(sweep->operands, Operand, i);

            size_bytes += tile_count(sweep, operand, lanes_a_row) *
                          (int64_t)type_size(operand->element->type);
        }
        if (size_bytes <= room_bytes) {
            return size_bytes;
        }
    }
    return 0;
}

static const Expr *tile_element(const Sweep *sweep, const Operand *operand, Var *tile,
                                const Expr *row, const Expr *column)
{
    Module *module = sweep->module;
    int64_t pitch = operand->layout == SAME_FOR_ALL ? 0 : pitch_of(sweep, operand);

    return expr_element(module, tile,
                        expr_binary(module, OP_ADD,
                                    expr_binary(module, OP_MUL, row, expr_i64(module, pitch)),
                                    column));
}

/* Appends the copy of `width` columns from `start` on, and returns the tile. */
static Var *fetch(const Sweep *sweep, const Group *group, const Operand *operand, const Expr *start,
                  const Expr *width, Block *block)
{
    Module *module = sweep->module;
    Var *tile = var_new_array(module, "tile", operand->element->type,
                              expr_i64(module, tile_count(sweep, operand, group->lanes_a_row)));
    const Expr *strip = expr_i64(module, sweep->strip);
    bool is_down = operand->layout == ALONG_COLUMNS;
    Stmt *loop = block_count_by_lanes(
        module, block, "e",
        operand->layout == SAME_FOR_ALL ? strip : expr_binary(module, OP_MUL, group->rows, strip));
    const Expr *e = expr_var(module, loop->var);
    const Expr *run = is_down ? group->rows : strip;
    const Expr *row = block_let(module, loop->body, "row",
                                expr_divide_32(module, is_down ? OP_REM : OP_DIV, e, run));
    const Expr *column = block_let(module, loop->body, "column",
                                   expr_divide_32(module, is_down ? OP_DIV : OP_REM, e, run));
    const Expr *exists = expr_binary(module, OP_AND, expr_binary(module, OP_LT, row, group->left),
                                     expr_binary(module, OP_LT, column, width));
    const Expr *index =
        index_at(sweep, operand->index, expr_binary(module, OP_ADD, group->first, row),
                 expr_binary(module, OP_ADD, start, column));

    tile->is_local = true;
    block_declare(module, group->top, tile, NULL);
    block_assign(module, block_if(module, loop->body, exists)->body,
                 tile_element(sweep, operand, tile, row, column),
                 expr_element(module, operand->element->var, index));
    return tile;
}

static void add_strips(const Sweep *sweep, const Group *group, Block *block)
{
    Module *module = sweep->module;
    const Expr *zero = expr_i64(module, 0);
    const Expr *trips = block_let(module, block, "trips", loop_trip_count(module, sweep->inner));
    Stmt *strips = block_count(module, block, "start", zero, trips);
    const Expr *start = expr_var(module, strips->var);
    Block *uses = module_list(module);

    strips->step = expr_i64(module, sweep->strip);
    const Expr *width = block_let(
        module, strips->body, "width",
        expr_binary(module, OP_MIN, strips->step, expr_binary(module, OP_SUB, trips, start)));
    Stmt *steps =
        block_count(module, block_if(module, uses, group->has_row)->body, "step", zero, width);
    const Expr *step = expr_var(module, steps->var);

    block_declare(
        module, steps->body, sweep->inner->var,
        loop_counter_after(module, sweep->inner, expr_binary(module, OP_ADD, start, step)));
    g_ptr_array_extend(steps->body, sweep->inner->body, NULL, NULL);
    for (guint i = 0; i < sweep->operands->len; i++) {
        const Operand *operand = &g_array_index(sweep->operands, Operand, i);
        Var *tile = fetch(sweep, group, operand, start, width, strips->body);

        block_replace_expr(
            module, steps->body, operand->element,
            tile_element(sweep, operand, tile, expr_launch_value(module, OP_LANE), step));
    }
    block_add(module, strips->body, STMT_BARRIER);
    g_ptr_array_extend(strips->body, uses, NULL, NULL);
    block_add(module, strips->body, STMT_BARRIER);
}

/* Scalars outlive the barriers, so all lanes declare them. */
static void add_for_row(Module *module, const Group *group, Stmt *stmt, Block *block)
{
    if (stmt->kind != STMT_DECLARE) {
        g_ptr_array_add(block_if(module, block, group->has_row)->body, stmt);
        return;
    }
    const Expr *nothing = expr_integer(module, stmt->var->type, 0);

    block_declare(module, block, stmt->var, nothing);
    if (stmt->value != NULL) {
        block_assign(module, block_if(module, block, group->has_row)->body,
                     expr_var(module, stmt->var), stmt->value);
    }
}

/* Returns the body of a loop over the group's blocks of rows. */
static Block *add_blocks(Module *module, const Stmt *outer, Group *group, Block *kernel)
{
    const Expr *lane = expr_launch_value(module, OP_LANE);
    const Expr *trips = block_let(module, kernel, "trips", loop_trip_count(module, outer));

    group->rows =
        block_let(module, kernel, "rows",
                  expr_binary(module, OP_MAX, expr_i64(module, 1),
                              expr_divide_32(module, OP_DIV, expr_launch_value(module, OP_LANES),
                                             expr_i64(module, group->lanes_a_row))));
    Stmt *blocks = block_count(module, kernel, "first",
                               expr_binary(module, OP_MUL, expr_group(module), group->rows), trips);

    blocks->step = expr_binary(module, OP_MUL, expr_groups(module), group->rows);
    group->first = expr_var(module, blocks->var);
    group->left = block_let(
        module, blocks->body, "left",
        expr_binary(module, OP_MIN, group->rows, expr_binary(module, OP_SUB, trips, group->first)));
    group->has_row = expr_binary(module, OP_LT, lane, group->left);
    block_declare(
        module, blocks->body, outer->var,
        loop_counter_after(module, outer, expr_binary(module, OP_ADD, group->first, lane)));
    return blocks->body;
}

/* Takes `outer` apart. Returns NULL if none of its loops gains; `pays` says at which sizes. */
static Block *make_kernel(Module *module, Stmt *outer, int64_t lanes_a_row, const Expr **pays)
{
    Group group = { .lanes_a_row = lanes_a_row, .top = module_list(module) };
    Block *kernel = module_list(module);
    Block *body = add_blocks(module, outer, &group, kernel);
    int64_t room_bytes = MAX_TILES_BYTES;

    for (guint i = 0; i < outer->body->len; i++) {
        Stmt *stmt = outer->body->pdata[i];
        g_auto(Sweep) sweep = sweep_of(module, outer, stmt);
        int64_t size_bytes = fit(&sweep, lanes_a_row, room_bytes);

        if (size_bytes == 0) {
            add_for_row(module, &group, block_add_copy(module, module_list(module), stmt), body);
            continue;
        }
        sweep.inner = block_add_copy(module, module_list(module), stmt);
        add_strips(&sweep, &group, body);
        room_bytes -= size_bytes;
        *pays = expr_binary(
            module, OP_AND, *pays,
            expr_binary(module, OP_GE, loop_trip_count(module, stmt), expr_i64(module, MIN_STRIP)));
    }
    g_ptr_array_extend(group.top, kernel, NULL, NULL);
    return room_bytes < MAX_TILES_BYTES ? group.top : NULL;
}

static bool resists(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->is_parallel || stmt->kind == STMT_ATOMIC || expr_has_call(stmt->value) ||
           (stmt->kind == STMT_DECLARE && stmt->var->rank > 0);
}

/* Returns whether some loop runs along rows; and -1 if another would keep the other lanes waiting.
 */
static int classify(Module *module, Stmt *outer)
{
    int has_rows = 0;

    for (guint i = 0; has_rows >= 0 && i < outer->body->len; i++) {
        Stmt *stmt = outer->body->pdata[i];
        g_auto(Sweep) sweep = sweep_of(module, outer, stmt);

        has_rows = block_is_loop_free(block_of(module, stmt)) ? has_rows
                   : fit(&sweep, LANES_A_ROW, MAX_TILES_BYTES) == 0
                       ? -1
                       : has_rows || sweep.counts[ALONG_ROWS] > 0;
    }
    return has_rows;
}

static Block *coalesce(Module *module, const Function *host, Stmt *loop)
{
    int has_rows = loop_counts_up(module, loop) && loop->reductions->len == 0 &&
                           !block_may_leave(loop->body) && !walk_stmts(loop->body, resists, NULL)
                       ? classify(module, loop)
                       : -1;
    Block *copy = module_list(module);

    if (has_rows < 0) {
        return NULL;
    }
    const Expr *trips = loop_trip_count(module, loop);
    const Expr *pays = expr_binary(module, has_rows ? OP_GT : OP_LT, trips,
                                   expr_i64(module, has_rows ? 0 : MANY_ROWS));
    int64_t lanes_a_row = has_rows ? LANES_A_ROW : LANES_A_COLUMN;

    block_add_fresh_copy(module, copy, block_of(module, loop));
    Block *kernel = make_kernel(module, copy->pdata[0], lanes_a_row, &pays);
    Block *launch = module_list(module);
    Block *choice = module_list(module);

    pays = expr_fold(module, pays, NULL);
    if (kernel == NULL || expr_is_integer(pays, 0)) {
        return NULL;
    }
    const Expr *spread = expr_op(module, OP_SPREAD,
                                 expr_binary(module, OP_MUL, trips, expr_i64(module, lanes_a_row)),
                                 expr_i64(module, 0), NULL);

    outline_as_launch(module, host, kernel, block_let(module, launch, "items", spread), launch);
    Stmt *branch = block_if(module, choice, pays);

    branch->body = launch;
    branch->otherwise = pays->kind == EXPR_CONSTANT ? branch->otherwise : block_of(module, loop);
    return choice;
}

bool pass_coalesce(Module *module)
{
    return replace_parallel_loops(module, coalesce);
}
