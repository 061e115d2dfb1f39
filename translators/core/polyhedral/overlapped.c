/*
 * Takes a few rows at a time through all stages of a pipeline, so that what they hand on stays in
 * the cache. Each tile has short copies of the scratch arrays, and makes again the rows that it
 * shares with its neighbours:
 *
 *     before:  for y in [0, h) { t[y] = f(a[y]) }
 *              for y in [1, h - 1) { b[y] = g(t[y - 1], t[y + 1]) }
 *     after:   parallel for each tile, of the rows [p, q) { let u[q - p + 2]
 *                  for y in [p - 1, q + 1) { u[y - (p - 1)] = f(a[y]) }
 *                  for y in [p, q) { b[y] = g(u[y - 1 - (p - 1)], u[y + 1 - (p - 1)]) } }
 */
#include "translators/core/polyhedral/overlapped.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/work.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/polyhedral/stages.h"

#include <inttypes.h>

/* A tile has so many rows of its own for each that it makes again. */
#define LEAST_ROWS_A_REPEAT 6
#define LEAST_ROWS 4

/* With more for each byte that is handed on, memory is not what takes the time. */
#define MOST_OPERATIONS_A_BYTE 64

typedef struct {
    Pipeline pipeline;
    Interval rows; /* of all stages */
    int64_t height;
    int64_t repeats; /* the most that a stage makes beyond those */
} Tiling;

static double bytes_a_subscript(const Var *array)
{
    double size_bytes = (double)type_size(array->type);

    for (int dim = 1; dim < array->rank; dim++) {
        size_bytes *=
            array->extents[dim]->kind == EXPR_CONSTANT ? (double)array->extents[dim]->integer : 0;
    }
    return size_bytes;
}

static int64_t count_subscripts(const Intermediate *intermediate, int64_t height)
{
    return intermediate->slope * (height - 1) + intermediate->margins.high -
           intermediate->margins.low + 1;
}

static double tile_bytes(const Pipeline *pipeline, int64_t height)
{
    double size_bytes = 0;

    for (guint i = 0; i < pipeline->intermediates->len; i++) {
        const Intermediate *intermediate = pipeline->intermediates->pdata[i];

        size_bytes +=
            (double)count_subscripts(intermediate, height) * bytes_a_subscript(intermediate->array);
    }
    return size_bytes;
}

static bool choose_height(Module *module, const Block *body, const Goal *goal, Tiling *tiling)
{
    const Pipeline *pipeline = &tiling->pipeline;
    double cache_bytes = (double)goal->hardware.cache_bytes * goal->tile_scale;

    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline->stages->pdata[i];

        tiling->rows = interval_join(tiling->rows, stage->rows);
        tiling->repeats = MAX(tiling->repeats, stage->margins.high - stage->margins.low);
    }
    int64_t n_rows = tiling->rows.high - tiling->rows.low + 1;
    int64_t least = MAX(LEAST_ROWS_A_REPEAT * tiling->repeats, LEAST_ROWS);
    double whole_bytes = tile_bytes(pipeline, n_rows);

    tiling->height = least;
    while (2 * tiling->height * goal->hardware.threads < n_rows &&
           tile_bytes(pipeline, tiling->height + least) <= cache_bytes / 2) {
        tiling->height += least;
    }
    return whole_bytes > cache_bytes && tiling->height * goal->hardware.threads <= n_rows &&
           tile_bytes(pipeline, tiling->height) <= whole_bytes / 4 &&
           expr_estimate(module, work_estimate(module, body).operations, NULL, 0) <=
               MOST_OPERATIONS_A_BYTE * whole_bytes;
}

/* The scheduler has ways to reorder a loop that carries something, and those are worth more. */
static bool stays_scalar(Stmt *stmt, void *module)
{
    if (stmt->kind != STMT_FOR || !loop_is_innermost(stmt)) {
        return false;
    }
    stmt->is_simd = loop_is_independent(module, stmt);
    return !stmt->is_simd;
}

static bool plan(Module *module, GHashTable *values, const Goal *goal, Tiling *tiling)
{
    Function *function = module_entry(module);

    *tiling = (Tiling){ .rows = NO_INTERVAL };
    function_fold(module, function, values);
    pass_unroll_inner(module);
    return stages_find(module, function, &tiling->pipeline) &&
           choose_height(module, function->body, goal, tiling) &&
           !walk_stmts(function->body, stays_scalar, module);
}

