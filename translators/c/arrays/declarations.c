/*
 * A pointer that an inlined function returns, or that is assigned in a branch, may be made of
 * variables that only that branch declares. So may what follows a label. Their declarations move
 * out.
 */
#include "translators/c/arrays/frame.h"
#include "translators/core/ir/walk.h"

typedef struct Scope {
    Block *block;
    const struct Scope *outer;
    int depth;
    bool holds_cases; /* and so no declarations */
} Scope;

typedef struct {
    Module *module;
    const Scope *scope;
    GHashTable *homes; /* by Var: the innermost Scope around its declaration and its uses so far */
    GHashTable *escaping; /* of Var */
} Survey;

static bool note_use(const Expr *expr, void *context)
{
    const Survey *survey = context;
    const Scope *home = g_hash_table_lookup(survey->homes, expr->var);
    const Scope *common = home;

    for (const Scope *own = survey->scope;
         common != NULL && (common != own || common->holds_cases);) {
        if (common->depth > own->depth) {
            common = common->outer;
        } else {
            own = own->outer;
        }
    }
    if (common != home) {
        g_hash_table_insert(survey->homes, expr->var, (Scope *)common);
        g_hash_table_add(survey->escaping, expr->var);
    }
    return false;
}

static void survey_block(Survey survey, Block *block, bool holds_cases)
{
    Scope *scope = module_allocate(survey.module, sizeof *scope);

    *scope = (Scope){ block, survey.scope, survey.scope != NULL ? survey.scope->depth + 1 : 0,
                      holds_cases };
    survey.scope = scope;
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        walk_own_exprs(stmt, note_use, &survey);
        if (stmt->kind == STMT_DECLARE) {
            g_hash_table_insert(survey.homes, stmt->var, scope);
        }
        if (stmt->body->len > 0) {
            survey_block(survey, stmt->body, stmt->kind == STMT_SWITCH);
        }
        if (stmt->otherwise->len > 0) {
            survey_block(survey, stmt->otherwise, false);
        }
    }
}

static void undeclare(const Survey *survey, Block *block, GPtrArray *moved)
{
    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        undeclare(survey, stmt->body, moved);
        undeclare(survey, stmt->otherwise, moved);
        if (stmt->kind == STMT_DECLARE && g_hash_table_contains(survey->escaping, stmt->var)) {
            g_ptr_array_add(moved, stmt->var);
            if (!stmt_undeclare(survey->module, stmt)) {
                g_ptr_array_remove_index(block, i);
            }
        }
    }
}

void declarations_mend(Module *module, const Function *function)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) escaping = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    Survey survey = { module, NULL, homes, escaping };

    survey_block(survey, function->body, false);
    undeclare(&survey, function->body, moved);
    for (guint i = 0; i < moved->len; i++) {
        block_declare_first(module,
                            ((const Scope *)g_hash_table_lookup(homes, moved->pdata[i]))->block,
                            moved->pdata[i]);
    }
}
