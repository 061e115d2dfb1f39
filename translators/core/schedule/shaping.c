/*
 * Offers a region to the polyhedral optimiser, and else keeps the user's loops. Running the
 * iterations in order is one of the things that OpenMP allows, so the optimiser starts from that.
 * It knows no sizes here, and takes them all to be large.
 */
#include "translators/core/schedule/shaping.h"

#include "translators/core/loops.h"
#include "translators/core/schedule/optimise.h"
#include "translators/core/text.h"
#include "translators/core/walk.h"

/* The device is not known yet. Tiles for this many threads suit fewer too. */
#define SOME_THREADS 4
#define LEAST_SHARED 0.99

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
    stmt->is_parallel = stmt->may_reorder = false;
    return false;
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

Module *shaping_tile(const Module *region, Shape shape, int *allowance)
{
    g_autoptr(Module) copy =
        *allowance > 0 && is_worth_trying(region) ? module_copy(region, NULL) : NULL;
    Goal goal = goal_for_host(SOME_THREADS);
    Optimised optimised;

    if (copy == NULL) {
        return NULL;
    }
    Function *function = module_entry(copy);

    --*allowance;
    goal.hardware.shape = shape;
    goal.hardware.is_device = true;
    goal.may[MAY_REASSOCIATE] = false;
    walk_stmts(function->body, make_sequential, NULL);
    return optimise(copy, function, &goal, &optimised, NULL) && optimised.is_tiled &&
                   optimised.guard == NULL && optimised.shared >= LEAST_SHARED
               ? g_steal_pointer(&copy)
               : NULL;
}

Module *shaping_run(const Module *region, Shape shape, int *allowance, GString *trace,
                    GError **error)
{
    g_autoptr(Module) shaped = shaping_tile(region, shape, allowance);
    const Pass *passes = (shaped != NULL ? passes_after_optimising : passes_for_shape)[shape];

    shaped = shaped != NULL ? shaped : module_copy(region, error);
    return shaped != NULL && passes_run(shaped, passes, trace, error) ? g_steal_pointer(&shaped)
                                                                      : NULL;
}
