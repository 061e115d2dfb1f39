/* Visits and rewrites the IR. */
#include "translators/core/ir/walk.h"

#include "translators/core/ir/build.h"

#include <string.h>

typedef struct {
    Module *module;
    ExprRewriter rewrite;
    void *context;
    bool has_changed;
} Rewrite;

bool walk_expr(const Expr *expr, ExprVisitor visit, void *context)
{
    if (expr == NULL) {
        return false;
    }
    bool stops = visit(expr, context);
    for (int i = 0; !stops && i < expr->n_operands; i++) {
        stops = walk_expr(expr->operands[i], visit, context);
    }
    return stops;
}

bool walk_stmts(const Block *block, StmtVisitor visit, void *context)
{
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (visit(stmt, context) || walk_stmts(stmt->body, visit, context) ||
            walk_stmts(stmt->otherwise, visit, context)) {
            return true;
        }
    }
    return false;
}

bool walk_own_exprs(const Stmt *stmt, ExprVisitor visit, void *context)
{
    for (guint i = 0; i < stmt->reductions->len; i++) {
        const Reduction *reduction = stmt->reductions->pdata[i];

        if (walk_expr(reduction->first, visit, context) ||
            walk_expr(reduction->count, visit, context)) {
            return true;
        }
    }
    return walk_expr(stmt->target, visit, context) || walk_expr(stmt->value, visit, context) ||
           walk_expr(stmt->limit, visit, context) || walk_expr(stmt->step, visit, context);
}

bool walk_exprs(const Block *block, ExprVisitor visit, void *context)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (walk_own_exprs(stmt, visit, context) || walk_exprs(stmt->body, visit, context) ||
            walk_exprs(stmt->otherwise, visit, context)) {
            return true;
        }
    }
    return false;
}

Expr *expr_clone(Module *module, const Expr *expr)
{
    Expr *copy = expr_new(module, expr->kind, expr->type, expr->n_operands);

    memcpy(copy, expr, sizeof *expr + (size_t)expr->n_operands * sizeof(Expr *));
    return copy;
}

static bool spend_node(const Expr *expr G_GNUC_UNUSED, void *left)
{
    return --*(int *)left < 0;
}

bool expr_fits(const Expr *expr, int most_nodes)
{
    return !walk_expr(expr, spend_node, &most_nodes);
}

static bool count_statement(Stmt *stmt G_GNUC_UNUSED, void *count)
{
    ++*(int *)count;
    return false;
}

int block_size(const Block *block)
{
    int size = 0;

    walk_stmts(block, count_statement, &size);
    return size;
}

const Expr *rewrite_expr(Module *module, const Expr *expr, ExprRewriter rewrite, void *context)
{
    Expr *copy = NULL;

    if (expr == NULL) {
        return NULL;
    }
    for (int i = 0; i < expr->n_operands; i++) {
        const Expr *operand = rewrite_expr(module, expr->operands[i], rewrite, context);

        if (operand != expr->operands[i]) {
            copy = copy != NULL ? copy : expr_clone(module, expr);
            copy->operands[i] = operand;
        }
    }
    module->position = expr->position;
    return rewrite(module, copy != NULL ? copy : expr, context);
}

static void rewrite_slot(Rewrite *rewrite, const Expr **slot)
{
    const Expr *before = *slot;

    *slot = rewrite_expr(rewrite->module, before, rewrite->rewrite, rewrite->context);
    rewrite->has_changed |= *slot != before;
}

static bool rewrite_exprs_of(Stmt *stmt, void *context)
{
    for (guint i = 0; i < stmt->reductions->len; i++) {
        Reduction *reduction = stmt->reductions->pdata[i];

        rewrite_slot(context, &reduction->first);
        rewrite_slot(context, &reduction->count);
    }
    for (int dim = 0; stmt->kind == STMT_DECLARE && dim < stmt->var->rank; dim++) {
        rewrite_slot(context, &stmt->var->extents[dim]);
    }
    rewrite_slot(context, &stmt->target);
    rewrite_slot(context, &stmt->value);
    rewrite_slot(context, &stmt->limit);
    rewrite_slot(context, &stmt->step);
    return false;
}

bool rewrite_exprs(Module *module, Block *block, ExprRewriter rewrite, void *context)
{
    Rewrite state = { module, rewrite, context, false };

    walk_stmts(block, rewrite_exprs_of, &state);
    return state.has_changed;
}

static const Expr *swap_if_equal(Module *module G_GNUC_UNUSED, const Expr *expr, void *context)
{
    const Expr **pair = context;

    return expr_equal(expr, pair[0]) ? pair[1] : expr;
}

const Expr *expr_replace(Module *module, const Expr *expr, const Expr *from, const Expr *to)
{
    return rewrite_expr(module, expr, swap_if_equal, (void *)(const Expr *[]){ from, to });
}

void block_replace_expr(Module *module, Block *block, const Expr *from, const Expr *to)
{
    rewrite_exprs(module, block, swap_if_equal, (void *)(const Expr *[]){ from, to });
}

typedef struct {
    const Var *from;
    Var *to;
    const Expr *shift;
} Redirection;

