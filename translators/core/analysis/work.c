/* Estimates a block's work: its instruction mix times its trip counts. */
#include "translators/core/analysis/work.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <math.h>

#define UNKNOWN_TRIPS 16

/* Bounds that feed on one another, and helpers that call helpers, can each grow exponentially. */
#define MAX_NODES 400
#define MAX_CALLS 2000

typedef struct {
    Module *module;
    GHashTable *values; /* a typical value, as an f64, for each scalar that has one */
    int calls_left;
} Estimator;

static const Expr *number(const Estimator *estimator, double value)
{
    return expr_real(estimator->module, TYPE_F64, value);
}

static bool is_number(const Expr *expr, double value)
{
    return expr->kind == EXPR_CONSTANT && expr->real == value;
}

/* Adds, subtracts, multiplies or divides. NULL stands for what is not known. */
static const Expr *apply(const Estimator *estimator, Op op, const Expr *a, const Expr *b)
{
    if (a == NULL || b == NULL) {
        return NULL;
    }
    if (a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT) {
        return number(estimator, op == OP_ADD   ? a->real + b->real
                                 : op == OP_SUB ? a->real - b->real
                                 : op == OP_MUL ? a->real * b->real
                                                : a->real / b->real);
    }
    if (op == OP_MUL && (is_number(a, 0) || is_number(b, 0))) {
        return number(estimator, 0);
    }
    double neutral = op == OP_ADD || op == OP_SUB ? 0 : 1;

    if (is_number(b, neutral)) {
        return a;
    }
    return is_number(a, neutral) && (op == OP_ADD || op == OP_MUL)
               ? b
               : expr_op(estimator->module, op, a, b, NULL);
}

/* Returns `a` if it stands in `relation` to `b`, else `b`. If one is not known, it is the other. */
static const Expr *pick(const Estimator *estimator, Op relation, const Expr *a, const Expr *b)
{
    if (a == NULL || b == NULL || expr_equal(a, b)) {
        return a != NULL ? a : b;
    }
    if (a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT) {
        return (a->real > b->real) == (relation == OP_GT) ? a : b;
    }
    return expr_op(estimator->module, OP_SELECT, expr_binary(estimator->module, relation, a, b), a,
                   b);
}

static const Expr *mean(const Estimator *estimator, const Expr *a, const Expr *b)
{
    return apply(estimator, OP_MUL, apply(estimator, OP_ADD, a, b), number(estimator, 0.5));
}

/* A divisor that is not a constant is taken to be at least 1, so not even a flag is raised. */
static const Expr *divide(const Estimator *estimator, const Expr *a, const Expr *b)
{
    if (b == NULL || is_number(b, 0)) {
        return NULL;
    }
    return b->kind == EXPR_CONSTANT
               ? apply(estimator, OP_MUL, a, number(estimator, 1 / b->real))
               : apply(estimator, OP_DIV, a, pick(estimator, OP_GT, b, number(estimator, 1)));
}

static const Expr *typical(const Estimator *estimator, const Expr *expr);

static const Expr *typical_choice(const Estimator *estimator, const Expr *choice)
{
    const Expr *test = choice->operands[0];
    const Expr *yes = typical(estimator, choice->operands[1]);
    const Expr *no = typical(estimator, choice->operands[2]);
    bool compares = test->kind == EXPR_OP && op_info(test->op)->sort == SORT_COMPARISON;
    const Expr *left = compares ? typical(estimator, test->operands[0]) : NULL;
    const Expr *right = compares ? typical(estimator, test->operands[1]) : NULL;

    if (yes == NULL || no == NULL || left == NULL || right == NULL) {
        return mean(estimator, yes, no);
    }
    return expr_op(estimator->module, OP_SELECT,
                   expr_binary(estimator->module, test->op, left, right), yes, no);
}

static const Expr *typical_result(const Estimator *estimator, const Expr *expr)
{
    const Expr *a = expr->n_operands > 0 ? typical(estimator, expr->operands[0]) : NULL;
    const Expr *b = expr->n_operands > 1 ? typical(estimator, expr->operands[1]) : NULL;

    switch (expr->op) {
    case OP_NEG:
        return apply(estimator, OP_SUB, number(estimator, 0), a);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return apply(estimator, expr->op, a, b);
    case OP_DIV:
        return divide(estimator, a, b);
    case OP_REM:
        return mean(estimator, number(estimator, 0), b);
    case OP_SHL:
    case OP_SHR:
        return b != NULL && b->kind == EXPR_CONSTANT
                   ? apply(estimator, OP_MUL, a,
                           number(estimator, exp2(expr->op == OP_SHL ? b->real : -b->real)))
                   : NULL;
    case OP_MIN:
    case OP_MAX:
        return pick(estimator, expr->op == OP_MIN ? OP_LT : OP_GT, a, b);
    default:
        return NULL;
    }
}

