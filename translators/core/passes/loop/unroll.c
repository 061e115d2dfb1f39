/*
 * Write out the trips of loops whose counts are small constants.
 *
 *     before:  for c in [0, 2) { set b[4 * x + c] = t[c] }
 *     after:   set b[4 * x + 0] = t[0]; set b[4 * x + 1] = t[1]
 *
 * `unroll` takes innermost loops over a pixel's components, and those that keep a private array
 * from becoming scalars. `unroll_inner` takes all that are in an independent loop, such as a
 * stencil's window or a cipher's rounds, so that this becomes innermost and can be vectorised.
 * `unroll_strips` takes the whole strips of rows that the optimiser has put side by side, each with
 * a sum of its own. As vectors they would need gathers; written out, the sums fill each other's
 * waits.
 *
 * Needs:  subscripts that are not yet flat.
 * Leaves: longer bodies.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"

#define MAX_COMPONENTS 4
#define MAX_TRIPS 16
#define MAX_STATEMENTS 1200
#define MAX_STRIP_STATEMENTS 8
#define MIN_VECTOR_TRIPS 8

/* A device's compiler takes about a second for so many, and they may yet be copied for borders. */
#define MAX_WINDOW_TRIPS 32
#define MAX_WINDOW_STATEMENTS 400

/* Returns how often the loop runs, or INT64_MAX if it cannot be written out. */
static int64_t count_trips(Module *module, const Stmt *loop)
{
    if (loop->kind != STMT_FOR || loop->is_parallel || !loop->declares ||
        block_may_leave(loop->body) || loop->relation == OP_EQ ||
        loop_constant_step(module, loop) == 0 || !loop_keeps(loop, loop->value) ||
        !loop_keeps(loop, loop->limit)) {
        return INT64_MAX;
    }
    const Expr *trips = expr_fold(module, loop_trip_count(module, loop), NULL);

    /* As from x - 1 to x + 1. */
    if (trips->kind != EXPR_CONSTANT && loop_counts_up(module, loop) &&
        type_is_signed(loop->var->type) && type_is_signed(loop->limit->type)) {
        const Expr *end = expr_binary(module, OP_ADD, expr_cast(module, TYPE_I64, loop->limit),
                                      expr_i64(module, loop->relation == OP_LE));

        trips = expr_simplified(module, expr_binary(module, OP_SUB, end, loop->value));
    }
    return trips->kind == EXPR_CONSTANT && trips->integer >= 0 ? trips->integer : INT64_MAX;
}

static Block *one_trip(Module *module, const Stmt *loop, int64_t trip)
{
    Block *block = module_list(module);
    const Expr *counter =
        loop_counts_up(module, loop)
            ? expr_binary(module, OP_ADD, loop->value, expr_integer(module, loop->var->type, trip))
            : loop_counter_after(module, loop, expr_i64(module, trip));

    block_add_fresh_copy(module, block, loop->body);
    block_fold(module, block, loop->var, expr_fold(module, counter, NULL));
    return block;
}

static Block *unroll(Module *module, const Stmt *loop, int64_t most_trips)
{
    int64_t trips = loop_is_innermost(loop) ? count_trips(module, loop) : INT64_MAX;

    if (trips > most_trips ||
        (trips > MAX_COMPONENTS && trips * block_size(loop->body) > MAX_STATEMENTS)) {
        return NULL;
    }
    Block *block = module_list(module);

    for (int64_t trip = 0; trip < trips; trip++) {
        g_ptr_array_extend(block, one_trip(module, loop, trip), NULL, NULL);
    }
    return block;
}

typedef struct {
    const Function *function;
    const Var *counter;
} Search;

static bool is_private_element(const Expr *expr, void *context)
{
    const Search *search = context;

    return expr->kind == EXPR_ELEMENT && expr_uses(expr, search->counter) &&
           block_declares(search->function->body, expr->var);
}

static bool has_private_element(Stmt *stmt, void *search)
{
    return walk_own_exprs(stmt, is_private_element, search);
}

static Block *unroll_short(Module *module, Stmt *loop)
{
    bool is_needed =
        loop->kind == STMT_FOR && loop->limit->kind == EXPR_CONSTANT &&
        walk_stmts(loop->body, has_private_element, &(Search){ module_entry(module), loop->var });

    return unroll(module, loop, is_needed ? MAX_TRIPS : MAX_COMPONENTS);
}

/* Appends `code` without its loops, if there is `room` for that many statements. */
static bool write_out(Module *module, Block *out, const Block *code, int *room)
{
    bool fits = true;

    for (guint i = 0; fits && i < code->len; i++) {
        const Stmt *stmt = code->pdata[i];

        if (stmt->kind == STMT_FOR) {
            int64_t trips = count_trips(module, stmt);

            fits = trips <= MAX_WINDOW_TRIPS;
            for (int64_t trip = 0; fits && trip < trips; trip++) {
                fits = --*room >= 0 && write_out(module, out, one_trip(module, stmt, trip), room);
            }
        } else {
            Stmt *copy = block_add(module, out, stmt->kind);

            *copy = *stmt;
            copy->body = module_list(module);
            copy->otherwise = module_list(module);
            fits = --*room >= 0 && write_out(module, copy->body, stmt->body, room) &&
                   write_out(module, copy->otherwise, stmt->otherwise, room);
        }
    }
    return fits;
}

