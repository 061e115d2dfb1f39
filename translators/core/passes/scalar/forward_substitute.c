/*
 * Move a value that has one use into that, and remove dead assignments.
 *
 *     before:  set u = a[i]; set v = 7; set b[i] = u + 1
 *     after:   set b[i] = a[i] + 1
 *
 * It moves only into the next statement, so it never passes a store. Calls keep their number and
 * their order.
 *
 * Needs:  no calls that write.
 * Leaves: declarations without values, for pass_sink().
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

/* The scalars whose values may yet be read. */
typedef GHashTable Live;

typedef struct {
    Module *module;
    GHashTable *heads; /* by loop: what is live at its head; it only grows */
    Live *after_break;
    Live *after_continue;
    bool edits; /* else it only looks */
    bool has_changed;
    bool has_grown;
} Sweep;

static bool add_use(const Expr *expr, void *live)
{
    if (expr->kind == EXPR_VAR) {
        g_hash_table_add(live, expr->var);
    }
    return false;
}

/* `from` may be NULL. Returns whether any was new. */
static bool add_all(Live *live, Live *from)
{
    GHashTableIter each;
    bool has_grown = false;

    if (from != NULL) {
        g_hash_table_iter_init(&each, from);
        for (void *var = NULL; g_hash_table_iter_next(&each, &var, NULL);) {
            has_grown |= g_hash_table_add(live, var);
        }
    }
    return has_grown;
}

static Live *live_copy(Live *from)
{
    Live *copy = g_hash_table_new(NULL, NULL);

    add_all(copy, from);
    return copy;
}

typedef struct {
    const Var *var;
    bool has_calls; /* the value that is to take its place */
    bool has_met_call;
    int count;
    int depth;
} Search;

/* Counts the uses in the order of evaluation. One that cannot take the value counts twice. */
static void count_uses(Search *search, const Expr *expr, int depth, bool is_conditional)
{
    bool branches =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR);

    for (int i = 0; i < expr->n_operands; i++) {
        count_uses(search, expr->operands[i], depth + 1, is_conditional || (branches && i > 0));
    }
    if (expr->kind == EXPR_VAR && expr->var == search->var) {
        search->count += search->has_calls && (is_conditional || search->has_met_call) ? 2 : 1;
        search->depth = depth;
    }
    search->has_met_call |= expr->kind == EXPR_CALL;
}

/* Moves the value of `stmt` into the head of `next`, if that is its one use. */
static bool hand_on(Module *module, const Stmt *stmt, Stmt *next)
{
    Search search = { stmt_defines(stmt), expr_has_call(stmt->value), false, 0, 0 };
    bool has_element = next->target != NULL && next->target->kind == EXPR_ELEMENT;
    const Expr *name = expr_var(module, stmt_defines(stmt));

    /* A switch may become several tests, and an atomic update may be tried again. */
    if (next->kind != STMT_ASSIGN && next->kind != STMT_IF && stmt_defines(next) == NULL) {
        return false;
    }
    if (has_element) {
        count_uses(&search, next->target, 0, false);
    }
    count_uses(&search, next->value, 0, false);
    if (search.count != 1 || search.depth + expr_depth(stmt->value) > EASY_DEPTH) {
        return false;
    }
    next->value = expr_replace(module, next->value, name, stmt->value);
    next->target =
        has_element ? expr_replace(module, next->target, name, stmt->value) : next->target;
    return true;
}

static void sweep_block(Sweep *sweep, Block *block, Live *live);

static void sweep_loop(Sweep *sweep, Stmt *loop, Live *live)
{
    Live *head = g_hash_table_lookup(sweep->heads, loop);
    Sweep inner = *sweep;

    if (head == NULL) {
        head = live_copy(NULL);
        g_hash_table_insert(sweep->heads, loop, head);
    }
    walk_own_exprs(loop, add_use, head);
    if (loop->kind == STMT_FOR) {
        g_hash_table_add(head, loop->var);
    }
    if (loop->kind == STMT_FOR || !expr_is_integer(loop->value, true)) {
        add_all(head, live);
    }
    g_autoptr(GHashTable) inside = live_copy(head);

    inner.after_break = live;
    inner.after_continue = head;
    sweep_block(&inner, loop->body, inside);
    sweep->has_changed = inner.has_changed;
    sweep->has_grown = add_all(head, inside) || inner.has_grown;
    g_hash_table_remove_all(live);
    add_all(live, head);
    if (loop->kind == STMT_FOR && !expr_uses(loop->value, loop->var)) {
        g_hash_table_remove(live, loop->var);
    }
}

