/*
 * Keep what a vector loop accumulates in scalars, since compilers reorder only those.
 *
 *     before:  for j reorder simd { y[i] = y[i] + a[j] }
 *     after:   if the loop runs { let sum = y[i]; for j reorder simd { sum = sum + a[j] } y[i] =
 * sum }
 *
 * Needs:  flat accesses, and that such a loop reaches an element that it accumulates in no other
 * way. Leaves: no loop that is both `reorder` and `simd` and stores to one element again and again.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

typedef struct {
    Module *module;
    const Stmt *loop;
    const Expr *element;
} Search;

static bool stores_in_place(Stmt *stmt, void *context)
{
    Search *search = context;

    search->element = stmt->target;
    return stmt->target != NULL && stmt->target->kind == EXPR_ELEMENT &&
           !block_declares(search->loop->body, stmt->target->var) &&
           loop_keeps(search->loop, stmt->target->operands[0]);
}

/* One that is stored only under a condition might not exist. */
static bool exists(const Search *search)
{
    const Block *body = search->loop->body;
    bool is_found = search->element->operands[0]->kind == EXPR_CONSTANT &&
                    search->element->operands[0]->integer == 0 &&
                    search->element->var->extents[0] != NULL &&
                    expr_is_integer(search->element->var->extents[0], 1);

    for (guint i = 0; i < body->len; i++) {
        const Expr *target = ((const Stmt *)body->pdata[i])->target;

        is_found |= target != NULL && expr_equal(target, search->element);
    }
    return is_found;
}

static Block *promote(Module *module, Stmt *loop)
{
    Search search = { module, loop, NULL };
    Op op = OP_ADD;

    if (!loop->is_simd || !loop->may_reorder) {
        return NULL;
    }
    Block *block = module_list(module);
    Block *inside =
        block_if(module, block, expr_binary(module, loop->relation, loop->value, loop->limit))
            ->body;
    Block *after = module_list(module);

    while (loop->is_simd && walk_stmts(loop->body, stores_in_place, &search)) {
        if (exists(&search) && stmt_only_updates(module, loop, search.element, &op)) {
            const Expr *sum = block_let(module, inside, "sum", search.element);

            block_replace_expr(module, loop->body, search.element, sum);
            block_assign(module, after, search.element, sum);
        } else {
            loop->is_simd = loop->may_reorder = false;
        }
    }

    loop->is_simd = loop->may_reorder = loop->is_simd && after->len > 0;
    g_ptr_array_add(inside, loop);
    g_ptr_array_extend(inside, after, NULL, NULL);
    return block;
}

bool pass_scalar_replace(Module *module)
{
    bool has_changed = replace_in_functions(module, FUNCTION_HOST, promote);

    return replace_in_functions(module, FUNCTION_KERNEL, promote) || has_changed;
}