static bool stays_scalar(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_WHILE || stmt->kind == STMT_ATOMIC || stmt->is_parallel ||
           expr_has_call(stmt->value) || (stmt->kind == STMT_DECLARE && stmt->var->rank > 0);
}

static bool fills_vectors(Stmt *stmt, void *module)
{
    return stmt->is_simd && count_trips(module, stmt) >= MIN_VECTOR_TRIPS &&
           loop_count_leaps(stmt->body, stmt->var) == 0;
}

static Block *unroll_window(Module *module, Stmt *loop)
{
    Block *body = module_list(module);

    if (loop->kind != STMT_FOR || loop_is_innermost(loop) ||
        walk_stmts(loop->body, stays_scalar, NULL) ||
        walk_stmts(loop->body, fills_vectors, module) ||
        !write_out(module, body, loop->body, &(int){ MAX_WINDOW_STATEMENTS }) ||
        !(loop->is_parallel || loop_is_independent(module, loop))) {
        return NULL;
    }
    loop->body = body;
    return block_of(module, loop);
}

static bool is_sum_of_row(Stmt *stmt, void *loop)
{
    return stmt_accumulates(stmt, loop);
}

/* Returns the loop with its sums in scalars; or NULL, if it may use their elements otherwise. */
static Block *with_sums_in_scalars(Module *module, const Stmt *loop)
{
    Block *block = module_list(module);
    Block *stores = module_list(module);
    Block *sweep = module_list(module);

    block_add_fresh_copy(module, sweep, block_of(module, (Stmt *)loop));
    for (guint i = 0; i < loop->body->len; i++) {
        const Stmt *stmt = loop->body->pdata[i];

        if (!stmt_accumulates(stmt, loop) || stmt->target->kind != EXPR_ELEMENT ||
            !expr_is_plain(stmt->target->operands[0]) ||
            !expr_is_plain(stmt->target->operands[stmt->target->n_operands - 1]) ||
            stmt->target->n_operands > 2) {
            return NULL;
        }
        const Expr *sum = block_let(module, block, "sum", stmt->target);

        block_replace_expr(module, sweep, stmt->target, sum);
        block_assign(module, stores, stmt->target, sum);
    }

    /* The question is put as one about a loop whose two iterations are the sweep and the stores. */
    Stmt *both =
        block_count(module, module_list(module), "turn", expr_i64(module, 0), expr_i64(module, 2));
    Stmt *turn =
        block_if(module, both->body,
                 expr_binary(module, OP_EQ, expr_var(module, both->var), expr_i64(module, 0)));

    turn->body = sweep;
    turn->otherwise = stores;
    if (loop_conflicts_on(module, both, ((const Stmt *)stores->pdata[0])->target->var)) {
        return NULL;
    }
    g_ptr_array_extend(block, sweep, NULL, NULL);
    g_ptr_array_extend(block, stores, NULL, NULL);
    return block;
}

static Block *unroll_strip(Module *module, Stmt *loop)
{
    Stmt *inner = loop->kind == STMT_FOR && loop->body->len == 1 ? loop->body->pdata[0] : NULL;

    if (inner == NULL || !inner->is_simd || inner->may_reorder || loop->is_parallel ||
        !loop_counts_up(module, loop) || loop->limit->type != loop->var->type ||
        !loop_is_innermost(inner) || !loop_counts_up(module, inner) ||
        !loop_keeps(loop, inner->value) || !loop_keeps(loop, inner->limit) ||
        block_may_leave(inner->body) || block_size(inner->body) > MAX_STRIP_STATEMENTS ||
        loop_count_leaps(inner->body, inner->var) <= loop_count_leaps(inner->body, loop->var) ||
        !walk_stmts(inner->body, is_sum_of_row, loop)) {
        return NULL;
    }
    Block *block = module_list(module);
    const Expr *is_whole =
        expr_binary(module, OP_EQ, loop_trip_count(module, inner), expr_i64(module, STRIP_ROWS));
    Stmt *branch =
        block_if(module, block,
                 expr_binary(module, OP_AND, is_whole,
                             expr_binary(module, loop->relation, loop->value, loop->limit)));
    Stmt *whole = block_add(module, branch->body, STMT_FOR);

    *whole = *loop;
    whole->body = module_list(module);
    for (int trip = 0; trip < STRIP_ROWS; trip++) {
        g_ptr_array_extend(whole->body, one_trip(module, inner, trip), NULL, NULL);
    }
    Block *promoted = inner->body->len == 1 ? with_sums_in_scalars(module, whole) : NULL;

    branch->body = promoted != NULL ? promoted : branch->body;
    block_add_fresh_copy(module, branch->otherwise, block_of(module, loop));
    return block;
}

bool pass_unroll_strips(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, unroll_strip);
}

bool pass_unroll(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, unroll_short);
}

bool pass_unroll_inner(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, unroll_window);
}
