/*
 * Put the value of a scalar wherever it surely arrives, and fold what that decides.
 *
 * pass_copy_propagate() carries only constants and copies. pass_evaluate_symbolically() carries
 * whole expressions, and so writes subscripts, bounds and tests in terms of counters and
 * parameters, however many variables and branches the source takes to work them out:
 *
 *     before:  set t = y; if (t < 0) { set t = 0 } set b[t * n + x] = 1
 *     after:   set t = y; if (y < 0) { set t = 0 } set b[(y < 0 ? 0 : y) * n + x] = 1
 *
 * Real arithmetic on data stays where it is, and so does an integer that is made from it.
 *
 * Needs:  no calls, for the second.
 * Leaves: dead assignments, for pass_forward_substitute() or pass_dce().
 */
#include "translators/core/passes/scalar/propagate.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

#define MAX_NODES 500

/* A test whose outcome is known where the walk stands. */
typedef struct Fact {
    const Stmt *branch;
    bool holds;
    const struct Fact *outer;
} Fact;

typedef struct {
    Module *module;
    GHashTable *params;
    GHashTable *mentioned; /* the variables that some value has been written in */
    GHashTable *values;    /* by Var; or by Stmt, for the test of a branch that is still open */
    const Fact *facts;
    bool only_copies;
    bool has_changed;
} Run;

/* The value of a variable that has none yet, and so may be taken for any. */
static const Expr unset;

static bool run_block(Run *run, Block *block);

static bool is_data(const Expr *expr, void *params)
{
    return expr->kind == EXPR_VAR && !g_hash_table_contains(params, expr->var);
}

static bool is_made_from_data(const Expr *expr, void *params)
{
    return expr->kind == EXPR_CAST && type_is_real(expr->operands[0]->type) &&
           !type_is_real(expr->type) && walk_expr(expr, is_data, params);
}

static bool can_carry(const Run *run, const Expr *value)
{
    return value->n_operands == 0 ||
           (!run->only_copies && expr_fits(value, MAX_NODES) && expr_is_plain(value) &&
            !walk_expr(value, type_is_real(value->type) ? is_data : is_made_from_data,
                       run->params));
}

static bool mention(const Expr *expr, void *mentioned)
{
    if (expr->var != NULL) {
        g_hash_table_add(mentioned, expr->var);
    }
    return false;
}

static void learn(Run *run, const void *key, const Expr *value)
{
    if (value == &unset || can_carry(run, value)) {
        walk_expr(value, mention, run->mentioned);
        g_hash_table_insert(run->values, (void *)key, (Expr *)value);
    }
}

static gboolean is_written_in(void *key G_GNUC_UNUSED, void *value, void *var)
{
    return expr_uses(value, var);
}

static void forget(Run *run, const Var *var)
{
    g_hash_table_remove(run->values, var);
    if (g_hash_table_contains(run->mentioned, var)) {
        g_hash_table_foreach_remove(run->values, is_written_in, (Var *)var);
    }
}

static bool forget_assigned(Stmt *stmt, void *run)
{
    if (stmt->target != NULL && stmt->target->kind == EXPR_VAR) {
        forget(run, stmt->target->var);
    }
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_ATOMIC) {
        forget(run, stmt->var);
    }
    return false;
}

static const Expr *put_value(Module *module, const Expr *expr, void *context)
{
    const Run *run = context;
    const Expr *value = expr->kind == EXPR_VAR ? g_hash_table_lookup(run->values, expr->var) : NULL;

    expr = value != NULL && value != &unset ? value
           : run->only_copies               ? expr_fold_node(module, expr)
                                            : simplify_node(module, expr, NULL);
    for (const Fact *fact = run->facts; fact != NULL; fact = fact->outer) {
        const Expr *test = g_hash_table_lookup(run->values, fact->branch);

        if (test != NULL && expr->kind == EXPR_OP && expr->op == OP_SELECT &&
            expr_equal(expr->operands[0], test)) {
            expr = expr->operands[fact->holds ? 1 : 2];
        }
    }
    return expr;
}

static void evaluate(Run *run, const Expr **slot)
{
    const Expr *value = rewrite_expr(run->module, *slot, put_value, run);

    run->has_changed |= value != *slot && !expr_equal(value, *slot);
    *slot = value;
}

static void assign(Run *run, Var *var, const Expr *value)
{
    forget(run, var);
    if (value == NULL || !expr_uses(value, var)) {
        learn(run, var, value != NULL ? value : &unset);
    }
}

