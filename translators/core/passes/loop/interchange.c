/*
 * For a CPU: move a loop whose iterations are independent inside the loops in it, when it is the
 * one that steps through memory. It goes in strips, so that its scalars can become short arrays.
 *
 *     before:  for j parallel { let s = 0; for k { s += a[k][j] } b[j] = s }
 *     after:   for strip parallel {
 *                  for j in strip { s[j - low] = 0 }
 *                  for k { for j in strip { s[j - low] += a[k][j] } }
 *                  for j in strip { b[j] = s[j - low] }
 *              }
 *
 * Each iteration does what it did, in the order that it did, so no result changes.
 *
 * Needs:  sunk declarations, and subscripts that are not yet flat.
 * Leaves: innermost loops that vectorise.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"

/* Long enough for the prefetcher, and short enough for a few arrays to stay in the first cache. */
#define MAX_STRIP 512
#define STRIP_MULTIPLE 8
#define MAX_EXPANDED 8

typedef struct {
    Module *module;
    const Expr *units; /* a variable of the host function */
    const Stmt *loop;
    Block *strip; /* what is done for one strip */
    const Expr *low;
    const Expr *high;
} Jam;

/* What moving `loop` inwards would take, and bring. */
typedef struct {
    const Stmt *loop;
    GHashTable *varying; /* the variables whose values differ between its iterations */
    int n_expanded;
    int leaps_saved;
} Prospect;

/* Returns how many fewer accesses of an innermost loop would leap with `outer` inside it. */
static int count_saved(const Stmt *loop, const Stmt *outer)
{
    return loop_count_leaps(loop->body, loop->var) - loop_count_leaps(loop->body, outer->var);
}

/* A loop that steps through memory better than `outer` does stays whole, like a plain statement. */
static bool is_to_be_opened(const Stmt *stmt, const Stmt *outer)
{
    if (stmt->kind == STMT_FOR && loop_is_innermost(stmt) && !stmt->is_parallel) {
        return count_saved(stmt, outer) >= 0;
    }
    return stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE || !block_is_loop_free(stmt->body) ||
           !block_is_loop_free(stmt->otherwise);
}

static bool varies(const Expr *expr, void *varying)
{
    return expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL ||
           g_hash_table_contains(varying, expr->var);
}

static bool can_split(Prospect *prospect, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ATOMIC) {
            g_hash_table_add(prospect->varying, stmt->var);
            prospect->n_expanded +=
                stmt->kind == STMT_DECLARE && stmt->var->rank == 0 ? 1 : MAX_EXPANDED + 1;
        }
        if (!is_to_be_opened(stmt, prospect->loop)) {
            continue;
        }
        if (stmt->kind != STMT_FOR || !stmt->declares || stmt->is_parallel ||
            walk_own_exprs(stmt, varies, prospect->varying) || block_may_leave(stmt->body)) {
            return false;
        }
        if (loop_is_innermost(stmt)) {
            prospect->leaps_saved += count_saved(stmt, prospect->loop);
        } else if (!can_split(prospect, stmt->body)) {
            return false;
        }
    }
    return !block_may_leave(block);
}

static bool is_worth_jamming(Module *module, const Stmt *loop)
{
    g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
    Prospect prospect = { .loop = loop, .varying = varying };

    g_hash_table_add(varying, loop->var);
    return loop_counts_up(module, loop) && can_split(&prospect, loop->body) &&
           prospect.n_expanded <= MAX_EXPANDED && prospect.leaps_saved > 0 &&
           (loop->is_parallel || loop_is_independent(module, loop));
}

/* Appends a loop over the strip, and returns its body. */
static Block *add_sweep(const Jam *jam, Block *block)
{
    Stmt *sweep = block_count(jam->module, block, "j", jam->low, jam->high);

    sweep->var = jam->loop->var;
    return sweep->body;
}

/* Gives the variable that `declaration` makes in `block` an element for each iteration. */
static void expand(const Jam *jam, Block *block, Stmt *declaration)
{
    Module *module = jam->module;
    Var *array = var_new_array(module, declaration->var->name, declaration->var->type,
                               expr_i64(module, MAX_STRIP));
    const Expr *element = expr_element(
        module, array, expr_binary(module, OP_SUB, expr_var(module, jam->loop->var), jam->low));

    block_declare(module, jam->strip, array, NULL);
    block_replace_expr(module, block, expr_var(module, declaration->var), element);
    if (declaration->value != NULL && declaration->value->kind == EXPR_CALL) { /* which may write */
        Block *both = block_of(module, declaration);
        guint index = 0;

        block_assign(module, both, element, expr_var(module, declaration->var));
        g_ptr_array_find(block, declaration, &index);
        block_replace(block, index, both);
    } else if (declaration->value != NULL) {
        declaration->kind = STMT_ASSIGN;
        declaration->target = element;
        declaration->var = NULL;
    }
}

