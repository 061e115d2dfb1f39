/*
 * Writes one tile of a contraction for a CPU, as a tuned library would:
 *
 *     copy each operand into panels, in the order in which they will be read
 *     for each few rows and columns of the result:
 *         load them into registers; for k { update all of them } store them
 *
 * Each element is updated as the source does it, and in the same order. The registers go through
 * the part of the depth that all their elements share, and a triangle's corners are done one by
 * one. Lanes past an edge work on zeros, and are never stored.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

#include "translators/core/polyhedral/nest/contraction.h"

#define MAX_ROWS 8
#define MAX_LANES 16

/* One panel of columns stays in the first cache, while those of rows come by from the second. A
 * shallower one would load and store the result too often. */
#define PANEL_BYTES (16 << 10)
#define MIN_DEPTH 208
#define MAX_DEPTH 384

typedef struct {
    Module *module;
    const Contraction *contraction;
    Microtile microtile;
    Bounds bounds;
    int64_t depth;       /* of a panel */
    GPtrArray *packs[2]; /* a Var for each operand */

    /* Of the microtile at hand. */
    const Expr *panels[2];
    const Expr *origins[2];
    Var *part; /* its elements, row by row */
} Writer;

Microtile microtile_for(const Contraction *contraction, const Hardware *hardware)
{
    int64_t size = (int64_t)MAX(type_size(contraction->target->type), 4);
    int64_t lanes = CLAMP(hardware->vector_bytes / size, 2, MAX_LANES);
    int64_t vectors = hardware->n_vectors > 16 ? 3 : 2;
    int64_t n_columns = contraction->operands[ROLE_COLUMN]->len;
    int64_t spare =
        hardware->n_vectors - vectors * n_columns - contraction->operands[ROLE_ROW]->len - 1;

    return (Microtile){ { CLAMP(spare / vectors, 2, MAX_ROWS), vectors * lanes,
                          CLAMP(PANEL_BYTES / (vectors * lanes * size * n_columns), MIN_DEPTH,
                                MAX_DEPTH) },
                        lanes };
}

static const Expr *number(const Writer *writer, int64_t value)
{
    return expr_i64(writer->module, value);
}

static const Expr *plus(const Writer *writer, const Expr *a, const Expr *b)
{
    return expr_binary(writer->module, OP_ADD, a, b);
}

static const Expr *times(const Writer *writer, const Expr *a, int64_t b)
{
    return expr_binary(writer->module, OP_MUL, a, number(writer, b));
}

/* Appends a loop, sets `counter`, and returns the body. */
static Block *add_loop(const Writer *writer, Block *block, const char *hint, const Expr *first,
                       const Expr *end, const Expr **counter)
{
    Stmt *loop = block_count(writer->module, block, hint, first, end);

    *counter = expr_var(writer->module, loop->var);
    return loop->body;
}

static Block *add_count(const Writer *writer, Block *block, const char *hint, int64_t count,
                        const Expr **counter)
{
    return add_loop(writer, block, hint, number(writer, 0), number(writer, count), counter);
}

static const Expr *count_panels(const Writer *writer, Role side)
{
    return expr_divide_up(
        writer->module,
        expr_binary(writer->module, OP_SUB, writer->bounds.end[side], writer->bounds.first[side]),
        number(writer, writer->microtile.size[side]));
}

static const Expr *panel_origin(const Writer *writer, Role side, const Expr *panel)
{
    return plus(writer, writer->bounds.first[side],
                times(writer, panel, writer->microtile.size[side]));
}

static const Expr *packed(const Writer *writer, Role side, guint operand, const Expr *panel,
                          const Expr *k, const Expr *lane)
{
    const Expr *step =
        plus(writer, times(writer, panel, writer->depth),
             expr_binary(writer->module, OP_SUB, k, writer->bounds.first[ROLE_DEPTH]));

    return expr_element(writer->module, writer->packs[side]->pdata[operand],
                        plus(writer, times(writer, step, writer->microtile.size[side]), lane));
}

/* Left to itself, LLVM writes such a loop out, and then gathers across the one around it. */
static bool mark_if_contiguous(Stmt *loop, void *unused G_GNUC_UNUSED)
{
    loop->is_simd = loop->kind == STMT_FOR && loop_is_innermost(loop) &&
                    loop_count_leaps(loop->body, loop->var) == 0;
    return false;
}