static bool uses_up(const Expr *expr G_GNUC_UNUSED, void *nodes_left)
{
    return --*(int *)nodes_left < 0;
}

static const Expr *unless_large(const Expr *expr)
{
    return walk_expr(expr, uses_up, &(int){ MAX_NODES }) ? NULL : expr;
}

/* Returns a typical value of `expr` as an f64, in which nothing overflows or traps; or NULL. */
static const Expr *typical(const Estimator *estimator, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return number(estimator, type_is_real(expr->type) ? expr->real : (double)expr->integer);
    case EXPR_VAR:
        return g_hash_table_lookup(estimator->values, expr->var);
    case EXPR_CAST:
        return typical(estimator, expr->operands[0]);
    case EXPR_OP:
        return unless_large(expr->op == OP_SELECT ? typical_choice(estimator, expr)
                                                  : typical_result(estimator, expr));
    default:
        return NULL;
    }
}

static void assume(const Estimator *estimator, Var *var, const Expr *value)
{
    g_hash_table_insert(estimator->values, var, (Expr *)unless_large(value));
}

static Work work_of(const Estimator *estimator, double operations, double slow_operations,
                    double accessed_bytes)
{
    return (Work){ number(estimator, operations), number(estimator, slow_operations),
                   number(estimator, 0),          number(estimator, accessed_bytes),
                   number(estimator, 0),          number(estimator, 0),
                   number(estimator, 0),          0 };
}

static Work both(const Estimator *estimator, Work a, Work b)
{
    return (Work){ apply(estimator, OP_ADD, a.operations, b.operations),
                   apply(estimator, OP_ADD, a.slow_operations, b.slow_operations),
                   apply(estimator, OP_ADD, a.branches, b.branches),
                   apply(estimator, OP_ADD, a.accessed_bytes, b.accessed_bytes),
                   is_number(a.iterations, 0) ? b.iterations
                   : is_number(b.iterations, 0) || unless_large(a.iterations) == NULL
                       ? a.iterations
                       : pick(estimator, OP_GT, a.iterations, b.iterations),
                   apply(estimator, OP_ADD, a.launches, b.launches),
                   apply(estimator, OP_ADD, a.chained, b.chained),
                   a.private_bytes + b.private_bytes };
}

static Work repeated(const Estimator *estimator, Work work, const Expr *times)
{
    return (Work){ apply(estimator, OP_MUL, times, work.operations),
                   apply(estimator, OP_MUL, times, work.slow_operations),
                   apply(estimator, OP_MUL, times, work.branches),
                   apply(estimator, OP_MUL, times, work.accessed_bytes),
                   work.iterations,
                   apply(estimator, OP_MUL, times, work.launches),
                   apply(estimator, OP_MUL, times, work.chained),
                   work.private_bytes };
}

static bool is_slow(const Expr *expr)
{
    static const Op quick[] = { OP_CEIL, OP_COPYSIGN, OP_FABS, OP_FDIM,  OP_FLOOR, OP_FMA,
                                OP_FMAX, OP_FMIN,     OP_RINT, OP_ROUND, OP_TRUNC };

    if (expr->op == OP_DIV || expr->op == OP_REM) { /* compilers multiply where they can */
        return type_is_real(expr->type) || expr->operands[1]->kind != EXPR_CONSTANT;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(quick); i++) {
        if (expr->op == quick[i]) {
            return false;
        }
    }
    return op_info(expr->op)->sort == SORT_MATH;
}

static Work block_work(Estimator *estimator, const Block *block);

static Work call_work(Estimator *estimator, const Expr *call)
{
    const Function *callee = call->callee;

    if (--estimator->calls_left < 0) {
        return work_of(estimator, UNKNOWN_TRIPS, 0, 0);
    }
    for (int i = 0; i < call->n_operands; i++) {
        Var *param = callee->params->pdata[i];

        assume(estimator, param,
               block_writes(callee->body, param) ? NULL : typical(estimator, call->operands[i]));
    }
    return block_work(estimator, callee->body);
}

/* The quick arithmetic in a subscript is free: compilers turn it into steps of a pointer. */
static Work expr_work(Estimator *estimator, const Expr *expr, bool is_subscript)
{
    if (expr == NULL) {
        return work_of(estimator, 0, 0, 0);
    }
    bool is_op = expr->kind == EXPR_OP;
    bool is_element = expr->kind == EXPR_ELEMENT;
    Work work =
        expr->kind == EXPR_CALL
            ? call_work(estimator, expr)
            : work_of(estimator, is_op && !is_slow(expr) && !is_subscript, is_op && is_slow(expr),
                      is_element ? (double)type_size(expr->type) : 0);

    for (int i = 0; i < expr->n_operands; i++) {
        Work part = expr_work(estimator, expr->operands[i], is_subscript || is_element);
        bool is_branch = is_op && expr->op == OP_SELECT && i > 0;

        work = both(estimator, work,
                    repeated(estimator, part, number(estimator, is_branch ? 0.5 : 1)));
    }
    return work;
}

