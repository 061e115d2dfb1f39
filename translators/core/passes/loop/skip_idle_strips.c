/*
 * Skip the strips of an inner loop in which an element that is only improved now and then stays as
 * it is. A compiler makes a masked store of such a loop, which some CPUs take long over even if the
 * mask is empty.
 *
 *     before:  for j { if (x[j] < a[j]) a[j] = x[j] }
 *     after:   for each strip { found = 0; for j in it { found |= x[j] < a[j] }
 *                               if (found) for j in it { if (x[j] < a[j]) a[j] = x[j] } }
 *
 * Where no test holds, nothing is stored, so the iterations need not be independent.
 *
 * Needs:  sequential loops, and flat accesses.
 * Leaves: the same stores, in the same order.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

#define STRIP 64

/* Whether it is safe on values that earlier iterations would have changed. */
static bool can_run_ahead(const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT) {
        return !expr_may_trap(expr->operands[0]);
    }
    bool can = expr->kind != EXPR_CALL &&
               (expr->kind != EXPR_OP ||
                (expr->op != OP_AND && expr->op != OP_OR && expr->op != OP_SELECT &&
                 expr->op != OP_DIV && expr->op != OP_REM));

    for (int i = 0; can && i < expr->n_operands; i++) {
        can = can_run_ahead(expr->operands[i]);
    }
    return can;
}

/* Returns the test, if all that `body` does is to store to an element that the test reads; or NULL.
 */
static const Expr *test_of(const Block *body)
{
    const Stmt *branch = body->len == 1 ? body->pdata[0] : NULL;

    if (branch == NULL || branch->kind != STMT_IF || branch->body->len != 1 ||
        branch->otherwise->len > 0) {
        return NULL;
    }
    const Stmt *store = branch->body->pdata[0];
    bool improves = store->kind == STMT_ASSIGN && store->target->kind == EXPR_ELEMENT &&
                    expr_surely_reads(branch->value, store->target);

    return improves && can_run_ahead(branch->value) ? branch->value : NULL;
}

static Block *skip_idle_strips(Module *module, Stmt *loop)
{
    const Expr *first = NULL;
    const Expr *end = NULL;
    bool is_plain = loop_unit_range(module, loop, &first, &end) && loop->declares && !loop->is_simd;
    const Expr *test = is_plain ? test_of(loop->body) : NULL;

    if (test == NULL) {
        return NULL;
    }
    Block *block = module_list(module);
    Strips strips = block_strip_mine(module, block, first, end, STRIP);

    loop_confine_to_strip(loop, &strips);
    const Expr *none = expr_integer(module, TYPE_I32, 0);
    const Expr *found = block_let(module, strips.body, "found", none);
    Stmt *ahead = block_add_copy(module, strips.body, loop);

    ahead->body = module_list(module);
    block_assign(module, ahead->body, found,
                 expr_binary(module, OP_BIT_OR, found, expr_cast(module, TYPE_I32, test)));
    g_ptr_array_add(block_if(module, strips.body, expr_binary(module, OP_NE, found, none))->body,
                    loop);
    return block;
}

bool pass_skip_idle_strips(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, skip_idle_strips);
}
