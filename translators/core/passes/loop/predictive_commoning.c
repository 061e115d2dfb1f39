/*
 * Keep in a scalar what one iteration stores and the next one loads. Drivers send it through
 * memory, which a recurrence then has to wait for.
 *
 *     before:  for j in [1, n) { a[j] = f(a[j - 1]) }
 *     after:   if 1 < n { let last = a[0]; for j in [1, n) { last = f(last); a[j] = last } }
 *
 * Needs:  flat accesses.
 * Leaves: every store where it was.
 */
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

typedef struct {
    Module *module;
    const Stmt *loop;
    const Expr *stored;
    const Expr *value; /* that is being searched */
    const Expr *loaded;
} Search;

static const Expr *at_counter(const Search *search, const Expr *expr, const Expr *counter)
{
    return expr_replace(search->module, expr, expr_var(search->module, search->loop->var), counter);
}

static bool moves_only_with_counter(const Search *search, const Expr *subscript)
{
    return expr_uses(subscript, search->loop->var) && type_size(subscript->type) >= 4 &&
           loop_keeps(search->loop,
                      at_counter(search, subscript,
                                 expr_integer(search->module, search->loop->var->type, 0)));
}

static bool loads_last_store(const Expr *expr, void *context)
{
    Search *search = context;
    Module *module = search->module;
    const Expr *own = search->stored->operands[0];

    if (expr->kind != EXPR_ELEMENT || expr->var != search->stored->var ||
        expr->operands[0]->type != own->type ||
        !moves_only_with_counter(search, expr->operands[0]) ||
        !expr_surely_reads(search->value, expr)) {
        return false;
    }
    const Expr *next =
        expr_binary(module, OP_ADD, expr_var(module, search->loop->var), search->loop->step);

    search->loaded = expr;
    return expr_is_integer(
        expr_difference(module, at_counter(search, expr->operands[0], next), own), 0);
}

static bool is_only_store(Module *module, const Stmt *loop, guint index)
{
    const Stmt *store = loop->body->pdata[index];
    bool is = store->kind == STMT_ASSIGN && store->target->kind == EXPR_ELEMENT &&
              store->target->n_operands == 1 && !store->target->var->is_local &&
              !store->target->var->is_vector && !block_declares(loop->body, store->target->var);

    for (guint i = 0; is && i < loop->body->len; i++) {
        is =
            i == index || !block_writes(block_of(module, loop->body->pdata[i]), store->target->var);
    }
    return is;
}

/* Returns a load, up to the store at `index`, of what that stored in the iteration before; or NULL.
 */
static const Expr *find_load(Module *module, const Stmt *loop, guint index)
{
    Search search = { module, loop, ((const Stmt *)loop->body->pdata[index])->target, NULL, NULL };

    if (!is_only_store(module, loop, index) ||
        !moves_only_with_counter(&search, search.stored->operands[0])) {
        return NULL;
    }
    for (guint i = 0; i <= index; i++) {
        const Stmt *stmt = loop->body->pdata[i];

        search.value = stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE ? stmt->value : NULL;
        if (walk_expr(search.value, loads_last_store, &search)) {
            return search.loaded;
        }
    }
    return NULL;
}

static void carry(Module *module, Stmt *loop, guint index, const Expr *loaded, Block *before)
{
    Stmt *store = loop->body->pdata[index];
    const Expr *last =
        block_let(module, before, "last",
                  at_counter(&(Search){ .module = module, .loop = loop }, loaded, loop->value));
    Block *both = module_list(module);

    for (guint i = 0; i < index; i++) {
        block_replace_expr(module, block_of(module, loop->body->pdata[i]), loaded, last);
    }
    block_assign(module, both, last, expr_replace(module, store->value, loaded, last));
    block_assign(module, both, store->target, last);
    block_replace(loop->body, index, both);
}

static Block *common(Module *module, Stmt *loop)
{
    if (loop->kind != STMT_FOR || !loop->declares || loop->is_simd ||
        type_size(loop->var->type) < 4 || !loop_is_innermost(loop) ||
        loop_constant_step(module, loop) == 0 || block_may_leave(loop->body) ||
        !expr_is_plain(loop->value) || !expr_is_plain(loop->limit)) {
        return NULL;
    }
    Block *block = module_list(module);
    Block *inside =
        block_if(module, block, expr_binary(module, loop->relation, loop->value, loop->limit))
            ->body;

    for (guint i = 0; i < loop->body->len; i++) {
        const Expr *loaded = find_load(module, loop, i);

        if (loaded != NULL) {
            carry(module, loop, i++, loaded, inside);
        }
    }
    g_ptr_array_add(inside, loop);
    return inside->len > 1 ? block : NULL;
}

bool pass_predictive_commoning(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, common);
}
