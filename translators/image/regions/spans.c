/*
 * Merges a loop that takes a row span by span with the loop over each span.
 *
 *     before:  while (x < end) { let n = span(x); for k in [0, n) { work(x, k) } set x = x + n }
 *     after:   for p in [0, end - x) { work(x + p, 0) }
 *
 * That is right if every span has a pixel, none passes the end, and the kth pixel of the span at x
 * is the first of a span at x + k. Nothing is assumed of the span's function: each claim is written
 * as an unsupported construct in a nest of its own, which the model then proves out of reach, or
 * for which inputs.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/recurrences.h"
#include "translators/core/passes/scalar/scalar.h"

#define MAX_STRIDES 8
#define MAX_SAMPLES 64

typedef struct {
    Region *region;
    Module *module;
    Trip trip;
    const Stmt *inner;
    const char *place;
    Block *claims; /* about each pixel of a span */
} Merger;

static const Stmt *only_loop(const Block *block)
{
    const Stmt *found = NULL;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_FOR && found != NULL) {
            return NULL;
        }
        found = stmt->kind == STMT_FOR ? stmt : found;
    }
    return found;
}

static const Expr *put_sample(Module *module, const Expr *expr, void *attempt)
{
    guint mixed = expr->kind == EXPR_VAR
                      ? g_str_hash(expr->var->name) * 2654435761U + *(const guint *)attempt * 40503U
                      : 0;

    return expr->kind == EXPR_VAR ? expr_integer(module, expr->type, mixed * (mixed >> 16) >> 25)
                                  : expr_fold_node(module, expr);
}

/* Returns c, if one span moves the variable by c times its length; else NULL. A claim is to follow.
 */
static const Expr *guess_step(const Merger *merger, const Carried *carried)
{
    Module *module = merger->module;
    const Expr *move = expr_difference(module, carried->next, carried->head);

    for (guint attempt = 0; attempt < MAX_SAMPLES; attempt++) {
        const Expr *length = rewrite_expr(module, merger->inner->limit, put_sample, &attempt);
        const Expr *moved = rewrite_expr(module, move, put_sample, &attempt);
        int64_t distance = moved->type == TYPE_U32 ? (int32_t)moved->integer : moved->integer;

        if (length->kind == EXPR_CONSTANT && moved->kind == EXPR_CONSTANT && length->integer > 1) {
            return distance % length->integer == 0
                       ? expr_integer(module, move->type, distance / length->integer)
                       : NULL;
        }
    }
    return NULL;
}

static bool is_position(const Expr *expr, void *context)
{
    const Merger *merger = context;
    bool is = expr->var != NULL && expr->var == merger->inner->var;

    for (guint i = 0; i < merger->trip.carried->len; i++) {
        is |= expr->var == ((const Carried *)merger->trip.carried->pdata[i])->head->var;
    }
    return is;
}

static bool is_inner_value(const Expr *expr, void *context)
{
    const Merger *merger = context;

    return expr->kind == EXPR_ELEMENT ||
           (expr->var != NULL && !is_position(expr, context) && !trip_keeps(&merger->trip, expr));
}

/* Whether it follows from where the pixel is, and from nothing else that changes. */
static bool is_closed(const Merger *merger, const Expr *expr)
{
    return expr_is_plain(expr) && !walk_expr(expr, is_inner_value, (Merger *)merger);
}

/* An offset that the span does not change may turn out to be a product, and so no longer affine. */
static bool is_stride(const Expr *atom, void *context)
{
    return atom->type == TYPE_I64 && !walk_expr(atom, is_position, context) &&
           (atom->kind == EXPR_VAR || (atom->kind == EXPR_OP && atom->op == OP_MUL));
}

static void claim(const Merger *merger, Block *block, const Expr *fails, const char *reason)
{
    fails = expr_simplified(merger->module, fails);
    bool is_new = !expr_is_integer(fails, false);

    for (guint i = 0; is_new && i < block->len; i++) {
        const Stmt *made = block->pdata[i];

        is_new = made->kind != STMT_IF || !expr_equal(made->value, fails);
    }
    if (is_new) {
        lowered_add_unsupported(merger->region->lowered,
                                block_if(merger->module, block, fails)->body, merger->place,
                                reason);
    }
}

static void claim_equal(const Merger *merger, Block *block, const Expr *a, const Expr *b)
{
    static const char reason[] = "what a pixel gets depends on where its span begins";
    Module *module = merger->module;

    if (a->type == TYPE_BOOL) {
        claim(merger, block, expr_binary(module, OP_AND, a, expr_not(module, b)), reason);
        claim(merger, block, expr_binary(module, OP_AND, b, expr_not(module, a)), reason);
        return;
    }
    const Expr *rest = expr_difference(module, a, b);
    const Expr *stride = NULL;

    for (int i = 0; i < MAX_STRIDES &&
                    (stride = expr_find_atom(module, rest, is_stride, (Merger *)merger)) != NULL;
         i++) {
        claim(merger, block,
              expr_cast(module, TYPE_BOOL, expr_factor_out(module, rest, stride, &rest)), reason);
    }
    claim(merger, block, expr_cast(module, TYPE_BOOL, rest), reason);
}

