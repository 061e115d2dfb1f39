/*
 * Write out the trips of an innermost loop whose count is a small constant.
 *
 *     before:  for c in [0, 2) { set b[4 * x + c] = t[c] }
 *     after:   let c = 0; set b[4 * x + c] = t[c]; let c2 = 1; set b[4 * x + c2] = t[c2]
 *
 * `unroll` takes loops over a pixel's components, and those that keep a private array from becoming
 * scalars. `windows` takes longer ones too, so that the loop around a stencil's window is innermost
 * and can be vectorised.
 *
 * Needs:  no calls, and no returns.
 * Leaves: constants for pass_substitute().
 */
#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/fold.h"
#include "translators/core/loops.h"
#include "translators/core/passes.h"
#include "translators/core/walk.h"

#define MAX_COMPONENTS 4
#define MAX_TRIPS 16
#define MAX_STATEMENTS 1200

static bool count_statement(Stmt *stmt G_GNUC_UNUSED, void *count)
{
    ++*(int64_t *)count;
    return false;
}

static Block *unroll(Module *module, const Stmt *loop, int64_t most_trips)
{
    if (loop->kind != STMT_FOR || loop->is_parallel || !loop->declares ||
        !loop_is_innermost(loop) || block_may_leave(loop->body)) {
        return NULL;
    }
    const Expr *trips = expr_fold(module, loop_trip_count(module, loop), NULL);
    int64_t size = 0;

    walk_stmts(loop->body, count_statement, &size);
    if (trips->kind != EXPR_CONSTANT || trips->integer > most_trips ||
        (trips->integer > MAX_COMPONENTS && trips->integer * size > MAX_STATEMENTS)) {
        return NULL;
    }
    Block *block = module_list(module);

    for (int64_t trip = 0; trip < trips->integer; trip++) {
        Block *one = module_list(module);

        block_declare(module, one, loop->var,
                      loop_counter_after(module, loop, expr_i64(module, trip)));
        g_ptr_array_extend(one, loop->body, NULL, NULL);
        block_add_fresh_copy(module, block, one);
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

static Block *unroll_window(Module *module, Stmt *loop)
{
    return unroll(module, loop, MAX_TRIPS);
}

bool pass_unroll(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, unroll_short);
}

bool pass_windows(Module *module)
{
    return replace_in_functions(module, FUNCTION_HOST, unroll_window);
}
