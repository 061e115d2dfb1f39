/*
 * For a CPU: run three iterations of an independent loop together, where each has a chain of real
 * arithmetic. Every step of a sum waits for the one before, and several fill each other's waits.
 *
 *     before:  for i parallel { for j { y[i] += a[i][j] } }
 *     after:   for group parallel {
 *                  let i = 3 * group
 *                  if it has all three { for j { y[i] += a[i][j]; ... y[i + 2] += a[i + 2][j] } }
 *                  else { the loop as it was, from i on }
 *              }
 *
 * Each iteration does what it did, in the order that it did.
 *
 * Needs:  sunk declarations, and subscripts that are not yet flat.
 * Leaves: four copies of a body.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/passes/loop/loop.h"

/* LLVM would pack four into a vector, and load that with a gather, which is slower than one chain.
 */
#define N_CHAINS 3
#define MAX_STATEMENTS 32

typedef struct {
    Module *module;
    const Stmt *outer;
    const Stmt *inner;
    GPtrArray *tested; /* arrays that are no links */
} Nest;

static bool is_link(Stmt *stmt, void *context)
{
    const Nest *nest = context;
    Var *var = stmt->kind == STMT_ASSIGN ? stmt->target->var : NULL;

    if (var == NULL || !type_is_real(var->type) || g_ptr_array_find(nest->tested, var, NULL)) {
        return false;
    }
    g_ptr_array_add(nest->tested, var);
    return !loop_reduces(nest->outer, var) && !block_declares(nest->inner->body, var) &&
           (var->rank == 0 || loop_shows_conflict_on(nest->module, nest->inner, var));
}

static bool is_reduction(Stmt *stmt, void *outer)
{
    return stmt->target != NULL && loop_reduces(outer, stmt->target->var);
}

/* Whether `inner` is a loop that runs alike in every iteration of `outer`. */
static bool can_fuse(const Stmt *outer, const Stmt *inner)
{
    return inner->kind == STMT_FOR && inner->declares && !inner->may_reorder && !inner->is_simd &&
           loop_is_innermost(inner) && !block_may_leave(inner->body) &&
           loop_keeps(outer, inner->value) && loop_keeps(outer, inner->limit) &&
           loop_keeps(outer, inner->step);
}

static bool is_chain(Module *module, const Stmt *outer, const Stmt *inner)
{
    return can_fuse(outer, inner) &&
           walk_stmts(inner->body, is_link, &(Nest){ module, outer, inner, module_list(module) });
}

static bool is_too_heavy(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->is_parallel || stmt->kind == STMT_ATOMIC || expr_has_call(stmt->value) ||
           (stmt->kind == STMT_DECLARE && stmt->var->rank > 0);
}

/* Returns a bit for each statement of the body that is a chain. */
static uint32_t find_chains(Module *module, const Stmt *loop)
{
    uint32_t chains = 0;

    if (!loop_counts_up(module, loop) || block_size(loop->body) > MAX_STATEMENTS ||
        block_may_leave(loop->body) || walk_stmts(loop->body, is_too_heavy, NULL) ||
        !loop_has_parallel_form(module, loop)) {
        return 0;
    }
    for (guint i = 0; i < loop->body->len; i++) {
        chains |= (uint32_t)is_chain(module, loop, loop->body->pdata[i]) << i;
    }
    return chains != 0 && (loop->is_parallel || loop_is_independent(module, loop)) ? chains : 0;
}

static void add_together(Module *module, Block *block, const Stmt *loop, const Expr *first,
                         uint32_t chains)
{
    Block *copies[N_CHAINS];

    for (int k = 0; k < N_CHAINS; k++) {
        copies[k] = module_list(module);
        block_add_fresh_copy(module, copies[k], loop->body);
        block_replace_expr(
            module, copies[k], expr_var(module, loop->var),
            expr_binary(module, OP_ADD, first, expr_integer(module, first->type, k)));
    }
    for (guint i = 0; i < loop->body->len; i++) {
        Stmt *leader = copies[0]->pdata[i];
        /* What all of them reduce into is then loaded and stored once for the group. */
        bool is_fused = (chains >> i & 1) || (can_fuse(loop, loop->body->pdata[i]) &&
                                              walk_stmts(leader->body, is_reduction, (Stmt *)loop));

        g_ptr_array_add(block, leader);
        for (int k = 1; k < N_CHAINS; k++) {
            Stmt *follower = copies[k]->pdata[i];

            if (is_fused) {
                block_replace_expr(module, follower->body, expr_var(module, follower->var),
                                   expr_var(module, leader->var));
                g_ptr_array_extend(leader->body, follower->body, NULL, NULL);
            } else {
                g_ptr_array_add(block, follower);
            }
        }
    }
}

static Block *run_in_groups(Module *module, Stmt *loop)
{
    uint32_t chains = find_chains(module, loop);

    if (chains == 0) {
        return NULL;
    }
    Block *block = module_list(module);
    const Expr *size = expr_i64(module, N_CHAINS);
    const Expr *trips = loop_trip_count(module, loop);
    Stmt *groups = block_count(module, block, "group", expr_i64(module, 0),
                               expr_divide_up(module, trips, size));
    const Expr *before = expr_binary(module, OP_MUL, expr_var(module, groups->var), size);
    const Expr *first =
        block_let(module, groups->body, "first", loop_counter_after(module, loop, before));
    Stmt *branch =
        block_if(module, groups->body,
                 expr_binary(module, OP_LE, expr_binary(module, OP_ADD, before, size), trips));

    add_together(module, branch->body, loop, first, chains);
    groups->is_parallel = loop->is_parallel;
    groups->reductions = loop->reductions;
    loop->is_parallel = false;
    loop->reductions = module_list(module);
    loop->value = first;
    g_ptr_array_add(branch->otherwise, loop);
    return block;
}

bool pass_unroll_and_jam(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, run_in_groups);
}