/* An operand is read only where some iteration reads it. */
static void pack_step(const Writer *writer, Role side, const Expr *panel, const Expr *k,
                      Block *block)
{
    Module *module = writer->module;
    const Contraction *contraction = writer->contraction;
    const GPtrArray *operands = contraction->operands[side];
    const Expr *origin = block_let(module, block, "origin", panel_origin(writer, side, panel));
    const Expr *last = plus(writer, origin, number(writer, writer->microtile.size[side] - 1));
    Stmt *branch = block_if(module, block,
                            expr_binary(module, OP_AND,
                                        contraction_has(module, contraction, &writer->bounds, !side,
                                                        (const Expr *[]){ origin, origin, k }),
                                        contraction_has(module, contraction, &writer->bounds, !side,
                                                        (const Expr *[]){ last, last, k })));

    for (int is_edge = 0; is_edge <= 1; is_edge++) {
        const Expr *lane = NULL;
        Block *body = add_count(writer, is_edge ? branch->otherwise : branch->body, "lane",
                                writer->microtile.size[side], &lane);
        const Expr *point[] = { plus(writer, origin, lane), plus(writer, origin, lane), k };

        for (guint i = 0; i < operands->len; i++) {
            const Expr *value = contraction_at(module, contraction,
                                               ((const Operand *)operands->pdata[i])->value, point);

            if (is_edge) {
                value = expr_op(module, OP_SELECT,
                                contraction_has(module, contraction, &writer->bounds, !side, point),
                                value, expr_integer(module, value->type, 0));
            }
            block_assign(module, body, packed(writer, side, i, panel, k, lane), value);
        }
    }
    walk_stmts(branch->body, mark_if_contiguous, NULL);
}

static void pack(Writer *writer, Role side, int64_t size, Block *block)
{
    Module *module = writer->module;
    const GPtrArray *operands = writer->contraction->operands[side];
    int64_t width = writer->microtile.size[side];
    bool panels_first = contraction_steps_along_depth(module, writer->contraction, side);
    const Expr *panel = NULL;
    const Expr *k = NULL;

    writer->packs[side] = module_list(module);
    for (guint i = 0; i < operands->len; i++) {
        Var *array =
            var_new_array(module, side == ROLE_ROW ? "rows" : "columns",
                          ((const Operand *)operands->pdata[i])->var->type,
                          number(writer, (size + width - 1) / width * width * writer->depth));

        block_declare(module, block, array, NULL);
        g_ptr_array_add(writer->packs[side], array);
    }
    for (int level = 0; level < 2; level++) {
        block = panels_first == (level == 0)
                    ? add_loop(writer, block, "panel", number(writer, 0),
                               count_panels(writer, side), &panel)
                    : add_loop(writer, block, "k", writer->bounds.first[ROLE_DEPTH],
                               writer->bounds.end[ROLE_DEPTH], &k);
    }
    pack_step(writer, side, panel, k, block);
}

static const Expr *part_element(const Writer *writer, const Expr *row, const Expr *column)
{
    return expr_element(
        writer->module, writer->part,
        plus(writer, times(writer, row, writer->microtile.size[ROLE_COLUMN]), column));
}

/* Appends loops over the microtile, sets the two counters and the point, and returns the body. */
static Block *add_sweep(const Writer *writer, Block *block, const Expr **lanes, const Expr **point)
{
    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        block = add_count(writer, block, side == ROLE_ROW ? "row" : "column",
                          writer->microtile.size[side], &lanes[side]);
        point[side] = plus(writer, writer->origins[side], lanes[side]);
    }
    return block;
}

static void corner_of(const Writer *writer, int corner, const Expr **point)
{
    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        point[side] =
            plus(writer, writer->origins[side],
                 number(writer, corner >> side & 1 ? writer->microtile.size[side] - 1 : 0));
    }
}

/* The iterations are convex, so what holds at the corners holds between them. */
static const Expr *is_whole(const Writer *writer)
{
    const Expr *holds = NULL;

    for (int corner = 0; corner < 4; corner++) {
        const Expr *point[N_ROLES] = { NULL };

        corner_of(writer, corner, point);
        const Expr *has = contraction_has(writer->module, writer->contraction, &writer->bounds,
                                          ROLE_DEPTH, point);

        holds = holds != NULL ? expr_binary(writer->module, OP_AND, holds, has) : has;
    }
    return holds;
}