static const Expr *redirect(Module *module, const Expr *expr, void *context)
{
    const Redirection *redirection = context;

    if (expr->var != redirection->from) {
        return expr;
    }
    Expr *moved = expr_clone(module, expr);

    moved->var = redirection->to;
    if (redirection->shift != NULL) {
        moved->operands[0] = expr_binary(module, OP_ADD, redirection->shift,
                                         expr_cast(module, TYPE_I64, expr->operands[0]));
    }
    return moved;
}

void block_redirect(Module *module, Block *block, const Var *from, Var *to, const Expr *shift)
{
    rewrite_exprs(module, block, redirect, &(Redirection){ from, to, shift });
}

Block *block_of(Module *module, const Stmt *stmt)
{
    Block *block = module_list(module);

    g_ptr_array_add(block, (Stmt *)stmt);
    return block;
}

void block_replace(Block *block, guint index, const Block *replacement)
{
    g_ptr_array_remove_index(block, index);
    for (guint i = 0; i < replacement->len; i++) {
        g_ptr_array_insert(block, (gint)(index + i), replacement->pdata[i]);
    }
}

Stmt *block_add_copy(Module *module, Block *block, const Stmt *stmt)
{
    Stmt *copy = block_add(module, block, stmt->kind);
    Stmt lists = *copy;

    *copy = *stmt;
    copy->body = lists.body;
    copy->otherwise = lists.otherwise;
    copy->reductions = lists.reductions;
    g_ptr_array_extend(copy->reductions, stmt->reductions, NULL, NULL);
    for (guint i = 0; i < stmt->body->len; i++) {
        block_add_copy(module, copy->body, stmt->body->pdata[i]);
    }
    for (guint i = 0; i < stmt->otherwise->len; i++) {
        block_add_copy(module, copy->otherwise, stmt->otherwise->pdata[i]);
    }
    return copy;
}

typedef struct {
    Module *module;
    GHashTable *twins; /* by Var */
} Renaming;

static bool rename_declared(Stmt *stmt, void *context)
{
    const Renaming *renaming = context;

    g_assert(stmt->reductions->len == 0);
    if (stmt->var != NULL && (stmt->kind != STMT_FOR || stmt->declares)) {
        Var *twin = g_hash_table_lookup(renaming->twins, stmt->var);

        if (twin == NULL) {
            twin = module_allocate(renaming->module, sizeof *twin);
            *twin = *stmt->var;
            g_autofree char *stem = g_strdup(twin->name);

            for (size_t end = strlen(stem); end > 1 && g_ascii_isdigit(stem[end - 1]);) {
                stem[--end] = '\0';
            }
            twin->name = module_fresh_name(renaming->module, stem);
            g_hash_table_insert(renaming->twins, stmt->var, twin);
        }
        stmt->var = twin;
    }
    return false;
}

static const Expr *use_twin(Module *module, const Expr *expr, void *twins)
{
    Var *twin = expr->var != NULL ? g_hash_table_lookup(twins, expr->var) : NULL;

    return twin != NULL ? redirect(module, expr, &(Redirection){ expr->var, twin, NULL }) : expr;
}

void block_add_fresh_copy(Module *module, Block *block, const Block *code)
{
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    Block *copy = module_list(module);

    for (guint i = 0; i < code->len; i++) {
        block_add_copy(module, copy, code->pdata[i]);
    }
    walk_stmts(copy, rename_declared, &(Renaming){ module, twins });
    rewrite_exprs(module, copy, use_twin, twins);
    g_ptr_array_extend(block, copy, NULL, NULL);
}

/* Goes backwards, so that a replacement is not offered in its turn. */
static bool replace_in_block(Module *module, Block *block, StmtReplacer replace)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        module->position = stmt->position;
        const Block *replacement = replace(module, stmt);
        if (replacement != NULL) {
            block_replace(block, i, replacement);
            has_changed = true;
        } else {
            has_changed |= replace_in_block(module, stmt->body, replace);
            has_changed |= replace_in_block(module, stmt->otherwise, replace);
        }
    }
    return has_changed;
}

bool replace_in_functions(Module *module, FunctionKind kind, StmtReplacer replace)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        const Function *function = module->functions->pdata[i];

        has_changed |= function->kind == kind && replace_in_block(module, function->body, replace);
    }
    return has_changed;
}

static bool replace_loops_in(Module *module, const Function *host, Block *block,
                             LoopReplacer replace)
{
    bool has_changed = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        module->position = stmt->position;
        const Block *replacement = stmt->is_parallel ? replace(module, host, stmt) : NULL;

        if (replacement != NULL) {
            block_replace(block, i, replacement);
            i += replacement->len - 1;
            has_changed = true;
        } else if (!stmt->is_parallel) {
            has_changed |= replace_loops_in(module, host, stmt->body, replace);
            has_changed |= replace_loops_in(module, host, stmt->otherwise, replace);
        }
    }
    return has_changed;
}

bool replace_parallel_loops(Module *module, LoopReplacer replace)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_copy(module->functions, NULL, NULL);
    bool has_changed = false;

    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];

        has_changed |= function->kind == FUNCTION_HOST &&
                       replace_loops_in(module, function, function->body, replace);
    }
    return has_changed;
}
