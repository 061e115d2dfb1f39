/*
 * Declares the variables of lowered code, which has none declared. What is declared in a
 * loop has no value as a trip begins, which is how later passes know that the loop does not carry
 * it.
 */
#include "translators/image/storage/memory.h"

#include "translators/core/ir/walk.h"

typedef struct Scope {
    Block *block;
    const struct Scope *outer;
    int depth;
} Scope;

typedef struct {
    const Lowered *lowered;
    const Scope *scope;
    GHashTable *scopes; /* by Var; all parts of a storage go by its birth */
    GHashTable *declared;
    GPtrArray *order;
} Search;

static Var *key_for(Var *var)
{
    const Storage *storage = storage_of(var);

    return storage != NULL ? storage->birth : var;
}

static bool note_use(const Expr *expr, void *context)
{
    const Search *search = context;
    Var *key = expr->var != NULL ? key_for(expr->var) : NULL;
    const Scope *own = search->scope;

    if (key == NULL || g_hash_table_contains(search->lowered->unsupported, key)) {
        return false;
    }
    for (const Scope *known = g_hash_table_lookup(search->scopes, key);
         known != NULL && known != own;) {
        if (known->depth > own->depth) {
            known = known->outer;
        } else {
            own = own->outer;
        }
    }
    g_hash_table_insert(search->scopes, key, (Scope *)own);
    if (g_hash_table_add(search->declared, expr->var)) {
        g_ptr_array_add(search->order, expr->var);
    }
    return false;
}

static void note_block(Search search, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        Search inside = search;

        if (stmt->kind == STMT_FOR) {
            g_hash_table_add(search.declared, stmt->var);
        }
        if (stmt->kind == STMT_WHILE || stmt->kind == STMT_FOR) {
            Scope *scope = module_allocate(search.lowered->module, sizeof *scope);

            *scope = (Scope){ stmt->body, search.scope, search.scope->depth + 1 };
            inside.scope = scope;
        }
        walk_own_exprs(stmt, note_use, &search);
        note_block(inside, stmt->body);
        note_block(search, stmt->otherwise);
    }
}

void declare_variables(Lowered *lowered)
{
    const Function *function = lowered->function;
    g_autoptr(GHashTable) scopes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    Scope top = { function->body, NULL, 0 };
    Search search = { lowered, &top, scopes, declared, order };

    for (guint i = 0; i < function->params->len; i++) {
        g_hash_table_add(declared, function->params->pdata[i]);
    }
    note_block(search, function->body);
    for (guint i = order->len; i-- > 0;) {
        const Scope *scope = g_hash_table_lookup(scopes, key_for(order->pdata[i]));

        block_declare_first(lowered->module, scope->block, order->pdata[i]);
    }
}
