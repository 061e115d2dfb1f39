/*
 * For a GPU: give a parallel loop more iterations, and put neighbouring ones next to each other in
 * memory. An inner loop whose iterations are independent joins it, even from inside another.
 *
 *     before:  for i parallel { for j { c[i][j] = 0 }  for k { for j { c[i][j] += ... } } }
 *     after:   for i parallel { for j parallel { c[i][j] = 0  for k { c[i][j] += ... } } }
 *
 * One whose bounds depend on the outer counter is dealt out to a fixed number of lanes instead.
 *
 * Needs:  sunk declarations, and subscripts that are not yet flat.
 * Leaves: bands of parallel loops, of which the innermost has the fewest accesses that leap.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"

#define MAX_BAND 3
#define MIN_TRIPS 8
#define N_LANES 256

typedef struct {
    Module *module;
    const Stmt *outermost; /* which has the reductions */
    const Stmt *last;      /* of the band so far */
    Stmt *lifted;          /* the result */
} Search;

static bool counts_alike(const Stmt *a, const Stmt *b)
{
    return a->kind == STMT_FOR && a->declares && a->var->type == b->var->type &&
           a->relation == b->relation && expr_equal(a->value, b->value) &&
           expr_equal(a->limit, b->limit) && expr_equal(a->step, b->step);
}

static bool steps_better(Stmt *stmt, void *context)
{
    const Stmt *outer = context;

    return counts_alike(stmt, outer) &&
           loop_count_leaps(stmt->body, stmt->var) < loop_count_leaps(stmt->body, outer->var);
}

/* Of loops that count alike, one within the other, the one that steps through memory is lifted. */
static bool is_lifted(const Stmt *stmt, const Stmt *lifted)
{
    return counts_alike(stmt, lifted) && !walk_stmts(stmt->body, steps_better, (Stmt *)stmt);
}

/*
 * Copies `from` to `to`, with each loop that is lifted replaced by its body. Whatever is
 * outside those loops will then run for each iteration, so it must be free of effects.
 */
static bool copy_unwrapped(Module *module, const Stmt *lifted, const Block *from, Block *to)
{
    for (guint i = 0; i < from->len; i++) {
        const Stmt *stmt = from->pdata[i];
        Stmt *copy = block_add_copy(module, module_list(module), stmt);

        if (is_lifted(stmt, lifted) && (from->len == 1 || !block_may_leave(stmt->body))) {
            /* A scope of its own, as two such loops may declare the same variable. */
            Block *scope = from->len == 1
                               ? to
                               : block_if(module, to, expr_integer(module, TYPE_BOOL, 1))->body;

            block_replace_expr(module, copy->body, expr_var(module, stmt->var),
                               expr_var(module, lifted->var));
            g_ptr_array_extend(scope, copy->body, NULL, NULL);
            continue;
        }
        g_ptr_array_add(to, copy);
        if (stmt->kind == STMT_FOR && stmt->declares) {
            g_ptr_array_set_size(copy->body, 0);
            if (!copy_unwrapped(module, lifted, stmt->body, copy->body) ||
                block_may_leave(copy->body)) {
                return false;
            }
        } else if (stmt->kind != STMT_DECLARE || stmt->value == NULL ||
                   stmt->value->kind == EXPR_CALL || block_writes(from, stmt->var)) {
            return false;
        }
    }
    return true;
}

static bool is_declared_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_declares(block, expr->var);
}

static bool try_lifting(Stmt *inner, void *context)
{
    Search *search = context;
    Module *module = search->module;

    /* What has been dealt out has only a few iterations left in each lane. */
    if (inner->kind != STMT_FOR || !inner->declares || !expr_is_plain(inner->value) ||
        expr_is_integer(inner->step, N_LANES) ||
        walk_own_exprs(inner, is_declared_in, search->last->body) ||
        (inner->limit->kind == EXPR_CONSTANT && inner->value->kind == EXPR_CONSTANT &&
         ABS(inner->limit->integer - inner->value->integer) < MIN_TRIPS)) {
        return false;
    }
    Stmt *lifted = block_add_copy(module, module_list(module), inner);

    lifted->var = var_new(module, inner->var->name, inner->var->type);
    lifted->reductions = search->outermost->reductions;
    g_ptr_array_set_size(lifted->body, 0);
    bool is_known = inner->is_parallel && search->last->body->len == 1 &&
                    search->last->body->pdata[0] == inner && is_lifted(inner, lifted);

    if (!copy_unwrapped(module, lifted, search->last->body, lifted->body) ||
        !(is_known || loop_is_independent(module, lifted))) {
        return false;
    }
    lifted->reductions = module_list(module);
    search->lifted = lifted;
    return true;
}