static Block *jam_block(const Jam *jam, Block *block)
{
    Block *jammed = module_list(jam->module);
    Block *sweep = NULL;

    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < block->len; i++) { /* before expanding adds accesses */
        if (is_to_be_opened(block->pdata[i], jam->loop)) {
            g_hash_table_add(opened, block->pdata[i]);
        }
    }
    for (guint i = block_is_loop_free(block) ? 0 : block->len; i-- > 0;) {
        if (((const Stmt *)block->pdata[i])->kind == STMT_DECLARE) {
            expand(jam, block, block->pdata[i]);
        }
    }
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (g_hash_table_contains(opened, stmt)) {
            stmt->body = jam_block(jam, stmt->body);
            g_ptr_array_add(jammed, stmt);
            sweep = NULL;
        } else {
            sweep = sweep != NULL ? sweep : add_sweep(jam, jammed);
            g_ptr_array_add(sweep, stmt);
        }
    }
    return jammed;
}

/* A parallel loop gets strips of one width, as many for each of the device's units. */
static const Expr *strip_width(const Jam *jam, const Expr *trips)
{
    Module *module = jam->module;
    const Expr *widest = expr_i64(module, MAX_STRIP);
    const Expr *multiple = expr_i64(module, STRIP_MULTIPLE);

    if (!jam->loop->is_parallel) {
        return widest;
    }
    trips = expr_binary(module, OP_MAX, trips, expr_i64(module, 1));
    const Expr *rounds =
        expr_divide_up(module, trips, expr_binary(module, OP_MUL, widest, jam->units));
    const Expr *all =
        expr_binary(module, OP_MUL, expr_binary(module, OP_MUL, rounds, jam->units), multiple);

    return expr_binary(module, OP_MUL, expr_divide_up(module, trips, all), multiple);
}

static Block *jam_loop(Module *module, const Expr *units, Stmt *loop)
{
    Block *block = module_list(module);
    Jam jam = { .module = module, .units = units, .loop = loop };
    const Expr *trips = block_let(module, block, "trips", loop_trip_count(module, loop));
    const Expr *width = block_let(module, block, "width", strip_width(&jam, trips));
    Stmt *strips = block_count(module, block, "strip", expr_i64(module, 0),
                               expr_divide_up(module, trips, width));
    const Expr *start = expr_binary(module, OP_MUL, expr_var(module, strips->var), width);

    strips->is_parallel = loop->is_parallel;
    strips->reductions = loop->reductions;
    jam.strip = strips->body;
    jam.low = block_let(module, jam.strip, "low", loop_counter_after(module, loop, start));
    jam.high = block_let(
        module, jam.strip, "high",
        loop_counter_after(
            module, loop,
            expr_binary(module, OP_MIN, expr_binary(module, OP_ADD, start, width), trips)));
    g_ptr_array_extend(jam.strip, jam_block(&jam, loop->body), NULL, NULL);
    return block;
}

static bool jam_within(Module *module, const Expr *units, Block *block, bool in_parallel)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        bool is_offloaded = in_parallel || stmt->is_parallel;

        module->position = stmt->position;
        /* An inner loop is tried first: it leaves the outer one whole, to be shared out. */
        if (jam_within(module, units, stmt->body, is_offloaded) |
            jam_within(module, units, stmt->otherwise, is_offloaded)) {
            has_changed = true;
        } else if (is_offloaded && stmt->kind == STMT_FOR && is_worth_jamming(module, stmt)) {
            block_replace(block, i, jam_loop(module, units, stmt));
            has_changed = true;
        }
    }
    return has_changed;
}

bool pass_interchange(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        Function *function = module->functions->pdata[i];
        Block *start = module_list(module);

        if (function->kind == FUNCTION_HOST &&
            jam_within(module,
                       block_let(module, start, "units", expr_launch_value(module, OP_UNITS)),
                       function->body, false)) {
            g_ptr_array_insert(function->body, 0, start->pdata[0]);
            has_changed = true;
        }
    }
    return has_changed;
}
