/*
 * Writes a whole contraction as one kernel for a GPU. Each work-group takes a tile of the result,
 * of which each of its work-items keeps a few rows and columns in registers:
 *
 *     for each strip of the depth:
 *         copy the operands into local memory, together; barrier
 *         for k in it { update own elements }; barrier
 *
 * The shape of a tile follows from the size of the group, which the run time chooses.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/work_groups.h"
#include "translators/core/polyhedral/nest/contraction.h"

#define OWN 4     /* rows, and columns, of one work-item */
#define ACROSS 16 /* work-items along an edge, at most; see be_group() */
#define EDGE ((int64_t)OWN * ACROSS)
#define LOCAL_BYTES (16 << 10)
#define MAX_STRIP 16
#define BATCH 4 /* loads of an operand that a work-item has under way at once */
#define MAX_ITEMS (INT64_C(1) << 30)

typedef struct {
    Module *module;
    const Contraction *contraction;
    Bounds bounds;
    int64_t strip;
    GPtrArray *tiles[2];   /* a local Var for each operand */
    const Expr *across[2]; /* work-items along each edge */
    const Expr *places[2]; /* of this one among those */
    const Expr *origins[2];
    Var *part;
} Writer;

static const Expr *scale_and_add(Module *module, const Expr *a, const Expr *factor, const Expr *b)
{
    return expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, a, factor), b);
}

/* Two words more than an edge, so that work-items that copy along the depth use different banks. */
static int64_t pitch_for(Type type)
{
    return EDGE + (int64_t)2 * BANK_BYTES / (int64_t)type_size(type);
}

static const Expr *tile_element(const Writer *writer, Role side, guint operand, const Expr *step,
                                const Expr *at)
{
    Module *module = writer->module;
    Var *tile = writer->tiles[side]->pdata[operand];

    return expr_element(module, tile,
                        scale_and_add(module, step, expr_i64(module, pitch_for(tile->type)), at));
}

/* Appends loops over the work-item's elements, which lie apart, so that neighbours are its
 * neighbours'. */
static Block *add_own(const Writer *writer, Block *block, const Expr **within, const Expr **point,
                      const Expr **total)
{
    Module *module = writer->module;
    const Expr *index = expr_i64(module, 0);

    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        Stmt *loop = block_count(module, block, "own", expr_i64(module, 0), expr_i64(module, OWN));

        within[side] = scale_and_add(module, expr_var(module, loop->var), writer->across[side],
                                     writer->places[side]);
        point[side] = expr_binary(module, OP_ADD, writer->origins[side], within[side]);
        index = scale_and_add(module, index, loop->limit, expr_var(module, loop->var));
        block = loop->body;
    }
    *total = expr_element(module, writer->part, index);
    return block;
}

static void move_part(const Writer *writer, bool is_store, Block *block)
{
    Module *module = writer->module;
    const Expr *within[2];
    const Expr *point[N_ROLES] = { NULL };
    const Expr *total = NULL;
    Block *body = add_own(writer, block, within, point, &total);
    const Expr *target =
        contraction_at(module, writer->contraction, writer->contraction->target, point);

    if (!is_store) {
        block_assign(module, body, total, expr_i64(module, 0));
    }
    block_assign(
        module,
        block_if(module, body,
                 contraction_has(module, writer->contraction, &writer->bounds, ROLE_DEPTH, point))
            ->body,
        is_store ? target : total, is_store ? total : target);
}

/* Which element of a side's tile a work-item copies, as the `u`th of a batch. */
typedef struct {
    Block *body;
    const Expr *u;
    const Expr *exists;
    const Expr *step;
    const Expr *at;
} Turn;

static const Expr *count_elements(const Writer *writer, const Expr *across)
{
    return expr_binary(writer->module, OP_MUL, across,
                       expr_i64(writer->module, OWN * writer->strip));
}

static Turn add_turns(const Writer *writer, Role side, const Expr *first, Block *block)
{
    Module *module = writer->module;
    const Expr *edge = expr_binary(module, OP_MUL, writer->across[side], expr_i64(module, OWN));
    const Expr *strip = expr_i64(module, writer->strip);
    Stmt *loop = block_count(module, block, "u", expr_i64(module, 0), expr_i64(module, BATCH));
    Turn turn = { loop->body, .u = expr_var(module, loop->var) };
    const Expr *e =
        block_let(module, loop->body, "e",
                  scale_and_add(module, turn.u, expr_launch_value(module, OP_LANES), first));

    /* Neighbouring work-items are to read neighbouring elements. */
    bool along_depth = contraction_steps_along_depth(module, writer->contraction, side);

    turn.exists = expr_binary(module, OP_LT, e, count_elements(writer, writer->across[side]));
    turn.step = block_let(
        module, loop->body, "step",
        expr_divide_32(module, along_depth ? OP_REM : OP_DIV, e, along_depth ? strip : edge));
    turn.at = block_let(
        module, loop->body, "at",
        expr_divide_32(module, along_depth ? OP_DIV : OP_REM, e, along_depth ? strip : edge));
    return turn;
}