static bool suits_a_copy(const Module *module, const Goal *goal)
{
    const GPtrArray *params = module_entry(module)->params;
    g_autoptr(Module) copy = module_copy(module, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Tiling tiling;

    for (guint i = 0; copy != NULL && i < params->len; i++) {
        const Expr *value = g_hash_table_lookup(goal->values, params->pdata[i]);

        if (value != NULL) {
            g_hash_table_insert(values, module_entry(copy)->params->pdata[i], (Expr *)value);
        }
    }
    return copy != NULL && plan(copy, values, goal, &tiling);
}

typedef struct {
    const Var *from;
    Var *to;
    const Expr *origin;
} Window;

static const Expr *move_into_window(Module *module, const Expr *expr, void *context)
{
    const Window *window = context;
    const Expr *subscripts[IR_MAX_RANK] = { NULL };

    if (expr->var != window->from) {
        return expr;
    }
    for (int dim = 0; dim < expr->n_operands; dim++) {
        subscripts[dim] =
            dim > 0 ? expr->operands[dim]
                    : expr_binary(module, OP_SUB, expr_cast(module, TYPE_I64, expr->operands[0]),
                                  window->origin);
    }
    return expr_access(module, EXPR_ELEMENT, window->to, expr->n_operands, subscripts);
}

static const Expr *shifted(Module *module, const Expr *value, int64_t by)
{
    return expr_binary(module, OP_ADD, value, expr_i64(module, by));
}

static void shrink(Module *module, const Intermediate *intermediate, const Expr *top,
                   int64_t height, Block *stages, Block *tile)
{
    const Var *array = intermediate->array;
    Var *window = var_new(module, array->name, array->type);
    const Expr *start = expr_binary(module, OP_MUL, top, expr_i64(module, intermediate->slope));

    window->rank = array->rank;
    for (int dim = 0; dim < array->rank; dim++) {
        window->extents[dim] = dim > 0 ? array->extents[dim]
                                       : expr_i64(module, count_subscripts(intermediate, height));
    }
    block_declare(module, tile, window, NULL);
    rewrite_exprs(module, stages, move_into_window,
                  &(Window){ array, window,
                             block_let(module, tile, "origin",
                                       shifted(module, start, intermediate->margins.low)) });
}

static const Expr *clamp_row(Module *module, const Stage *stage, const Expr *row, Block *tile)
{
    const Expr *within = expr_binary(
        module, OP_MIN, expr_binary(module, OP_MAX, row, expr_i64(module, stage->rows.low)),
        expr_i64(module, stage->rows.high + 1));

    return block_let(module, tile, "row", expr_cast(module, stage->loop->var->type, within));
}

static void write_tiles(Module *module, Function *function, const Goal *goal, const Tiling *tiling)
{
    const Pipeline *pipeline = &tiling->pipeline;
    Block *stages = function->body;

    function->body = module_list(module);
    Stmt *tiles =
        block_count(module, function->body, "tile", expr_i64(module, 0),
                    expr_i64(module, (tiling->rows.high - tiling->rows.low) / tiling->height + 1));
    const Expr *top = block_let(module, tiles->body, "top",
                                shifted(module,
                                        expr_binary(module, OP_MUL, expr_var(module, tiles->var),
                                                    expr_i64(module, tiling->height)),
                                        tiling->rows.low));

    tiles->is_parallel = goal->may[MAY_SHARE] && goal->hardware.threads > 1;
    for (guint i = 0; i < pipeline->intermediates->len; i++) {
        shrink(module, pipeline->intermediates->pdata[i], top, tiling->height, stages, tiles->body);
    }
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline->stages->pdata[i];

        stage->loop->value =
            clamp_row(module, stage, shifted(module, top, stage->margins.low), tiles->body);
        stage->loop->limit = clamp_row(
            module, stage, shifted(module, top, tiling->height + stage->margins.high), tiles->body);
        stage->loop->relation = OP_LT;
        g_ptr_array_add(tiles->body, stage->loop);
    }
}

static const char *label_of(const Goal *goal, const Var *var)
{
    const char *label = goal->labels != NULL ? g_hash_table_lookup(goal->labels, var) : NULL;

    return label != NULL ? label : var->name;
}

static void describe(const Goal *goal, const Tiling *tiling, GString *out)
{
    const Pipeline *pipeline = &tiling->pipeline;

    g_string_append_printf(
        out, "  Schedule:\n    for overlapped tiles of %" PRId64 " rows%s\n", tiling->height,
        goal->may[MAY_SHARE] && goal->hardware.threads > 1 ? ", in parallel" : "");
    for (guint i = 0; i < pipeline->intermediates->len; i++) {
        const Intermediate *intermediate = pipeline->intermediates->pdata[i];

        g_string_append_printf(out, "      %s shrinks to %.0f kB\n",
                               label_of(goal, intermediate->array),
                               (double)count_subscripts(intermediate, tiling->height) *
                                   bytes_a_subscript(intermediate->array) / 1e3);
    }
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline->stages->pdata[i];

        g_string_append_printf(out, "      the loop of line %d, with %" PRId64 " rows more\n",
                               (int)stage->loop->position.line,
                               stage->margins.high - stage->margins.low);
    }
}

bool overlapped_tile(Module *module, Function *function, const Goal *goal, Optimised *optimised,
                     GString *explanation)
{
    bool has_scratch = false;
    Tiling tiling;

    for (guint i = 0; i < function->params->len; i++) {
        has_scratch |= ((const Var *)function->params->pdata[i])->is_scratch;
    }
    if (!has_scratch || function->body->len < 2 || !goal->is_specialised ||
        goal->hardware.is_device || !goal->may[MAY_FUSE] || !goal->may[MAY_TILE] ||
        !goal->may[MAY_VECTORISE] || !suits_a_copy(module, goal) ||
        !plan(module, goal->values, goal, &tiling)) {
        return false;
    }
    if (explanation != NULL) {
        describe(goal, &tiling, explanation);
    }
    write_tiles(module, function, goal, &tiling);
    bool is_shared = ((const Stmt *)function->body->pdata[0])->is_parallel;

    *optimised = (Optimised){ .gains = true, .shared = is_shared, .launches = is_shared };
    return true;
}
