/*
 * Turn a store under a condition into a choice, in a vector loop, since masked stores are slow.
 *
 *     before:  for j simd { if (x < a[j]) a[j] = x }
 *     after:   for j simd { a[j] = x < a[j] ? x : a[j] }
 *
 * Needs:  nothing. The test reads the element, so it exists, and the loop was taken to write it.
 * Leaves: stores of the value that is already there.
 */
#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/passes.h"
#include "translators/core/walk.h"

static Block *select_in_loop(Module *module, Stmt *loop)
{
    bool has_changed = false;

    for (guint i = 0; loop->is_simd && i < loop->body->len; i++) {
        const Stmt *branch = loop->body->pdata[i];
        Stmt *store =
            branch->kind == STMT_IF && branch->body->len == 1 && branch->otherwise->len == 0
                ? branch->body->pdata[0]
                : NULL;

        if (store != NULL && store->kind == STMT_ASSIGN &&
            expr_surely_reads(branch->value, store->target)) {
            store->value = expr_op(module, OP_SELECT, branch->value, store->value, store->target);
            loop->body->pdata[i] = store;
            has_changed = true;
        }
    }
    return has_changed ? block_of(module, loop) : NULL;
}

bool pass_select(Module *module)
{
    bool has_changed = replace_in_functions(module, FUNCTION_HOST, select_in_loop);

    return replace_in_functions(module, FUNCTION_KERNEL, select_in_loop) || has_changed;
}
