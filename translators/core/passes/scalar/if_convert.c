/*
 * Give branches the form that a person would have written.
 *
 *     before:  if (a) { t = b } else { t = false }      if (c) { work } else { break }
 *     after:   t = a && b                               if (!c) { break }  work
 *
 * A branch that is constant, or empty, goes.
 *
 * Needs:  no calls that write.
 * Leaves: values for pass_forward_substitute() to move on.
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

static bool ends_in_jump(const Block *block)
{
    const Stmt *last = block->len > 0 ? block->pdata[block->len - 1] : NULL;

    return last != NULL && (last->kind == STMT_BREAK || last->kind == STMT_CONTINUE);
}

static bool is_truth(const Expr *expr)
{
    return expr_is_integer(expr, 0) || expr_is_integer(expr, 1) || expr->type == TYPE_BOOL ||
           (expr->kind == EXPR_CAST && !type_is_real(expr->type) &&
            expr->operands[0]->type == TYPE_BOOL);
}

static const Expr *choose(Module *module, const Expr *test, const Expr *yes, const Expr *no)
{
    if (!is_truth(yes) || !is_truth(no) ||
        (yes->kind != EXPR_CONSTANT && no->kind != EXPR_CONSTANT)) {
        return expr_op(module, OP_SELECT, test, yes, no);
    }
    if (no->kind != EXPR_CONSTANT) {
        return choose(module, expr_not(module, test), no, yes);
    }
    const Expr *other = expr_cast(module, TYPE_BOOL, yes);
    const Expr *decides = no->integer != 0 ? expr_not(module, test) : test;

    return expr_cast(module, yes->type,
                     expr_is_integer(yes, 1 - no->integer)
                         ? decides
                         : expr_binary(module, no->integer != 0 ? OP_OR : OP_AND, decides, other));
}

static const Stmt *lone_assignment(const Block *block)
{
    const Stmt *stmt = block->len == 1 ? block->pdata[0] : NULL;

    return stmt != NULL && stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR &&
                   expr_depth(stmt->value) < EASY_DEPTH
               ? stmt
               : NULL;
}

/* Returns what replaces a branch, or NULL. */
static Block *rewrite_branch(Module *module, Stmt *branch)
{
    const Stmt *yes = lone_assignment(branch->body);
    const Stmt *no = lone_assignment(branch->otherwise);
    Block *block = module_list(module);

    if (branch->value->kind == EXPR_CONSTANT) {
        return branch->value->integer != 0 ? branch->body : branch->otherwise;
    }
    if (yes != NULL && no != NULL && yes->target->var == no->target->var) {
        block_assign(module, block, yes->target,
                     choose(module, branch->value, yes->value, no->value));
        return block;
    }
    if (branch->otherwise->len == 0) {
        return branch->body->len == 0 && !expr_has_call(branch->value) ? block : NULL;
    }
    if (branch->body->len == 0 ||
        (ends_in_jump(branch->otherwise) &&
         (!ends_in_jump(branch->body) || branch->otherwise->len < branch->body->len))) {
        Block *body = branch->otherwise;

        branch->value = expr_not(module, branch->value);
        branch->otherwise = branch->body;
        branch->body = body;
    } else if (!ends_in_jump(branch->body)) {
        return NULL;
    }
    g_ptr_array_add(block, branch);
    g_ptr_array_extend(block, branch->otherwise, NULL, NULL);
    branch->otherwise = module_list(module);
    return block;
}

static bool rewrite_block(Module *module, Block *block)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        has_changed |= rewrite_block(module, stmt->body);
        has_changed |= rewrite_block(module, stmt->otherwise);
        module->position = stmt->position;
        const Block *replacement = stmt->kind == STMT_IF ? rewrite_branch(module, stmt) : NULL;

        if (replacement != NULL) {
            block_replace(block, i, replacement);
            has_changed = true;
        }
    }
    return has_changed;
}

bool pass_if_convert(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |= rewrite_block(module, ((const Function *)module->functions->pdata[i])->body);
    }
    return has_changed;
}
