/* Follows the scalars of a straight body, each of which waits for those that it is made from. */
#include "translators/core/analysis/latency.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#define LEAST_LINKS 24
#define MOST_FOR_UNROLLING 4

static bool is_dear(const Expr *expr, void *counter)
{
    if (expr->kind != EXPR_OP) {
        return expr->kind == EXPR_CALL || expr->type == TYPE_F64;
    }
    bool asks_about_counter =
        (op_info(expr->op)->sort == SORT_COMPARISON || expr->op == OP_MIN || expr->op == OP_MAX) &&
        expr_is_plain(expr) && expr_uses(expr, counter);

    return asks_about_counter || expr->op == OP_REM ||
           (expr->op == OP_DIV && !type_is_real(expr->type)) ||
           (op_info(expr->op)->sort == SORT_MATH && expr->op != OP_FABS);
}

/* Whether it makes a scalar, assigns one of its iteration's own, or stores where the counter says.
 */
static bool is_own_business(const Stmt *loop, const Stmt *stmt)
{
    if (stmt->kind != STMT_ASSIGN) {
        return stmt->kind == STMT_DECLARE && stmt->var->rank == 0;
    }
    return stmt->target->kind == EXPR_VAR ? block_declares(loop->body, stmt->target->var)
                                          : expr_uses(stmt->target, loop->var);
}

static int links_before(GHashTable *links, const Expr *expr)
{
    int most = GPOINTER_TO_INT(g_hash_table_lookup(links, expr->var));

    for (int i = 0; i < expr->n_operands; i++) {
        int own = links_before(links, expr->operands[i]);

        most = MAX(most, own);
    }
    return most;
}

bool loop_has_long_chain(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || loop->body->len < LEAST_LINKS) {
        return false;
    }
    g_autoptr(GHashTable) links = g_hash_table_new(NULL, NULL);
    int longest = 0;

    for (guint i = 0; i < loop->body->len; i++) {
        const Stmt *stmt = loop->body->pdata[i];
        Var *var = stmt_defines(stmt);

        if (!is_own_business(loop, stmt)) {
            return false;
        }
        if (var != NULL) {
            int count = links_before(links, stmt->value) + 1;

            g_hash_table_insert(links, var, GINT_TO_POINTER(count));
            longest = MAX(longest, count);
        }
    }
    return longest >= LEAST_LINKS && !walk_exprs(loop->body, is_dear, loop->var) &&
           loop_count_leaps(loop->body, loop->var) == 0;
}

/* Whether it is an element that the counter picks, or a variable that the body makes of one. */
static bool is_data(const Expr *expr, void *context)
{
    const Stmt *loop = context;

    for (guint i = 0; expr->kind == EXPR_VAR && i < loop->body->len; i++) {
        const Stmt *stmt = loop->body->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->var == expr->var && stmt->value != NULL) {
            return walk_expr(stmt->value, is_data, context);
        }
    }
    return expr->kind == EXPR_ELEMENT && expr_uses(expr, loop->var);
}

static bool stores_by_data(Stmt *stmt, void *loop)
{
    const Expr *target = stmt->kind == STMT_ASSIGN ? stmt->target : NULL;
    bool does = false;

    for (int i = 0; target != NULL && i < target->n_operands; i++) {
        does |= walk_expr(target->operands[i], is_data, loop);
    }
    return does;
}

bool loop_counts_into_table(const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop->body->len <= MOST_FOR_UNROLLING &&
           loop_is_innermost(loop) && walk_stmts(loop->body, stores_by_data, (Stmt *)loop);
}