/* Appends the loads of a batch to `loads`, and its stores into local memory to `stores`. */
static void fetch_side(const Writer *writer, Role side, const Expr *start, const Expr *first,
                       Block *loads, Block *stores)
{
    Module *module = writer->module;
    const GPtrArray *operands = writer->contraction->operands[side];

    for (guint i = 0; i < operands->len; i++) {
        const Operand *operand = operands->pdata[i];
        Var *fetched =
            var_new_array(module, "fetched", operand->var->type, expr_i64(module, BATCH));

        block_declare(module, loads, fetched, NULL);
        Turn load = add_turns(writer, side, first, loads);
        Turn store = add_turns(writer, side, first, stores);
        const Expr *own = expr_binary(module, OP_ADD, writer->origins[side], load.at);
        const Expr *point[] = { own, own, expr_binary(module, OP_ADD, start, load.step) };
        const Expr *value = contraction_at(module, writer->contraction, operand->value, point);
        const Expr *is_read = expr_binary(
            module, OP_AND, load.exists,
            contraction_has(module, writer->contraction, &writer->bounds, !side, point));

        block_assign(
            module, load.body, expr_element(module, fetched, load.u),
            expr_op(module, OP_SELECT, is_read, value, expr_integer(module, value->type, 0)));
        block_assign(module, block_if(module, store.body, store.exists)->body,
                     tile_element(writer, side, i, store.step, store.at),
                     expr_element(module, fetched, store.u));
    }
}

/* A load that is stored at once is waited for, so a batch of them comes before its stores. */
static void fetch(const Writer *writer, const Expr *start, Block *block)
{
    Module *module = writer->module;
    Block *stores = module_list(module);
    Stmt *loop = block_count_by_lanes(
        module, block, "batch",
        count_elements(writer, expr_binary(module, OP_MAX, writer->across[ROLE_ROW],
                                           writer->across[ROLE_COLUMN])));

    loop->step = expr_binary(module, OP_MUL, loop->step, expr_i64(module, BATCH));
    fetch_side(writer, ROLE_ROW, start, expr_var(module, loop->var), loop->body, stores);
    fetch_side(writer, ROLE_COLUMN, start, expr_var(module, loop->var), loop->body, stores);
    g_ptr_array_extend(loop->body, stores, NULL, NULL);
}

static void update(const Writer *writer, const Expr *start, const Expr *n_steps, Block *block)
{
    Module *module = writer->module;
    Stmt *loop = block_count(module, block, "step", expr_i64(module, 0), n_steps);
    const Expr *step = expr_var(module, loop->var);
    const Expr *within[2];
    const Expr *point[N_ROLES] = { [ROLE_DEPTH] = expr_binary(module, OP_ADD, start, step) };
    const Expr *total = NULL;
    Block *body = add_own(writer, loop->body, within, point, &total);
    GPtrArray *values[2];

    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        values[side] = module_list(module);
        for (guint i = 0; i < writer->tiles[side]->len; i++) {
            g_ptr_array_add(values[side],
                            (Expr *)tile_element(writer, side, i, step, within[side]));
        }
    }
    if (contraction_ties(writer->contraction, ROLE_DEPTH)) {
        body =
            block_if(module, body,
                     contraction_has(module, writer->contraction, &writer->bounds, N_ROLES, point))
                ->body;
    }
    block_assign(module, body, total,
                 contraction_update(module, writer->contraction, total, values));
}

static void write_tile(Writer *writer, Block *block)
{
    Module *module = writer->module;

    writer->part = var_new_array(module, "part", writer->contraction->target->type,
                                 expr_i64(module, (int64_t)OWN * OWN));
    block_declare(module, block, writer->part, NULL);
    move_part(writer, false, block);
    Stmt *loop = block_count(module, block, "start", writer->bounds.first[ROLE_DEPTH],
                             writer->bounds.end[ROLE_DEPTH]);

    loop->step = expr_i64(module, writer->strip);
    const Expr *start = expr_var(module, loop->var);
    const Expr *rest = expr_binary(module, OP_SUB, loop->limit, start);

    fetch(writer, start, loop->body);
    block_add(module, loop->body, STMT_BARRIER);

    /* A constant count lets the compiler unroll it. */
    Stmt *choice = block_if(module, loop->body, expr_binary(module, OP_GE, rest, loop->step));

    update(writer, start, loop->step, choice->body);
    update(writer, start, rest, choice->otherwise);
    block_add(module, loop->body, STMT_BARRIER);
    move_part(writer, true, block);
}

