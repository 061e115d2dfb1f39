/*
 * Work out both sides of `and` and `or` in an innermost loop's values, where that is safe. A
 * compiler turns such tests on one value into a jump table, and then does not vectorise the loop.
 *
 *     before:  let n = a[x] + ...; b[x] = n == 3 || n == 4 && a[x] != 0
 *     after:   let n = a[x] + ...; b[x] = n == 3 | n == 4 & a[x] != 0
 *
 * A side is safe if it only compares scalars, constants, and elements that have been read already.
 *
 * Needs:  sequential loops.
 * Leaves: bit operations on truth values.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

typedef struct {
    const Block *body;
    guint at; /* the statement that is being rewritten */
} Place;

static bool may_change(const Expr *expr, void *body)
{
    return expr->kind == EXPR_CALL || (expr->var != NULL && block_writes(body, expr->var));
}

static bool has_been_read(const Place *place, const Expr *element)
{
    for (guint i = 0; i < place->at; i++) {
        const Stmt *stmt = place->body->pdata[i];

        if (stmt->value != NULL && expr_surely_reads(stmt->value, element)) {
            return !walk_expr(element->operands[0], may_change, (Block *)place->body);
        }
    }
    return false;
}

static bool is_safe(const Place *place, const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT) {
        return has_been_read(place, expr);
    }
    bool is_harmless = expr->kind == EXPR_OP
                           ? op_info(expr->op)->sort == SORT_COMPARISON || expr->op == OP_NOT ||
                                 expr->op == OP_BIT_AND || expr->op == OP_BIT_OR
                       : expr->kind == EXPR_CAST ? !type_is_real(expr->operands[0]->type)
                                                 : expr->kind != EXPR_CALL;

    for (int i = 0; is_harmless && i < expr->n_operands; i++) {
        is_harmless = is_safe(place, expr->operands[i]);
    }
    return is_harmless;
}

static const Expr *join_bits(Module *module, const Expr *expr, void *place)
{
    if (expr->kind != EXPR_OP || (expr->op != OP_AND && expr->op != OP_OR) ||
        !is_safe(place, expr->operands[1])) {
        return expr;
    }
    const Expr *bits = expr_op(module, expr->op == OP_AND ? OP_BIT_AND : OP_BIT_OR,
                               expr_cast(module, TYPE_I32, expr->operands[0]),
                               expr_cast(module, TYPE_I32, expr->operands[1]), NULL);

    return expr_op(module, OP_NE, bits, expr_integer(module, TYPE_I32, 0), NULL);
}

static Block *join_in_loop(Module *module, Stmt *loop)
{
    bool has_changed = false;

    if (loop->kind != STMT_FOR || !loop_is_innermost(loop)) {
        return NULL;
    }
    for (Place place = { loop->body, 0 }; place.at < loop->body->len; place.at++) {
        Stmt *stmt = loop->body->pdata[place.at];
        const Expr *before = stmt->value;

        if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE) {
            stmt->value = rewrite_expr(module, before, join_bits, &place);
            has_changed |= stmt->value != before;
        }
    }
    return has_changed ? block_of(module, loop) : NULL;
}

bool pass_speculate(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, join_in_loop);
}
