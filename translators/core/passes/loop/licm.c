/*
 * Read an element once, before an innermost loop that stores to the same array but never to it.
 * A compiler cannot tell that, so it reads the element again after every store, and stays scalar.
 *
 *     before:  for j in [k + 1, n) { a[r + j] -= a[r + k] * b[j] }
 *     after:   if the loop runs, and r + k is outside [r + k + 1, r + n) {
 *                  let kept = a[r + k]
 *                  for j in [k + 1, n) { a[r + j] -= kept * b[j] }
 *              } else { the loop as it was }
 *
 * Needs:  sequential loops, and flat accesses. Only a kernel's arrays are known not to overlap.
 * Leaves: two copies of a body.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

typedef struct {
    Module *module;
    const Stmt *loop;
    const Expr *first;
    const Expr *end;
    Stmt *branch;     /* its condition grows with each element */
    GPtrArray *reads; /* those that are hoisted */
    GPtrArray *kept;  /* and the variables that hold them */
} Hoist;

/* Every iteration then makes every read that is not under a conditional operator. */
static bool is_straight(const Block *body)
{
    for (guint i = 0; i < body->len; i++) {
        const Stmt *stmt = body->pdata[i];

        if ((stmt->kind != STMT_ASSIGN && stmt->kind != STMT_DECLARE) ||
            (stmt->value != NULL && stmt->value->kind == EXPR_CALL) ||
            (stmt->var != NULL && stmt->var->rank > 0)) {
            return false;
        }
    }
    return true;
}

/* Returns the condition under which no store reaches `read`, or NULL if there is no telling. */
static const Expr *find_guard(const Hoist *hoist, const Expr *read)
{
    Module *module = hoist->module;
    const Expr *guard = hoist->branch->value;

    for (guint i = 0; i < hoist->loop->body->len; i++) {
        const Expr *target = ((const Stmt *)hoist->loop->body->pdata[i])->target;

        if (target == NULL || target->var != read->var) {
            continue;
        }
        const Expr *offset = loop_unit_offset(module, hoist->loop, target->operands[0]);
        if (offset == NULL) {
            return NULL;
        }
        const Expr *when =
            expr_binary(module, OP_SUB, expr_cast(module, TYPE_I64, read->operands[0]), offset);
        const Expr *misses =
            expr_binary(module, OP_OR, expr_binary(module, OP_LT, when, hoist->first),
                        expr_binary(module, OP_GE, when, hoist->end));
        guard = expr_binary(module, OP_AND, guard, misses);
    }
    return guard;
}

static const Expr *use_kept(Module *module G_GNUC_UNUSED, const Expr *expr, void *context)
{
    const Hoist *hoist = context;

    for (guint i = 0; i < hoist->reads->len; i++) {
        if (expr_equal(expr, hoist->reads->pdata[i])) {
            return hoist->kept->pdata[i];
        }
    }
    return expr;
}

static void gather_reads(Hoist *hoist, const Expr *expr)
{
    bool is_conditional =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR);
    bool is_wanted = expr->kind == EXPR_ELEMENT && loop_keeps(hoist->loop, expr->operands[0]) &&
                     block_writes(hoist->loop->body, expr->var) &&
                     use_kept(NULL, expr, hoist) == expr;
    const Expr *guard = is_wanted ? find_guard(hoist, expr) : NULL;

    if (guard != NULL) {
        hoist->branch->value = guard;
        g_ptr_array_add(hoist->reads, (Expr *)expr);
        g_ptr_array_add(hoist->kept,
                        (Expr *)block_let(hoist->module, hoist->branch->body, "kept", expr));
    }
    for (int i = 0; i < (is_conditional ? 1 : expr->n_operands); i++) {
        gather_reads(hoist, expr->operands[i]);
    }
}

/* The optimiser's loops count an i64. */
static bool find_range(Hoist *hoist)
{
    const Stmt *loop = hoist->loop;

    if (!loop->is_simd || loop->var->type != TYPE_I64) {
        return loop_unit_range(hoist->module, loop, &hoist->first, &hoist->end);
    }
    hoist->first = loop->value;
    hoist->end = loop->limit;
    return loop->relation == OP_LT && loop_counts_up(hoist->module, loop) &&
           loop_keeps(loop, loop->limit);
}

static bool is_vector(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->var != NULL && expr->var->is_vector;
}

static Block *hoist_from_loop(Module *module, Stmt *loop)
{
    Hoist hoist = { .module = module, .loop = loop };

    if (!find_range(&hoist) || !is_straight(loop->body) ||
        walk_exprs(loop->body, is_vector, NULL)) {
        return NULL;
    }
    Block *block = module_list(module);
    hoist.branch = block_add(module, block, STMT_IF);
    hoist.branch->value = expr_binary(module, OP_LT, hoist.first, hoist.end);
    hoist.reads = module_list(module);
    hoist.kept = module_list(module);
    for (guint i = 0; i < loop->body->len; i++) {
        const Stmt *stmt = loop->body->pdata[i];

        if (stmt->value != NULL) {
            gather_reads(&hoist, stmt->value);
        }
    }
    if (hoist.reads->len == 0) {
        return NULL;
    }
    rewrite_exprs(module, block_add_copy(module, hoist.branch->body, loop)->body, use_kept, &hoist);
    g_ptr_array_add(hoist.branch->otherwise, loop);
    return block;
}

bool pass_licm(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, hoist_from_loop);
}