static void declare_tiles(Writer *writer, Block *kernel)
{
    Module *module = writer->module;
    const Contraction *contraction = writer->contraction;
    int64_t n_operands =
        contraction->operands[ROLE_ROW]->len + contraction->operands[ROLE_COLUMN]->len;

    writer->strip = MIN(MAX_STRIP, LOCAL_BYTES / (n_operands * EDGE * (int64_t)sizeof(double)));
    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        writer->tiles[side] = module_list(module);
        for (guint i = 0; i < contraction->operands[side]->len; i++) {
            Type type = ((const Operand *)contraction->operands[side]->pdata[i])->var->type;
            Var *tile = var_new_array(module, "tile", type,
                                      expr_i64(module, writer->strip * pitch_for(type)));

            tile->is_local = true;
            block_declare(module, kernel, tile, NULL);
            g_ptr_array_add(writer->tiles[side], tile);
        }
    }
}

/* An edge is a power of two, so a shift rounds up. No memory holds 2^32 tiles. */
static const Expr *count_tiles(Module *module, const Bounds *bounds, Role side, const Expr *edge)
{
    const Expr *less = expr_binary(module, OP_SUB, edge, expr_i64(module, 1));
    const Expr *length = expr_binary(module, OP_SUB, bounds->end[side], bounds->first[side]);

    return edge->kind == EXPR_CONSTANT
               ? expr_divide_up(module, length, edge)
               : expr_binary(module, OP_SHR, expr_binary(module, OP_ADD, length, less),
                             expr_op(module, OP_POPCOUNT, less, NULL, NULL));
}

Block *local_tiles_make(Module *module, const Contraction *contraction, Bounds bounds,
                        const Expr **items)
{
    Block *kernel = module_list(module);
    Writer writer = { .module = module,
                      .contraction = contraction,
                      .bounds = contraction_clip(module, contraction, bounds, kernel) };
    const Expr *lanes = expr_launch_value(module, OP_LANES);
    const Expr *lane = expr_launch_value(module, OP_LANE);
    const Expr *edges[2];

    declare_tiles(&writer, kernel);
    writer.across[ROLE_COLUMN] = block_let(
        module, kernel, "across", expr_binary(module, OP_MIN, lanes, expr_i64(module, ACROSS)));
    writer.across[ROLE_ROW] = block_let(
        module, kernel, "down", expr_divide_32(module, OP_DIV, lanes, writer.across[ROLE_COLUMN]));
    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        writer.places[side] = block_let(module, kernel, "place",
                                        expr_divide_32(module, side == ROLE_ROW ? OP_DIV : OP_REM,
                                                       lane, writer.across[ROLE_COLUMN]));
        edges[side] = expr_binary(module, OP_MUL, writer.across[side], expr_i64(module, OWN));
    }
    const Expr *wide =
        block_let(module, kernel, "wide",
                  count_tiles(module, &writer.bounds, ROLE_COLUMN, edges[ROLE_COLUMN]));
    Stmt *loop =
        block_count(module, kernel, "tile", expr_group(module),
                    expr_binary(module, OP_MUL, wide,
                                count_tiles(module, &writer.bounds, ROLE_ROW, edges[ROLE_ROW])));

    loop->step = expr_groups(module);
    for (Role side = ROLE_ROW; side <= ROLE_COLUMN; side++) {
        writer.origins[side] =
            block_let(module, loop->body, "origin",
                      scale_and_add(module,
                                    expr_divide_32(module, side == ROLE_ROW ? OP_DIV : OP_REM,
                                                   expr_var(module, loop->var), wide),
                                    edges[side], writer.bounds.first[side]));
    }
    write_tile(&writer, loop->body);
    const Expr *wanted = expr_binary(
        module, OP_MUL,
        expr_binary(module, OP_MUL, count_tiles(module, &bounds, ROLE_ROW, expr_i64(module, EDGE)),
                    count_tiles(module, &bounds, ROLE_COLUMN, expr_i64(module, EDGE))),
        expr_i64(module, (int64_t)ACROSS * ACROSS));

    *items = expr_binary(module, OP_MIN, wanted, expr_i64(module, MAX_ITEMS));
    return kernel;
}