/* Returns what `expr` is for the first pixel of a span that begins at this one. */
static const Expr *restarted(const Merger *merger, const Expr *expr)
{
    Module *module = merger->module;
    const Expr *counter = expr_var(module, merger->inner->var);

    expr = expr_replace(module, expr, counter, expr_integer(module, counter->type, 0));
    for (guint i = 0; i < merger->trip.carried->len; i++) {
        const Carried *carried = merger->trip.carried->pdata[i];

        if (carried->step != NULL) {
            expr = expr_replace(module, expr, carried->head,
                                carried_after(module, carried, carried->head, counter));
        }
    }
    return expr_simplified(module, expr);
}

/* Claims it of the largest parts of `expr` that are closed. */
static void claim_same(const Merger *merger, const Expr *expr)
{
    Module *module = merger->module;

    if (expr == NULL || !walk_expr(expr, is_position, (Merger *)merger)) {
        return;
    }
    if (!type_is_real(expr->type) && is_closed(merger, expr)) {
        claim_equal(merger, merger->claims, expr, restarted(merger, expr));
        return;
    }
    Linear sum = type_is_integer(expr->type) && type_size(expr->type) >= 4 ? linear_of(module, expr)
                                                                           : (Linear){ 0 };
    Linear closed = { .type = expr->type };

    for (int i = 0; sum.count > 1 && i < sum.count; i++) {
        if (is_closed(merger, sum.terms[i].atom)) {
            closed.terms[closed.count++] = sum.terms[i];
        } else {
            claim_same(merger, sum.terms[i].atom);
        }
    }
    claim_same(merger, closed.count > 0 ? linear_to_expr(module, &closed) : NULL);
    for (int i = 0; sum.count <= 1 && i < expr->n_operands; i++) {
        claim_same(merger, expr->operands[i]);
    }
}

static bool has_no_unsupported(Stmt *stmt, void *lowered)
{
    return stmt->kind != STMT_IF && lowered_unsupported(lowered, stmt) == NULL;
}

/* An unsupported construct outside the inner loop needs no claim: it will be looked for at more
 * places, not fewer. */
static void claim_for_block(const Merger *merger, const Block *block, bool is_inside)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (!is_inside && !walk_stmts(block_of(merger->module, stmt), has_no_unsupported,
                                      merger->region->lowered)) {
            continue;
        }
        claim_same(merger, stmt->target);
        claim_same(merger, stmt->value);
        claim_same(merger, stmt != merger->inner ? stmt->limit : NULL);
        claim_for_block(merger, stmt->body, is_inside || stmt == merger->inner);
        claim_for_block(merger, stmt->otherwise, is_inside);
    }
}

static bool is_used_rightly(const Merger *merger, const Block *around, const Var *var)
{
    const Block *body = merger->trip.body;

    for (guint i = 0; i < merger->trip.carried->len; i++) {
        const Carried *carried = merger->trip.carried->pdata[i];

        if (carried->head->var == var) {
            return carried->step != NULL;
        }
    }
    if (var->rank == 0 || g_hash_table_contains(merger->region->lowered->unsupported, var)) {
        return var->rank > 0 || !block_writes(body, var) || !block_reads_first(body, var);
    }
    g_autoptr(GPtrArray) used = block_free_vars(around);

    return !block_writes(body, var) || !g_ptr_array_find(used, var, NULL);
}

/* What stands around the inner loop will run for each pixel, so it may only prepare for that. */
static bool can_merge(const Merger *merger)
{
    const Block *body = merger->trip.body;
    Block *around = module_list(merger->module);
    g_autoptr(GPtrArray) used = block_free_vars(body);
    g_autoptr(GPtrArray) used_inside = block_free_vars(merger->inner->body);
    bool can = !block_may_leave(body) && !block_leaves_by(merger->inner->body, STMT_BREAK) &&
               is_closed(merger, merger->inner->limit);

    g_ptr_array_extend(around, (Block *)body, NULL, NULL);
    g_ptr_array_remove(around, (Stmt *)merger->inner);
    for (guint i = 0; can && i < used->len; i++) {
        can = is_used_rightly(merger, around, used->pdata[i]);
    }
    for (guint i = 0; can && i < used_inside->len; i++) {
        const Var *var = used_inside->pdata[i];

        can = !block_writes(merger->inner->body, var) ||
              (var->rank > 0 ? !block_declares(body, var)
                             : !block_reads_first(merger->inner->body, var));
    }
    return can;
}

/* Appends a loop over the pixels of all spans, with the heads as a span from each has them. */
static Stmt *add_pixel_loop(const Merger *merger, Block *block, const GPtrArray *firsts,
                            const Expr *total)
{
    Module *module = merger->module;
    Stmt *loop = block_count(module, block, "x", expr_integer(module, total->type, 0), total);

    for (guint i = 0; i < merger->trip.carried->len; i++) {
        const Carried *carried = merger->trip.carried->pdata[i];

        if (carried->step != NULL) {
            block_declare(
                module, loop->body, carried->head->var,
                carried_after(module, carried, firsts->pdata[i], expr_var(module, loop->var)));
        }
    }
    return loop;
}