/* Returns the test's outcome if it is the same for every constant that `var` may hold. */
static const Expr *try_constants(Run *run, const Expr *test, const Expr *var, const Expr *value)
{
    if (value->kind == EXPR_CONSTANT) {
        const Expr *outcome =
            expr_simplified(run->module, expr_replace(run->module, test, var, value));

        return outcome->kind == EXPR_CONSTANT ? outcome : NULL;
    }
    const Expr *yes = try_constants(run, test, var, value->operands[1]);
    const Expr *no = yes != NULL ? try_constants(run, test, var, value->operands[2]) : NULL;

    return no != NULL && yes->integer == no->integer ? yes : NULL;
}

static void evaluate_test(Run *run, Stmt *branch)
{
    const Expr *var = branch->value;

    while (var->kind == EXPR_OP && var->n_operands > 0) {
        var = var->operands[0];
    }
    const Expr *value = var->kind == EXPR_VAR ? g_hash_table_lookup(run->values, var->var) : NULL;
    const Expr *outcome = value != NULL && value != &unset && expr_is_among_constants(value)
                              ? try_constants(run, branch->value, var, value)
                              : NULL;

    branch->value = outcome != NULL ? outcome : branch->value;
    evaluate(run, &branch->value);
}

static GHashTable *copy_values(GHashTable *values)
{
    GHashTable *copy = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    void *key = NULL;
    void *value = NULL;

    for (g_hash_table_iter_init(&each, values); g_hash_table_iter_next(&each, &key, &value);) {
        g_hash_table_insert(copy, key, value);
    }
    return copy;
}

/* Leaves in `run->values` what holds after either side. `test` is NULL if it no longer tells. */
static void merge(Run *run, const Expr *test, GHashTable *yes, GHashTable *no)
{
    GHashTableIter each;
    void *key = NULL;
    void *value = NULL;

    g_hash_table_remove_all(run->values);
    for (g_hash_table_iter_init(&each, yes); g_hash_table_iter_next(&each, &key, &value);) {
        const Expr *other = g_hash_table_lookup(no, key);

        if (other == value || other == &unset || (value == &unset && other != NULL)) {
            g_hash_table_insert(run->values, key, value != &unset ? value : (Expr *)other);
        } else if (other != NULL && (test != NULL || expr_equal(value, other))) {
            learn(run, key,
                  test != NULL
                      ? simplify_node(run->module,
                                      expr_op(run->module, OP_SELECT, test, value, other), NULL)
                      : other);
        }
    }
}

/* This, like all that run a statement or a block, returns whether control comes out at its end. */
static bool run_side(Run *run, const Stmt *branch, bool holds, GHashTable *values)
{
    Run side = *run;
    Fact fact = { branch, holds, run->facts };

    side.values = values;
    side.facts = &fact;
    bool goes_on = run_block(&side, holds ? branch->body : branch->otherwise);

    run->has_changed = side.has_changed;
    return goes_on;
}

static bool run_branch(Run *run, const Stmt *branch)
{
    learn(run, branch, branch->value);
    g_autoptr(GHashTable) yes = copy_values(run->values);
    g_autoptr(GHashTable) no = copy_values(run->values);
    bool yes_goes_on = run_side(run, branch, true, yes);
    bool no_goes_on = run_side(run, branch, false, no);
    bool tells = g_hash_table_contains(yes, branch) && g_hash_table_contains(no, branch);

    merge(run, tells && !run->only_copies ? branch->value : NULL, yes_goes_on ? yes : no,
          no_goes_on ? no : yes);
    g_hash_table_remove(run->values, branch);
    return yes_goes_on || no_goes_on;
}

/* What every trip sets to a value that needs no earlier trip has the last trip's afterwards. */
static void keep_last_values(Run *run, const Stmt *loop, GHashTable *before, GHashTable *at_end)
{
    Module *module = run->module;
    const Expr *trips = loop_trip_count(module, loop);
    const Expr *ran = expr_binary(module, OP_GT, trips, expr_i64(module, 0));
    const Expr *last =
        loop_counter_after(module, loop, expr_binary(module, OP_SUB, trips, expr_i64(module, 1)));
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);
    bool is_fixed = loop_keeps(loop, trips);

    for (guint i = 0; is_fixed && i < used->len; i++) {
        const Expr *first = g_hash_table_lookup(before, used->pdata[i]);
        const Expr *value = g_hash_table_lookup(at_end, used->pdata[i]);

        if (first == NULL || value == NULL || value == &unset || first == value ||
            (first != &unset && !loop_keeps(loop, first))) {
            continue;
        }
        value = expr_replace(module, value, expr_var(module, loop->var), last);
        if (loop_keeps(loop, value)) {
            learn(run, used->pdata[i],
                  expr_simplified(module, first != &unset
                                              ? expr_op(module, OP_SELECT, ran, value, first)
                                              : value));
        }
    }
}

