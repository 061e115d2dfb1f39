/*
 * Offers a region to the polyhedral optimiser, and else keeps the user's loops. Running the
 * iterations in order is one of the things that a parallel loop allows, so the optimiser starts
 * from that. It knows no sizes here, and takes them all to be large. Its result is kept only if it
 * has a packed product or, for a CPU, has turned chains of additions into vectors: elsewhere the
 * passes, which keep each iteration whole, do as well or better.
 */
#include "translators/core/polyhedral/shaping.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/work.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/optimise.h"

/* The device is not known yet. Tiles for this many threads suit fewer too. */
#define SOME_THREADS 4
#define LEAST_SHARED 0.99
#define LEAST_SHARED_OF_NEST 0.9

/* A nest is worth a second set of kernels if it takes so many times fewer launches. */
#define LEAST_SAVING 2

/* A vector that is gathered element by element pays only for so much arithmetic. */
#define OPERATIONS_A_LEAP 8

typedef struct {
    Module *module;
    GHashTable *values;
} Guesses;

static bool is_beyond_the_model(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->reductions->len > 0 || stmt->kind == STMT_ATOMIC;
}

static bool holds_loop(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_FOR && !loop_is_innermost(stmt);
}

static bool make_sequential(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    stmt->is_parallel = stmt->may_reorder = stmt->is_simd = false;
    return false;
}

/* What a loop starts from is no size. */
static bool guess_start(Stmt *stmt, void *context)
{
    const Guesses *guesses = context;

    if (stmt->kind == STMT_FOR && stmt->value->kind == EXPR_VAR &&
        (stmt->relation == OP_LT || stmt->relation == OP_LE) &&
        g_ptr_array_find(module_entry(guesses->module)->params, stmt->value->var, NULL)) {
        g_hash_table_insert(guesses->values, stmt->value->var,
                            (Expr *)expr_integer(guesses->module, stmt->value->type, 0));
    }
    return false;
}

static bool is_chain(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return loop_is_chain(stmt);
}

static bool is_no_cheap_vector(Stmt *stmt, void *module)
{
    if (stmt->kind != STMT_FOR || !loop_is_innermost(stmt)) {
        return false;
    }
    const Expr *operations = expr_fold(module, work_estimate(module, stmt->body).operations, NULL);

    return !stmt->is_simd || operations->kind != EXPR_CONSTANT ||
           operations->real < OPERATIONS_A_LEAP * loop_count_leaps(stmt->body, stmt->var);
}

static bool updates_real(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_ASSIGN && type_is_real(stmt->target->type) &&
           expr_uses(stmt->value, stmt->target->var);
}

/* The loops that only begin or end the sums do not count. */
static bool holds_poor_update(Stmt *stmt, void *module)
{
    return is_no_cheap_vector(stmt, module) && walk_stmts(stmt->body, updates_real, NULL);
}

/* They take one launch, where the optimiser may take more to begin and end the sums. */
static bool passes_leave_chain(const Module *region)
{
    static const Pass arranging[] = { PASS(inline), PASS(unroll_inner), PASS(interchange),
                                      END_OF_PASSES };
    g_autoptr(Module) copy = module_copy(region, NULL);

    return copy != NULL && passes_run(copy, arranging, NULL, NULL) &&
           walk_stmts(module_entry(copy)->body, is_chain, NULL);
}

static bool has_vectorised_chains(const Module *region, Module *optimised)
{
    static const Pass unrolling[] = { PASS(unroll_inner), END_OF_PASSES };
    const Block *body = module_entry(optimised)->body;

    return passes_leave_chain(region) && passes_run(optimised, unrolling, NULL, NULL) &&
           !walk_stmts(body, is_chain, NULL) && !walk_stmts(body, holds_poor_update, optimised);
}

static bool is_worth_trying(const Module *region)
{
    for (guint i = 0; i < region->functions->len; i++) {
        if (walk_stmts(((const Function *)region->functions->pdata[i])->body, is_beyond_the_model,
                       NULL)) {
            return false;
        }
    }
    return walk_stmts(module_entry(region)->body, holds_loop, NULL);
}

/* `size` is what the integers are taken to be; 0 leaves that to the optimiser. */
static Module *optimise_copy(const Module *region, Shape shape, bool is_for_device, int64_t size,
                             int *allowance, Optimised *optimised, double *launches_before)
{
    g_autoptr(Module) copy = allowance != NULL && *allowance > 0 && is_worth_trying(region)
                                 ? module_copy(region, NULL)
                                 : NULL;
    Goal goal = goal_for_host(SOME_THREADS);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    if (copy == NULL) {
        return NULL;
    }
    Function *function = module_entry(copy);

    --*allowance;
    goal.values = values;
    for (guint i = 0; size > 0 && i < function->params->len; i++) {
        Var *param = function->params->pdata[i];

        if (param->rank == 0 && type_is_integer(param->type) && type_size(param->type) >= 4) {
            g_hash_table_insert(values, param, (Expr *)expr_integer(copy, param->type, size));
        }
    }
    walk_stmts(function->body, guess_start, &(Guesses){ copy, values });
    goal.hardware.shape = shape;
    goal.hardware.is_device = is_for_device;
    goal.may[MAY_REASSOCIATE] = false;
    *launches_before = expr_fold(copy, work_estimate(copy, function->body).launches, values)->real;
    walk_stmts(function->body, make_sequential, NULL);
    return optimise(copy, function, &goal, optimised, NULL) ? g_steal_pointer(&copy) : NULL;
}

Module *shaping_tile(const Module *region, Shape shape, bool is_for_device, int *allowance)
{
    Optimised optimised;
    g_autoptr(Module) copy =
        optimise_copy(region, shape, is_for_device, 0, allowance, &optimised, &(double){ 0 });

    return copy != NULL &&
                   (optimised.has_product ||
                    (shape == SHAPE_CPU && has_vectorised_chains(region, copy))) &&
                   optimised.guard == NULL && optimised.shared >= LEAST_SHARED
               ? g_steal_pointer(&copy)
               : NULL;
}

static int count_depth(const Block *block)
{
    int depth = 0;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        depth = MAX(depth, (stmt->kind == STMT_FOR && stmt->limit->kind != EXPR_CONSTANT) +
                               MAX(count_depth(stmt->body), count_depth(stmt->otherwise)));
    }
    return depth;
}

Module *shaping_tile_nest(const Module *nest, int *allowance, Optimised *optimised)
{
    /* By the number of loops: with these, one step's data is well beyond the caches. */
    static const int64_t sizes[] = { 1000, 1000, 4000000, 1200, 200, 60 };
    int depth = MIN(count_depth(module_entry(nest)->body), (int)G_N_ELEMENTS(sizes) - 1);
    double launches = 0;
    g_autoptr(Module) copy =
        optimise_copy(nest, SHAPE_CPU, true, sizes[depth], allowance, optimised, &launches);

    return copy != NULL && optimised->shared >= LEAST_SHARED_OF_NEST &&
                   optimised->launches * LEAST_SAVING <= launches
               ? g_steal_pointer(&copy)
               : NULL;
}

Module *shaping_serialise_nest(const Module *nest)
{
    Module *copy = is_worth_trying(nest) ? module_copy(nest, NULL) : NULL;

    if (copy == NULL) {
        return NULL;
    }
    Function *function = module_entry(copy);
    Block *body = module_list(copy);
    Stmt *once = block_count(copy, body, "once", expr_i64(copy, 0), expr_i64(copy, 1));

    walk_stmts(function->body, make_sequential, NULL);
    once->is_parallel = true;
    once->body = function->body;
    function->body = body;
    return copy;
}