/* Returns the trips, and gives the counter its midpoint. */
static const Expr *enter_loop(const Estimator *estimator, const Stmt *loop)
{
    double constant = (double)loop_constant_step(estimator->module, loop);
    bool descends = loop->relation == OP_GT || loop->relation == OP_GE ||
                    (loop->relation == OP_NE && constant < 0);
    bool includes_limit = loop->relation == OP_LE || loop->relation == OP_GE;
    const Expr *direction = number(estimator, descends ? -1 : 1);
    const Expr *step = constant != 0 ? number(estimator, constant) : typical(estimator, loop->step);
    const Expr *first = typical(estimator, loop->value);
    const Expr *end = apply(estimator, OP_ADD, typical(estimator, loop->limit),
                            includes_limit ? direction : number(estimator, 0));
    const Expr *distance = apply(estimator, OP_SUB, descends ? first : end, descends ? end : first);
    const Expr *trips = divide(estimator, distance, apply(estimator, OP_MUL, direction, step));

    assume(estimator, loop->var, mean(estimator, first, apply(estimator, OP_SUB, end, step)));
    return trips != NULL && loop->relation != OP_EQ
               ? pick(estimator, OP_GT, trips, number(estimator, 0))
               : number(estimator, UNKNOWN_TRIPS);
}

static Work loop_work(Estimator *estimator, const Stmt *loop)
{
    const Expr *trips = enter_loop(estimator, loop);
    Work trip = both(estimator, work_of(estimator, 1, 0, 0), block_work(estimator, loop->body));
    Work own = work_of(estimator, 0, 0, 0);

    assume(estimator, loop->var, NULL);
    if (loop_is_chain(loop)) {
        own.chained = trips;
    }
    if (loop->is_parallel) {
        own.iterations = trips;
        own.launches = number(estimator, 1);
        trip.launches = number(estimator, 0);
    }
    return both(estimator, repeated(estimator, trip, trips), own);
}

static Work stmt_work(Estimator *estimator, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR) {
        return loop_work(estimator, stmt);
    }
    Work head = expr_work(estimator, stmt->value, false);
    Work inside = block_work(estimator, stmt->body);

    head = both(estimator, head, expr_work(estimator, stmt->target, false));
    inside = both(estimator, inside, block_work(estimator, stmt->otherwise));
    if (stmt->kind == STMT_WHILE || stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH) {
        head.branches = apply(estimator, OP_ADD, head.branches, number(estimator, 1));
    } else if (stmt->kind == STMT_DECLARE) {
        const Expr *count = stmt->var->rank > 0 ? expr_count(estimator->module, stmt->var) : NULL;

        head.private_bytes +=
            (double)type_size(stmt->var->type) *
            (count != NULL && count->kind == EXPR_CONSTANT ? (double)count->integer : 1);
    }
    switch (stmt->kind) {
    case STMT_WHILE:
        return repeated(estimator, both(estimator, head, inside), number(estimator, UNKNOWN_TRIPS));
    case STMT_IF:
        return both(estimator, head, repeated(estimator, inside, number(estimator, 0.5)));
    case STMT_SWITCH:
        return both(estimator, head,
                    repeated(estimator, inside, number(estimator, 1.0 / MAX(stmt->body->len, 1))));
    case STMT_ATOMIC:
        return both(estimator, head, work_of(estimator, 0, 1, 0));
    default:
        return both(estimator, head, inside);
    }
}

static Work block_work(Estimator *estimator, const Block *block)
{
    Work work = work_of(estimator, 0, 0, 0);

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        work = both(estimator, work, stmt_work(estimator, stmt));
        if (stmt->kind == STMT_DECLARE && stmt->value != NULL) {
            const Expr *value = typical(estimator, stmt->value);

            assume(estimator, stmt->var,
                   value != NULL && !block_writes(block, stmt->var) ? value : NULL);
        }
    }
    return work;
}

Work work_estimate(Module *module, const Block *block)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) outside = block_free_vars(block);
    Estimator estimator = { module, values, MAX_CALLS };

    for (guint i = 0; i < outside->len; i++) {
        Var *var = outside->pdata[i];

        if (var->rank == 0 && !block_writes(block, var)) {
            assume(&estimator, var, expr_cast(module, TYPE_F64, expr_var(module, var)));
        }
    }
    return block_work(&estimator, block);
}
