/*
 * Declares the variables of lowered code, which a graph has no place for. What is declared in a
 * loop has no value as a trip begins, which is how later passes know that the loop does not carry
 * it.
 */
#include "translators/image/lower/lower.h"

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
} Survey;

static Var *key_for(Var *var)
{
    const Storage *storage = storage_of(var);

    return storage != NULL ? storage->birth : var;
}

static bool note_use(const Expr *expr, void *context)
{
    const Survey *survey = context;
    Var *key = expr->var != NULL ? key_for(expr->var) : NULL;
    const Scope *own = survey->scope;

    if (key == NULL || g_hash_table_contains(survey->lowered->snags, key)) {
        return false;
    }
    for (const Scope *known = g_hash_table_lookup(survey->scopes, key);
         known != NULL && known != own;) {
        if (known->depth > own->depth) {
            known = known->outer;
        } else {
            own = own->outer;
        }
    }
    g_hash_table_insert(survey->scopes, key, (Scope *)own);
    if (g_hash_table_add(survey->declared, expr->var)) {
        g_ptr_array_add(survey->order, expr->var);
    }
    return false;
}

static void survey_block(Survey survey, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        Survey inside = survey;

        if (stmt->kind == STMT_DECLARE) {
            g_hash_table_add(survey.declared, stmt->var);
        } else if (stmt->kind == STMT_WHILE) {
            Scope *scope = module_allocate(survey.lowered->module, sizeof *scope);

            *scope = (Scope){ stmt->body, survey.scope, survey.scope->depth + 1 };
            inside.scope = scope;
        }
        walk_own_exprs(stmt, note_use, &survey);
        survey_block(inside, stmt->body);
        survey_block(survey, stmt->otherwise);
    }
}

void declare_variables(Lowered *lowered)
{
    const Function *function = lowered->function;
    g_autoptr(GHashTable) scopes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    Scope top = { function->body, NULL, 0 };
    Survey survey = { lowered, &top, scopes, declared, order };

    for (guint i = 0; i < function->params->len; i++) {
        g_hash_table_add(declared, function->params->pdata[i]);
    }
    survey_block(survey, function->body);
    for (guint i = order->len; i-- > 0;) {
        const Scope *scope = g_hash_table_lookup(scopes, key_for(order->pdata[i]));

        block_declare_first(lowered->module, scope->block, order->pdata[i]);
    }
}