static void sweep_switch(Sweep *sweep, const Stmt *choice, Live *live)
{
    g_autoptr(GHashTable) after = live_copy(live);
    g_autoptr(GHashTable) inside = live_copy(live);
    Live *outer = sweep->after_break;

    sweep->after_break = after;
    for (guint i = choice->body->len; i-- > 0;) {
        sweep_block(sweep, ((Stmt *)choice->body->pdata[i])->body, inside);
        add_all(live, inside);
    }
    sweep->after_break = outer;
}

/* Takes `live` from after the statement to just after its own expressions. */
static void sweep_inside(Sweep *sweep, Stmt *stmt, Live *live)
{
    if (stmt->kind == STMT_IF) {
        g_autoptr(GHashTable) other = live_copy(live);

        sweep_block(sweep, stmt->body, live);
        sweep_block(sweep, stmt->otherwise, other);
        add_all(live, other);
    } else if (stmt->kind == STMT_SWITCH) {
        sweep_switch(sweep, stmt, live);
    } else if (stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE) {
        sweep_loop(sweep, stmt, live);
    } else if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
        g_hash_table_remove_all(live);
        add_all(live, stmt->kind == STMT_BREAK ? sweep->after_break : sweep->after_continue);
    } else {
        g_hash_table_remove(live, stmt_defines(stmt) != NULL ? stmt_defines(stmt) : stmt->var);
    }
}

static void drop_value(Sweep *sweep, Block *block, guint index)
{
    Stmt *stmt = block->pdata[index];

    if (stmt->kind == STMT_DECLARE) {
        stmt->value = NULL;
    } else {
        g_ptr_array_remove_index(block, index);
    }
    sweep->has_changed = true;
}

/* Takes the values of the statements before the one at `index` into it. Returns its new index. */
static guint take_values(Sweep *sweep, Block *block, guint index, Live *live)
{
    Stmt *stmt = block->pdata[index];

    for (guint i = index; sweep->edits && i-- > 0;) {
        const Stmt *before = block->pdata[i];
        guint length = block->len;

        if (before->kind == STMT_DECLARE && before->value == NULL) {
            continue;
        }
        if (stmt_defines(before) == NULL || g_hash_table_contains(live, stmt_defines(before)) ||
            !hand_on(sweep->module, before, stmt)) {
            break;
        }
        drop_value(sweep, block, i);
        index -= length - block->len;
    }
    return index;
}

static void sweep_block(Sweep *sweep, Block *block, Live *live)
{
    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        const Var *var = stmt_defines(stmt);

        if (var != NULL && !g_hash_table_contains(live, var) && !expr_has_call(stmt->value)) {
            if (sweep->edits) {
                drop_value(sweep, block, i);
            }
            continue;
        }
        sweep_inside(sweep, stmt, live);
        i = take_values(sweep, block, i, live);
        walk_expr(var == NULL ? stmt->target : NULL, add_use, live);
        walk_expr(stmt->value, add_use, live);
    }
}

static bool sweep_function(Module *module, const Function *function)
{
    g_autoptr(GHashTable) heads =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    Sweep sweep = { .module = module, .heads = heads, .has_grown = true };

    while (!sweep.edits) {
        g_autoptr(GHashTable) live = live_copy(NULL);

        sweep.edits = !sweep.has_grown;
        sweep.has_grown = false;
        sweep_block(&sweep, function->body, live);
    }
    return sweep.has_changed;
}

bool pass_forward_substitute(Module *module)
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |= sweep_function(module, module->functions->pdata[i]);
    }
    return has_changed;
}
