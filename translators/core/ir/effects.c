/* Finds which variables a piece of IR uses and writes. */
#include "translators/core/ir/effects.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

typedef struct {
    GHashTable *known; /* declared inside, or already listed */
    GPtrArray *free;
} Census;

static bool is_use_of(const Expr *expr, void *var)
{
    return expr->var == var;
}

bool expr_uses(const Expr *expr, const Var *var)
{
    return walk_expr(expr, is_use_of, (Var *)var);
}

bool stmt_head_uses(const Stmt *stmt, const Var *var)
{
    return walk_own_exprs(stmt, is_use_of, (Var *)var);
}

static bool names(Stmt *stmt, void *var)
{
    return stmt->var == var || walk_own_exprs(stmt, is_use_of, var);
}

bool stmt_uses(const Stmt *stmt, const Var *var)
{
    return names((Stmt *)stmt, (Var *)var) || walk_stmts(stmt->body, names, (Var *)var) ||
           walk_stmts(stmt->otherwise, names, (Var *)var);
}

/* Returns whether `var` is surely assigned at the end, and sets `is_read` if it is read before. */
static bool follow(const Block *block, const Var *var, bool *is_read)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        bool assigns = stmt->kind == STMT_FOR ? stmt->var == var
                                              : stmt->target != NULL && stmt->target->var == var;

        *is_read |= expr_uses(stmt->value, var) ||
                    (!assigns && walk_own_exprs(stmt, is_use_of, (Var *)var));
        if (assigns) {
            return true;
        }
        bool in_body = follow(stmt->body, var, is_read);
        if (follow(stmt->otherwise, var, is_read) && in_body) {
            return true;
        }
    }
    return false;
}

bool block_reads_first(const Block *block, const Var *var)
{
    bool is_read = false;

    follow(block, var, &is_read);
    return is_read;
}

bool block_assigns_surely(const Block *block, const Var *var)
{
    bool is_read = false;

    return follow(block, var, &is_read);
}

bool block_leaves_by(const Block *block, StmtKind kind)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        bool is_caught =
            kind != STMT_RETURN && (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE ||
                                    (stmt->kind == STMT_SWITCH && kind == STMT_BREAK));

        if (stmt->kind == kind || (!is_caught && block_leaves_by(stmt->body, kind)) ||
            block_leaves_by(stmt->otherwise, kind)) {
            return true;
        }
    }
    return false;
}

bool block_may_leave(const Block *block)
{
    return block_leaves_by(block, STMT_BREAK) || block_leaves_by(block, STMT_CONTINUE) ||
           block_leaves_by(block, STMT_RETURN);
}

static bool declares(Stmt *stmt, void *var)
{
    return stmt->var == var;
}

bool block_declares(const Block *block, const Var *var)
{
    return walk_stmts(block, declares, (Var *)var);
}

static bool is_not_plain(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_OP && op_info(expr->op)->symbol == NULL && expr->op != OP_MIN &&
            expr->op != OP_MAX);
}

bool expr_is_plain(const Expr *expr)
{
    return !walk_expr(expr, is_not_plain, NULL);
}

static bool is_call(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL;
}

bool expr_has_call(const Expr *expr)
{
    return walk_expr(expr, is_call, NULL);
}

Var *stmt_defines(const Stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN) {
        return stmt->target->kind == EXPR_VAR ? stmt->target->var : NULL;
    }
    return stmt->kind == STMT_DECLARE && stmt->value != NULL ? stmt->var : NULL;
}

static bool traps(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    bool divides = expr->kind == EXPR_OP && (expr->op == OP_DIV || expr->op == OP_REM) &&
                   !type_is_real(expr->type);

    return expr->kind == EXPR_ELEMENT || expr->kind == EXPR_CALL ||
           (divides &&
            (expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->integer <= 0));
}

bool expr_may_trap(const Expr *expr)
{
    return walk_expr(expr, traps, NULL);
}

bool expr_surely_reads(const Expr *expr, const Expr *element)
{
    bool chooses =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || op_info(expr->op)->sort == SORT_LOGIC);
    bool reads = expr_equal(expr, element);

    for (int i = 0; !reads && i < (chooses ? 1 : expr->n_operands); i++) {
        reads = expr_surely_reads(expr->operands[i], element);
    }
    return reads;
}

bool call_writes(const Expr *call, const Var *var)
{
    for (int i = 0; call != NULL && call->kind == EXPR_CALL && i < call->n_operands; i++) {
        if (call->operands[i]->kind == EXPR_SLICE && call->operands[i]->var == var &&
            block_writes(call->callee->body, call->callee->params->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* A call that writes is always a statement's whole value. */
static bool stmt_writes(Stmt *stmt, void *var)
{
    return (stmt->target != NULL && stmt->target->var == var) ||
           (stmt->kind == STMT_FOR && stmt->var == var) || call_writes(stmt->value, var);
}

bool block_writes(const Block *block, const Var *var)
{
    return walk_stmts(block, stmt_writes, (Var *)var);
}

bool function_has_effects(const Function *function)
{
    for (guint i = 0; i < function->params->len; i++) {
        const Var *param = function->params->pdata[i];

        if (param->rank > 0 && block_writes(function->body, param)) {
            return true;
        }
    }
    return false;
}

static void count_use(Census *census, Var *var)
{
    if (var != NULL && g_hash_table_add(census->known, var)) {
        g_ptr_array_add(census->free, var);
    }
}

static bool count_expr(const Expr *expr, void *census)
{
    count_use(census, expr->var);
    return false;
}

static bool count_stmt(Stmt *stmt, void *context)
{
    Census *census = context;

    if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ATOMIC || stmt->declares) {
        g_hash_table_add(census->known, stmt->var);
    }
    for (int dim = 0; stmt->kind == STMT_DECLARE && dim < stmt->var->rank; dim++) {
        walk_expr(stmt->var->extents[dim], count_expr, census);
    }
    count_use(census, stmt->var);
    walk_own_exprs(stmt, count_expr, census);
    for (guint i = 0; i < stmt->reductions->len; i++) {
        count_use(census, ((const Reduction *)stmt->reductions->pdata[i])->array);
    }
    return false;
}

GPtrArray *block_free_vars(const Block *block)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Census census = { known, g_ptr_array_new() };

    walk_stmts(block, count_stmt, &census);
    return census.free;
}

static bool any_stmt(const Module *module, StmtVisitor test, void *context)
{
    for (guint i = 0; i < module->functions->len; i++) {
        if (walk_stmts(((const Function *)module->functions->pdata[i])->body, test, context)) {
            return true;
        }
    }
    return false;
}

static bool has_type(const Expr *expr, void *type)
{
    return expr->type == *(const Type *)type;
}

static bool stmt_uses_type(Stmt *stmt, void *type)
{
    return (stmt->var != NULL && stmt->var->type == *(const Type *)type) ||
           walk_own_exprs(stmt, has_type, type);
}

bool module_uses_type(const Module *module, Type type)
{
    return any_stmt(module, stmt_uses_type, &type);
}

static bool is_wide_atomic(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_ATOMIC && type_size(stmt->target->type) == 8;
}

bool module_has_wide_atomics(const Module *module)
{
    return any_stmt(module, is_wide_atomic, NULL);
}

static bool has_target(Stmt *stmt, void *var)
{
    return stmt->target != NULL && stmt->target->var == var;
}

bool block_assigns(const Block *block, const Var *var)
{
    return walk_stmts(block, has_target, (Var *)var);
}