static void add_claims(Merger *merger, Block *block, const GPtrArray *firsts, const Expr *total)
{
    Module *module = merger->module;
    const Expr *trips = merger->inner->limit;
    bool is_floored =
        trips->kind == EXPR_OP && trips->op == OP_MAX && expr_is_integer(trips->operands[1], 0);
    const Expr *length = is_floored ? trips->operands[0] : trips; /* the same, by the first claim */
    Block *proof = module_list(module);
    const Stmt *loop = add_pixel_loop(merger, proof, firsts, total);

    claim(merger, loop->body,
          expr_binary(module, OP_LT, length, expr_integer(module, length->type, 1)),
          "a span may be empty");
    claim(merger, loop->body,
          expr_binary(module, OP_GT,
                      expr_binary(module, OP_ADD, expr_var(module, loop->var), length), total),
          "a span may pass the end of its row");
    for (guint i = 0; i < merger->trip.carried->len; i++) {
        const Carried *carried = merger->trip.carried->pdata[i];

        if (carried->step != NULL) {
            claim_equal(merger, loop->body, expr_replace(module, carried->next, trips, length),
                        carried_after(module, carried, carried->head, length));
        }
    }
    Stmt *pixels = block_count(module, loop->body, "k", merger->inner->value, length);

    pixels->var = merger->inner->var;
    merger->claims = pixels->body;
    claim_for_block(merger, merger->trip.body, false);
    block_add_fresh_copy(module, block, proof);
}

static void add_last_values(const Merger *merger, Block *block, const GPtrArray *firsts,
                            const Expr *total)
{
    Module *module = merger->module;
    const Block *original = merger->trip.loop->body;
    g_autoptr(GPtrArray) used = block_free_vars(original);

    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];

        if (var->rank == 0 && block_writes(original, var)) {
            block_assign(module, block, expr_var(module, var),
                         expr_cast(module, var->type, merger->region->lost));
        }
    }
    for (guint i = 0; i < merger->trip.carried->len; i++) {
        const Carried *carried = merger->trip.carried->pdata[i];

        if (carried->step != NULL) {
            block_assign(module, block, expr_var(module, carried->var),
                         carried_after(module, carried, firsts->pdata[i], total));
        }
    }
}

static Block *merge(Merger *merger, const Expr *count)
{
    Module *module = merger->module;
    Block *block = module_list(module);
    const GPtrArray *firsts = trip_keep_firsts(module, &merger->trip, block);
    const Expr *total = block_let(module, block, "pixels", count);

    add_claims(merger, block, firsts, total);
    Block *body = add_pixel_loop(merger, block, firsts, total)->body;

    for (guint i = 0; i < merger->trip.body->len; i++) {
        Stmt *stmt = merger->trip.body->pdata[i];

        if (stmt == merger->inner) {
            block_declare(module, body, stmt->var, stmt->value);
            g_ptr_array_extend(body, stmt->body, NULL, NULL);
        } else {
            g_ptr_array_add(body, stmt);
        }
    }
    add_last_values(merger, block, firsts, total);
    return block;
}

static Block *try_loop(Region *region, const Stmt *loop)
{
    Module *module = region->module;
    Merger merger = { .region = region, .module = module, .place = region->lowered->place };

    merger.inner = trip_follow(module, loop, &merger.trip) ? only_loop(merger.trip.body) : NULL;
    if (merger.inner == NULL || block_leaves_by(merger.inner->body, STMT_CONTINUE)) {
        return NULL;
    }
    for (guint i = 0; i < merger.trip.carried->len; i++) {
        Carried *carried = merger.trip.carried->pdata[i];

        carried->step = carried->next != NULL && is_closed(&merger, carried->next)
                            ? guess_step(&merger, carried)
                            : NULL;
    }
    module->position = loop->position;
    const Expr *count = trip_count(module, &merger.trip);
    bool ok = count != NULL;

    for (guint i = 0; ok && i < merger.trip.test; i++) {
        ok = ((const Stmt *)merger.trip.body->pdata[i])->kind == STMT_DECLARE;
    }
    g_ptr_array_remove_index(merger.trip.body, merger.trip.test);
    if (!ok || block_may_leave(merger.trip.body)) {
        return NULL;
    }
    block_dce(merger.trip.body);
    return g_ptr_array_find(merger.trip.body, merger.inner, NULL) && can_merge(&merger)
               ? merge(&merger, count)
               : NULL;
}

static bool merge_in(Region *region, Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (merge_in(region, stmt->body) || merge_in(region, stmt->otherwise)) {
            return true;
        }
        const Block *merged = stmt->kind == STMT_WHILE ? try_loop(region, stmt) : NULL;

        if (merged != NULL) {
            block_replace(block, i, merged);
            return true;
        }
    }
    return false;
}

bool spans_merge(Region *region)
{
    return merge_in(region, module_entry(region->module)->body);
}