static void move_part(const Writer *writer, const Expr *whole, bool is_store, Block *block)
{
    Module *module = writer->module;
    Stmt *branch = block_if(module, block, whole);

    for (int is_edge = 0; is_edge <= 1; is_edge++) {
        const Expr *lanes[2];
        const Expr *point[N_ROLES] = { NULL };
        Block *body = add_sweep(writer, is_edge ? branch->otherwise : branch->body, lanes, point);
        const Expr *own = part_element(writer, lanes[ROLE_ROW], lanes[ROLE_COLUMN]);
        const Expr *target =
            contraction_at(module, writer->contraction, writer->contraction->target, point);

        if (is_edge && !is_store) {
            block_assign(module, body, own, number(writer, 0));
        }
        body = is_edge ? block_if(module, body,
                                  contraction_has(module, writer->contraction, &writer->bounds,
                                                  ROLE_DEPTH, point))
                             ->body
                       : body;
        block_assign(module, body, is_store ? target : own, is_store ? own : target);
    }
    walk_stmts(branch->body, mark_if_contiguous, NULL);
}

static const Expr *update_at(const Writer *writer, const Expr *total, const Expr *k,
                             const Expr *const *lanes)
{
    GPtrArray *values[2];

    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        values[side] = module_list(writer->module);
        for (guint i = 0; i < writer->packs[side]->len; i++) {
            g_ptr_array_add(values[side],
                            (Expr *)packed(writer, side, i, writer->panels[side], k, lanes[side]));
        }
    }
    return contraction_update(writer->module, writer->contraction, total, values);
}

/* For the depth that only some elements of the microtile have. */
static void update_one_by_one(const Writer *writer, const Expr *first, const Expr *end,
                              Block *block)
{
    const Expr *lanes[2];
    const Expr *point[N_ROLES] = { NULL };
    Block *body = add_sweep(writer, add_loop(writer, block, "k", first, end, &point[ROLE_DEPTH]),
                            lanes, point);
    const Expr *total = part_element(writer, lanes[ROLE_ROW], lanes[ROLE_COLUMN]);

    body = block_if(writer->module, body,
                    contraction_has(writer->module, writer->contraction, &writer->bounds, N_ROLES,
                                    point))
               ->body;
    block_assign(writer->module, body, total, update_at(writer, total, point[ROLE_DEPTH], lanes));
}

typedef enum { PHASE_LOAD, PHASE_UPDATE, PHASE_STORE } Phase;

static void write_register(const Writer *writer, Var *vector, int64_t index, Phase phase,
                           const Expr *k, Block *block)
{
    Module *module = writer->module;
    int64_t first = index * writer->microtile.lanes;
    Stmt *loop = block_count(module, block, "lane", number(writer, 0), vector->extents[0]);
    const Expr *lane = expr_var(module, loop->var);
    const Expr *lanes[] = {
        number(writer, first / writer->microtile.size[ROLE_COLUMN]),
        plus(writer, number(writer, first % writer->microtile.size[ROLE_COLUMN]), lane)
    };
    const Expr *own = expr_element(module, vector, lane);
    const Expr *kept = part_element(writer, lanes[ROLE_ROW], lanes[ROLE_COLUMN]);

    loop->is_simd = true;
    block_assign(module, loop->body, phase == PHASE_STORE ? kept : own,
                 phase == PHASE_STORE  ? own
                 : phase == PHASE_LOAD ? kept
                                       : update_at(writer, own, k, lanes));
}

static void update_in_registers(const Writer *writer, const Expr *first, const Expr *end,
                                Block *block)
{
    Module *module = writer->module;
    const Microtile *microtile = &writer->microtile;
    GPtrArray *vectors = module_list(module);
    const Expr *k = NULL;

    while (vectors->len <
           microtile->size[ROLE_ROW] * microtile->size[ROLE_COLUMN] / microtile->lanes) {
        Var *vector =
            var_new_array(module, "sum", writer->part->type, number(writer, microtile->lanes));

        vector->is_vector = writer->contraction->is_arithmetic;
        block_declare(module, block, vector, NULL);
        g_ptr_array_add(vectors, vector);
    }
    for (Phase phase = PHASE_LOAD; phase <= PHASE_STORE; phase++) {
        Block *place = phase == PHASE_UPDATE ? add_loop(writer, block, "k", first, end, &k) : block;

        for (guint i = 0; i < vectors->len; i++) {
            write_register(writer, vectors->pdata[i], i, phase, k, place);
        }
    }
}