/* Returns a parallel loop over lanes, each of which takes every so many of the iterations. */
static Stmt *deal_out(Module *module, const Stmt *loop)
{
    Stmt *lanes = block_count(module, module_list(module), "lane", expr_i64(module, 0),
                              expr_i64(module, N_LANES));
    Stmt *own = block_count(module, lanes->body, "trip", expr_var(module, lanes->var),
                            loop_trip_count(module, loop));

    lanes->is_parallel = true;
    own->step = lanes->limit;
    block_declare(module, own->body, loop->var,
                  loop_counter_after(module, loop, expr_var(module, own->var)));
    g_ptr_array_extend(own->body, loop->body, NULL, NULL);
    return lanes;
}

/* Adds one loop to the band of `outermost`, if it can. */
static bool deepen(Module *module, Stmt *outermost)
{
    g_autoptr(GPtrArray) band = loop_parallel_band(outermost);
    Stmt *last = band->pdata[band->len - 1];
    Search search = { module, outermost, last, NULL };

    if (band->len >= MAX_BAND || !walk_stmts(last->body, try_lifting, &search)) {
        return false;
    }
    search.lifted->is_parallel = true;
    last->body = block_of(module, search.lifted);

    g_autoptr(GPtrArray) deeper = loop_parallel_band(outermost);
    if (deeper->len == band->len) {
        last->body->pdata[0] = deal_out(module, search.lifted);
    }
    return true;
}

static void swap_heads(Stmt *a, Stmt *b)
{
    Stmt kept = *a;

    *a = *b;
    *b = kept;
    b->body = a->body;
    b->reductions = a->reductions;
    a->body = kept.body;
    a->reductions = kept.reductions;
}

static bool order_band(Stmt *outermost)
{
    g_autoptr(GPtrArray) band = loop_parallel_band(outermost);
    Stmt *last = band->pdata[band->len - 1];
    bool has_changed = false;

    for (guint i = 0; i + 1 < band->len; i++) {
        Stmt *other = band->pdata[i];

        if (loop_count_leaps(last->body, other->var) < loop_count_leaps(last->body, last->var)) {
            swap_heads(other, last);
            has_changed = true;
        }
    }
    return has_changed;
}

static bool widen(Module *module, Stmt *loop)
{
    bool has_changed = false;

    while (deepen(module, loop)) {
        has_changed = true;
    }
    return order_band(loop) || has_changed;
}

/* Iterations that are independent may as well do each statement in a loop of its own. */
static Block *widen_apart(Module *module, const Stmt *loop)
{
    Block *parts = module_list(module);
    bool has_changed = false;

    for (guint i = 0; i < loop->body->len; i++) {
        StmtKind kind = ((const Stmt *)loop->body->pdata[i])->kind;

        if (kind == STMT_DECLARE || kind == STMT_ATOMIC) {
            return NULL;
        }
    }
    if (loop->reductions->len > 0 || block_may_leave(loop->body) || !expr_is_plain(loop->value) ||
        !expr_is_plain(loop->limit)) {
        return NULL;
    }
    for (guint i = 0; loop->body->len > 1 && i < loop->body->len; i++) {
        Stmt *part = block_add_copy(module, parts, loop);

        part->body = block_of(module, part->body->pdata[i]);
        has_changed |= widen(module, part);
    }
    return has_changed ? parts : NULL;
}

static Block *widen_loop(Module *module, Stmt *stmt)
{
    if (!stmt->is_parallel) {
        return NULL;
    }
    return widen(module, stmt) ? block_of(module, stmt) : widen_apart(module, stmt);
}

bool pass_deepen_bands(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, widen_loop);
}