static void run_loop(Run *run, Stmt *loop)
{
    if (loop->kind != STMT_WHILE) {
        evaluate(run, &loop->value);
    }
    g_autoptr(GHashTable) before = copy_values(run->values);

    walk_stmts(loop->body, forget_assigned, run);
    forget_assigned(loop, run);
    evaluate(run, loop->kind == STMT_WHILE ? &loop->value : &loop->limit);
    evaluate(run, &loop->step);
    for (guint i = 0; i < (loop->kind == STMT_SWITCH ? loop->body->len : 1); i++) {
        g_autoptr(GHashTable) values = copy_values(run->values);
        Run inside = *run;

        inside.values = values;
        run_block(&inside,
                  loop->kind == STMT_SWITCH ? ((Stmt *)loop->body->pdata[i])->body : loop->body);
        run->has_changed = inside.has_changed;
        if (loop->kind == STMT_FOR && !run->only_copies && !block_may_leave(loop->body)) {
            keep_last_values(run, loop, before, values);
        }
    }
}

static bool run_stmt(Run *run, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        evaluate(run, &stmt->value);
        if (stmt->var->rank == 0) {
            assign(run, stmt->var, stmt->value);
        }
        return true;
    case STMT_ASSIGN:
        evaluate(run, &stmt->value);
        if (stmt->target->kind == EXPR_VAR) {
            assign(run, stmt->target->var, stmt->value);
        } else {
            evaluate(run, &stmt->target);
        }
        return true;
    case STMT_IF:
        return run_branch(run, stmt);
    case STMT_ATOMIC:
        evaluate(run, &stmt->target);
        forget(run, stmt->var);
        evaluate(run, &stmt->value);
        return true;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
        evaluate(run, &stmt->value);
        return false;
    default:
        run_loop(run, stmt);
        return true;
    }
}

/* Returns what takes the place of a statement that does nothing, or has no choice left; or NULL. */
static const Block *taken_branch(Run *run, Stmt *stmt)
{
    const Stmt *last = stmt->body->len > 0 ? stmt->body->pdata[stmt->body->len - 1] : NULL;

    if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VAR &&
        stmt->value->kind == EXPR_VAR) {
        evaluate(run, &stmt->value);
        return stmt->value->var == stmt->target->var ? module_list(run->module) : NULL;
    }
    if (stmt->kind == STMT_IF) {
        evaluate_test(run, stmt);
        return stmt->value->kind != EXPR_CONSTANT ? NULL
               : stmt->value->integer != 0        ? stmt->body
                                                  : stmt->otherwise;
    }
    if (stmt->kind == STMT_WHILE && expr_is_integer(stmt->value, true) && last != NULL &&
        last->kind == STMT_BREAK) {
        Block *once = module_list(run->module);

        g_ptr_array_extend(once, stmt->body, NULL, NULL);
        g_ptr_array_set_size(once, (gint)once->len - 1);
        return block_may_leave(once) ? NULL : once;
    }
    return NULL;
}

static bool run_block(Run *run, Block *block)
{
    bool goes_on = true;
    guint done = 0;

    while (goes_on && done < block->len) {
        const Block *replacement = taken_branch(run, block->pdata[done]);

        if (replacement != NULL) {
            block_replace(block, done, replacement);
            run->has_changed = true;
        } else {
            goes_on = run_stmt(run, block->pdata[done++]);
        }
    }
    run->has_changed |= done < block->len;
    g_ptr_array_set_size(block, (gint)done);
    for (guint i = 0; i < block->len; i++) {
        if (((const Stmt *)block->pdata[i])->kind == STMT_DECLARE) {
            forget(run, ((const Stmt *)block->pdata[i])->var);
        }
    }
    return goes_on;
}

static void mention_value(void *key G_GNUC_UNUSED, void *value, void *mentioned)
{
    walk_expr(value, mention, mentioned);
}

static bool propagate(Module *module, const Function *function, Block *block, GHashTable *values,
                      bool only_copies)
{
    g_autoptr(GHashTable) params = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    Run run = { module, params, mentioned, values, NULL, only_copies, false };

    for (guint i = 0; i < function->params->len; i++) {
        g_hash_table_add(params, function->params->pdata[i]);
    }
    g_hash_table_foreach(values, mention_value, mentioned);
    run_block(&run, block);
    return run.has_changed;
}

bool symbolic_run(Module *module, const Function *function, Block *block, GHashTable *values)
{
    return propagate(module, function, block, values, false);
}

bool pass_copy_propagate(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
        const Function *function = module->functions->pdata[i];

        has_changed |= propagate(module, function, function->body, values, true);
    }
    return has_changed;
}

bool pass_evaluate_symbolically(Module *module)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    const Function *function = module_entry(module);

    return symbolic_run(module, function, function->body, values);
}