/* Returns the greatest or the least, over the corners, of where the depth begins or ends. */
static const Expr *extreme_depth(const Writer *writer, Op op, bool is_end, Block *block)
{
    const Expr *extreme = NULL;

    for (int corner = 0; corner < 4; corner++) {
        const Expr *point[N_ROLES] = { NULL };
        const Expr *ends[2];

        corner_of(writer, corner, point);
        contraction_range(writer->module, writer->contraction, &writer->bounds, ROLE_DEPTH, point,
                          &ends[0], &ends[1]);
        extreme =
            extreme != NULL ? expr_binary(writer->module, op, extreme, ends[is_end]) : ends[is_end];
    }
    return block_let(writer->module, block, is_end ? "end" : "first", extreme);
}

static void update_part(const Writer *writer, const Bounds *own, Block *block)
{
    Module *module = writer->module;
    const Expr *earliest = NULL;
    const Expr *latest = NULL;

    if (!contraction_ties(writer->contraction, ROLE_DEPTH)) {
        update_in_registers(writer, own->first[ROLE_DEPTH], own->end[ROLE_DEPTH], block);
        return;
    }
    contraction_widest_depth(module, writer->contraction, own, &earliest, &latest);
    latest = block_let(module, block, "latest", latest);
    const Expr *first =
        block_let(module, block, "first",
                  expr_binary(module, OP_MIN, extreme_depth(writer, OP_MAX, false, block), latest));
    const Expr *end =
        block_let(module, block, "end",
                  expr_binary(module, OP_MAX, extreme_depth(writer, OP_MIN, true, block), first));

    update_one_by_one(writer, earliest, first, block);
    update_in_registers(writer, first, end, block);
    update_one_by_one(writer, end, latest, block);
}

static void write_microtile(Writer *writer, Block *block)
{
    Module *module = writer->module;
    Bounds own = writer->bounds;

    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        own.first[side] = writer->origins[side] =
            block_let(module, block, "origin", panel_origin(writer, side, writer->panels[side]));
        own.end[side] = plus(writer, own.first[side], number(writer, writer->microtile.size[side]));
    }
    block = block_if(module, block, contraction_may_reach(module, writer->contraction, &own))->body;
    const Expr *whole = block_let(module, block, "is_whole", is_whole(writer));

    writer->part = var_new_array(
        module, "part", writer->contraction->target->type,
        number(writer, writer->microtile.size[ROLE_ROW] * writer->microtile.size[ROLE_COLUMN]));
    block_declare(module, block, writer->part, NULL);
    move_part(writer, whole, false, block);
    update_part(writer, &own, block);
    move_part(writer, whole, true, block);
}

Block *panels_make(Module *module, const Contraction *contraction, const Hardware *hardware,
                   Bounds bounds, const int64_t *sizes)
{

    Block *all = module_list(module);
    Writer writer = { .module = module,
                      .contraction = contraction,
                      .microtile = microtile_for(contraction, hardware),
                      .bounds = contraction_clip(module, contraction, bounds, all),
                      .depth = sizes[ROLE_DEPTH] };
    int64_t panel_bytes =
        writer.microtile.size[ROLE_ROW] * writer.depth *
        (int64_t)(type_size(contraction->target->type) * contraction->operands[ROLE_ROW]->len);
    int64_t in_cache = MAX(hardware->cache_bytes / 2 / panel_bytes, 1);
    Block *block =
        block_if(module, all, contraction_may_reach(module, contraction, &writer.bounds))->body;
    const Expr *chunk = NULL;

    pack(&writer, ROLE_COLUMN, sizes[ROLE_COLUMN], block);
    pack(&writer, ROLE_ROW, sizes[ROLE_ROW], block);
    const Expr *n_panels = block_let(module, block, "panels", count_panels(&writer, ROLE_ROW));

    block = add_loop(&writer, block, "chunk", number(&writer, 0),
                     expr_divide_up(module, n_panels, number(&writer, in_cache)), &chunk);
    block = add_loop(&writer, block, "panel", number(&writer, 0),
                     count_panels(&writer, ROLE_COLUMN), &writer.panels[ROLE_COLUMN]);
    block =
        add_loop(&writer, block, "panel", times(&writer, chunk, in_cache),
                 expr_binary(module, OP_MIN, n_panels,
                             times(&writer, plus(&writer, chunk, number(&writer, 1)), in_cache)),
                 &writer.panels[ROLE_ROW]);
    write_microtile(&writer, block);
    return all;
}
