/* Finds the places where a block uses elements. */
#include "translators/core/access/references.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* A value that has grown past this many nodes stays behind its name. */
#define MAX_NODES 96

typedef struct {
    Module *module;

    GHashTable *values; /* of the scalars that keep the one they start with */
    GPtrArray *loops;
    GPtrArray *found;
} Search;

static bool is_data(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL;
}

bool expr_is_data(const Expr *expr)
{
    return walk_expr(expr, is_data, NULL);
}

static bool spend_node(const Expr *expr G_GNUC_UNUSED, void *allowance)
{
    return --*(int *)allowance < 0;
}

static bool is_small(const Expr *expr)
{
    return !walk_expr(expr, spend_node, &(int){ MAX_NODES });
}

static const Expr *substitute(Module *module, const Expr *expr, void *values);

/* Returns what a helper that only chooses among values returns, from its statement `at` on; or
 * NULL. */
static const Expr *returned_from(Module *module, const Block *body, guint at)
{
    const Stmt *stmt = at < body->len ? body->pdata[at] : NULL;

    if (stmt == NULL || stmt->kind != STMT_IF) {
        return stmt != NULL && stmt->kind == STMT_RETURN ? stmt->value : NULL;
    }
    const Expr *yes = returned_from(module, stmt->body, 0);
    const Expr *no = stmt->otherwise->len > 0 ? returned_from(module, stmt->otherwise, 0)
                                              : returned_from(module, body, at + 1);

    return yes != NULL && no != NULL ? expr_op(module, OP_SELECT, stmt->value, yes, no) : NULL;
}

static const Expr *inline_call(Module *module, const Expr *call)
{
    const Expr *result = returned_from(module, call->callee->body, 0);
    g_autoptr(GHashTable) arguments = g_hash_table_new(NULL, NULL);

    for (int i = 0; result != NULL && i < call->n_operands; i++) {
        result =
            call->operands[i]->kind != EXPR_SLICE && is_small(call->operands[i]) ? result : NULL;
        g_hash_table_insert(arguments, call->callee->params->pdata[i], (Expr *)call->operands[i]);
    }
    return result != NULL && is_small(result) ? rewrite_expr(module, result, substitute, arguments)
                                              : call;
}

static const Expr *substitute(Module *module, const Expr *expr, void *values)
{
    const Expr *value = expr->kind == EXPR_VAR ? g_hash_table_lookup(values, expr->var) : NULL;

    return value != NULL ? value : expr->kind == EXPR_CALL ? inline_call(module, expr) : expr;
}

static const Expr *written_out(const Search *search, const Expr *expr)
{
    return rewrite_expr(search->module, expr, substitute, search->values);
}

static void search_expr(Search *search, const Expr *expr, Reference around);

static void search_choice(Search *search, const Expr *choice, Reference around)
{
    const Expr *test = written_out(search, choice->operands[0]);

    search_expr(search, choice->operands[0], (Reference){ .is_by_data = around.is_by_data });
    for (int side = 1; side < choice->n_operands; side++) {
        search_expr(search, choice->operands[side],
                    (Reference){ .is_by_data = around.is_by_data || expr_is_data(test),
                                 .test = test,
                                 .otherwise = choice->op == OP_SELECT
                                                  ? written_out(search, choice->operands[3 - side])
                                                  : NULL });
    }
}

/* `around` has what is known of the place. */
static void search_expr(Search *search, const Expr *expr, Reference around)
{
    if (expr == NULL) {
        return;
    }
    if (expr->kind == EXPR_OP &&
        (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR)) {
        search_choice(search, expr, around);
        return;
    }
    if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_SLICE) {
        Reference *reference = module_allocate(search->module, sizeof *reference);

        *reference = around;
        reference->array = expr->var;
        reference->element = expr->kind == EXPR_ELEMENT ? written_out(search, expr) : NULL;
        reference->loops = module_list(search->module);
        g_ptr_array_extend(reference->loops, search->loops, NULL, NULL);
        g_ptr_array_add(search->found, reference);
    }
    for (int i = 0; i < expr->n_operands; i++) {
        search_expr(search, expr->operands[i],
                    expr->kind == EXPR_CAST ? around
                                            : (Reference){ .is_by_data = around.is_by_data });
    }
}

static void search_block(Search *search, const Block *block, bool is_by_data)
{
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];
        bool is_loop = stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE;
        const Expr *value = written_out(search, stmt->value);
        bool is_branch = stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH;

        search_expr(search, stmt->target,
                    (Reference){ .is_write = true, .is_by_data = is_by_data });
        search_expr(search, stmt->value, (Reference){ .is_by_data = is_by_data });
        search_expr(search, stmt->limit, (Reference){ .is_by_data = is_by_data });
        if (stmt->kind == STMT_DECLARE && value != NULL && is_small(value) &&
            !block_assigns(block, stmt->var)) {
            g_hash_table_insert(search->values, stmt->var, (Expr *)value);
        }
        if (is_loop) {
            g_ptr_array_add(search->loops, stmt);
        }
        search_block(search, stmt->body, is_by_data || (is_branch && expr_is_data(value)));
        search_block(search, stmt->otherwise, is_by_data || (is_branch && expr_is_data(value)));
        g_ptr_array_set_size(search->loops, (gint)search->loops->len - is_loop);
    }
}

GPtrArray *references_find(Module *module, const Block *block)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Search search = { module, values, module_list(module), module_list(module) };

    search_block(&search, block, false);
    return search.found;
}
