/*
 * Runs a function on intervals. Each scalar has a slot, and so has each sum or the like that a test
 * compares, so that `x + dx < n` says something of `a[x + dx]`. A loop is gone through again, with
 * the ends that have moved taken to the limits of their types, until none moves.
 */
#include "translators/core/analysis/intervals.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <string.h>

#define MAX_COMPARED 64
#define MAX_STEPS (20 << 20) /* nodes visited and slots copied */
#define MAX_OPERANDS 3

static const Interval anything = { -((__int128)1 << 64), (__int128)1 << 64 };

struct Intervals {
    const Function *function;
    GHashTable *slots;   /* one more than the index, by Var and by Expr */
    GPtrArray *compared; /* of Expr; they have the first slots */
    GArray *start;       /* an Interval for each slot */
    IntervalWatcher watch;
    void *context;
    long steps_left;
};

/* What is known at one point: an Interval for each slot. NULL stands for a point never reached. */
typedef Interval State;

/* Where control leaves a block other than at its end. */
typedef struct {
    State **by_break;
    State **by_continue;
} Exits;

static guint slot_of(const Intervals *intervals, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(intervals->slots, key));
}

static void add_slot(Intervals *intervals, const void *key, Interval start)
{
    if (slot_of(intervals, key) == 0) {
        g_array_append_val(intervals->start, start);
        g_hash_table_insert(intervals->slots, (void *)key, GUINT_TO_POINTER(intervals->start->len));
    }
}

/* Gives `expr` the slot of one like it, and returns whether there is one. */
static bool share_slot(const Intervals *intervals, const Expr *expr)
{
    for (guint i = 0; i < intervals->compared->len; i++) {
        if (expr_equal(intervals->compared->pdata[i], expr)) {
            g_hash_table_insert(intervals->slots, (Expr *)expr, GUINT_TO_POINTER(i + 1));
            return true;
        }
    }
    return false;
}

static bool note_compared(const Expr *test, void *context)
{
    Intervals *intervals = context;

    for (int i = 0; test->kind == EXPR_OP && op_info(test->op)->sort == SORT_COMPARISON && i < 2;
         i++) {
        const Expr *side = test->operands[i];

        while (side->kind == EXPR_CAST) {
            side = side->operands[0];
        }
        if (side->kind == EXPR_OP && type_is_integer(side->type) && expr_is_plain(side) &&
            intervals->compared->len < MAX_COMPARED && !share_slot(intervals, side)) {
            g_ptr_array_add(intervals->compared, (Expr *)side);
            add_slot(intervals, side, anything);
        }
    }
    return false;
}

static bool note_in_expr(const Expr *expr, void *intervals)
{
    if (expr->var != NULL) {
        add_slot(intervals, expr->var, interval_of_type(expr->type));
    } else if (expr->kind == EXPR_OP) {
        share_slot(intervals, expr);
    }
    return false;
}

static bool find_compared(Stmt *stmt, void *intervals)
{
    return walk_own_exprs(stmt, note_compared, intervals);
}

static bool find_slots(Stmt *stmt, void *intervals)
{
    if (stmt->kind == STMT_FOR) {
        add_slot(intervals, stmt->var, interval_of_type(stmt->var->type));
    }
    return walk_own_exprs(stmt, note_in_expr, intervals);
}

Intervals *intervals_new(const Function *function)
{
    Intervals *intervals = g_new(Intervals, 1);

    *intervals = (Intervals){ .function = function,
                              .slots = g_hash_table_new(NULL, NULL),
                              .compared = g_ptr_array_new(),
                              .start = g_array_new(FALSE, FALSE, sizeof(Interval)) };
    walk_stmts(function->body, find_compared, intervals);
    walk_stmts(function->body, find_slots, intervals);
    add_slot(intervals, intervals, anything); /* so that no State is NULL for being empty */
    return intervals;
}

void intervals_free(Intervals *intervals)
{
    if (intervals != NULL) {
        g_hash_table_unref(intervals->slots);
        g_ptr_array_unref(intervals->compared);
        g_array_unref(intervals->start);
        g_free(intervals);
    }
}

void intervals_assume(Intervals *intervals, const Var *param, Interval interval)
{
    if (slot_of(intervals, param) > 0) {
        g_array_index(intervals->start, Interval, slot_of(intervals, param) - 1) = interval;
    }
}

static State *state_copy(Intervals *intervals, const State *state)
{
    intervals->steps_left -= intervals->start->len;
    return g_memdup2(state, intervals->start->len * sizeof *state);
}

static Interval hull(Interval a, Interval b)
{
    return (Interval){ MIN(a.low, b.low), MAX(a.high, b.high) };
}

/* Widens `*state` to hold `other` too, which it takes over. */
static void join(const Intervals *intervals, State **state, State *other)
{
    if (*state == NULL) {
        *state = other;
        return;
    }
    for (guint i = 0; other != NULL && i < intervals->start->len; i++) {
        (*state)[i] = hull((*state)[i], other[i]);
    }
    g_free(other);
}

static Interval evaluate(Intervals *intervals, const State *state, const Expr *expr);

/* Records that `expr` lies in `known`. */
static void learn(Intervals *intervals, State *state, const Expr *expr, Interval known)
{
    guint slot = slot_of(intervals, expr->kind == EXPR_VAR ? (const void *)expr->var : expr);

    if (slot > 0) {
        state[slot - 1] = known;
    }
    if (expr->kind == EXPR_CAST && !type_is_real(expr->operands[0]->type)) {
        Interval before = evaluate(intervals, state, expr->operands[0]);
        Type from = expr->operands[0]->type;
        /* As in `(uint)i < (uint)n`: no other value is converted into one of these. */
        bool is_one_to_one = type_size(expr->type) >= type_size(from) &&
                             interval_is_within(known, interval_of_type(from));

        if (is_one_to_one || interval_is_within(before, interval_of_type(expr->type))) {
            known = interval_compared(OP_EQ, before, known);
            learn(intervals, state, expr->operands[0], known.low <= known.high ? known : before);
        }
    }
}

/* Takes over `state`, and returns what is known if `left relation right` holds. */
static State *compare(Intervals *intervals, State *state, Op relation, const Expr *left,
                      const Expr *right)
{
    Interval a = evaluate(intervals, state, left);
    Interval b = evaluate(intervals, state, right);

    if (type_is_real(left->type)) {
        return state;
    }
    Interval narrowed = interval_compared(relation, a, b);

    if (narrowed.low > narrowed.high) {
        g_free(state);
        return NULL;
    }
    learn(intervals, state, left, narrowed);
    learn(intervals, state, right, interval_compared(op_mirrored(relation), b, a));
    return state;
}

/* Takes over `state`, and sets what is known where `test` holds, and where it does not. */
static void split(Intervals *intervals, State *state, const Expr *test, State **yes, State **no)
{
    Op op = test->kind == EXPR_OP ? test->op : OP_SELECT;

    if (state == NULL) {
        *yes = *no = NULL;
    } else if (op == OP_NOT) {
        split(intervals, state, test->operands[0], no, yes);
    } else if (op == OP_AND || op == OP_OR) {
        State *first[2];

        split(intervals, state, test->operands[0], &first[op == OP_OR], &first[op == OP_AND]);
        split(intervals, first[0], test->operands[1], yes, no);
        join(intervals, op == OP_AND ? no : yes, first[1]);
    } else {
        bool compares = op_info(op)->sort == SORT_COMPARISON;
        const Expr *left = compares ? test->operands[0] : test;
        const Expr *right = compares ? test->operands[1] : &(const Expr){ .type = TYPE_BOOL };

        op = compares ? op : OP_NE;
        *yes = compare(intervals, state_copy(intervals, state), op, left, right);
        *no = compare(intervals, state, op_opposite(op), left, right);
    }
}

static Interval evaluate_choice(Intervals *intervals, const State *state, const Expr *expr)
{
    g_autofree State *yes = NULL;
    g_autofree State *no = NULL;

    split(intervals, state_copy(intervals, state), expr->op == OP_SELECT ? expr->operands[0] : expr,
          &yes, &no);
    if (expr->op != OP_SELECT || (yes == NULL && no == NULL)) {
        return (Interval){ no == NULL && yes != NULL, yes != NULL };
    }
    if (yes == NULL || no == NULL) {
        return evaluate(intervals, yes != NULL ? yes : no, expr->operands[yes != NULL ? 1 : 2]);
    }
    return hull(evaluate(intervals, yes, expr->operands[1]),
                evaluate(intervals, no, expr->operands[2]));
}

static Interval evaluate_strictly(Intervals *intervals, const State *state, const Expr *expr)
{
    Interval operands[MAX_OPERANDS] = { 0 };
    Interval result = interval_of_type(expr->type);

    for (int i = 0; i < expr->n_operands; i++) {
        operands[MIN(i, MAX_OPERANDS - 1)] = evaluate(intervals, state, expr->operands[i]);
    }
    if (expr->kind == EXPR_CAST) {
        return type_is_real(expr->operands[0]->type) ? result : operands[0];
    }
    if (expr->var != NULL) {
        return state[slot_of(intervals, expr->var) - 1];
    }
    if (expr->kind == EXPR_OP && type_is_integer(expr->type)) {
        result = interval_apply(expr->op, expr->type, operands[0], operands[1]);
    }
    intervals->watch(expr, operands, &result, intervals->context);
    return result;
}

static Interval evaluate(Intervals *intervals, const State *state, const Expr *expr)
{
    Interval all = interval_of_type(expr->type);

    if (expr->kind == EXPR_CONSTANT) {
        __int128 value = expr->type == TYPE_U64 ? (__int128)(uint64_t)expr->integer : expr->integer;

        return (Interval){ value, value };
    }
    if (--intervals->steps_left < 0) {
        return all;
    }
    OpSort sort = expr->kind == EXPR_OP ? op_info(expr->op)->sort : SORT_MATH;
    Interval result = sort == SORT_SELECT || sort == SORT_LOGIC || sort == SORT_COMPARISON
                          ? evaluate_choice(intervals, state, expr)
                          : evaluate_strictly(intervals, state, expr);
    guint slot = expr->kind == EXPR_OP ? slot_of(intervals, expr) : 0;

    /* A variable's end may have been widened past its type; any other value wraps there. */
    result = expr->var != NULL                 ? interval_compared(OP_EQ, result, all)
             : interval_is_within(result, all) ? result
                                               : all;
    all = slot > 0 ? interval_compared(OP_EQ, result, state[slot - 1]) : result;
    return all.low <= all.high ? all : result;
}

static void assign(const Intervals *intervals, State *state, const Var *var, Interval value)
{
    if (slot_of(intervals, var) > 0) {
        state[slot_of(intervals, var) - 1] = value;
    }
    for (guint i = 0; i < intervals->compared->len; i++) {
        if (expr_uses(intervals->compared->pdata[i], var)) {
            state[i] = anything;
        }
    }
}

static State *run_block(Intervals *intervals, State *state, const Block *block, Exits exits);

/* Returns whether an end of `head` had to move to hold `again`, which may be NULL. */
static bool widen(const Intervals *intervals, State *head, const State *again)
{
    bool has_moved = false;

    for (guint i = 0; again != NULL && i < intervals->start->len; i++) {
        has_moved |= !interval_is_within(again[i], head[i]);
        head[i].low = again[i].low < head[i].low ? anything.low : head[i].low;
        head[i].high = again[i].high > head[i].high ? anything.high : head[i].high;
    }
    return has_moved;
}

/* Returns what is known at the head after one more trip, and adds to `after`. */
static State *run_trip(Intervals *intervals, const State *head, const Stmt *loop, State **after)
{
    const Expr counter = { .kind = EXPR_VAR,
                           .type = loop->var != NULL ? loop->var->type : TYPE_VOID,
                           .var = loop->var };
    State *inside = NULL;
    State *outside = NULL;
    State *again = NULL;

    if (loop->kind == STMT_WHILE) {
        split(intervals, state_copy(intervals, head), loop->value, &inside, &outside);
    } else {
        inside =
            compare(intervals, state_copy(intervals, head), loop->relation, &counter, loop->limit);
        outside = state_copy(intervals, head);
    }
    join(intervals, after, outside);
    inside = run_block(intervals, inside, loop->body, (Exits){ after, &again });
    join(intervals, &again, inside);
    if (again != NULL && loop->kind == STMT_FOR) {
        Interval next = interval_apply(OP_ADD, counter.type, evaluate(intervals, again, &counter),
                                       evaluate(intervals, again, loop->step));

        assign(intervals, again, loop->var,
               interval_is_within(next, interval_of_type(counter.type)) ? next : anything);
    }
    return again;
}

static State *run_loop(Intervals *intervals, State *start, const Stmt *loop)
{
    g_autofree State *head = start;
    State *after = NULL;

    if (loop->kind == STMT_FOR) {
        assign(intervals, head, loop->var, evaluate(intervals, head, loop->value));
    }
    for (bool has_moved = true; has_moved && intervals->steps_left > 0;) {
        g_autofree State *again = run_trip(intervals, head, loop, &after);

        has_moved = widen(intervals, head, again);
    }
    return after;
}

/* `state` also stands for the values that no case has. */
static State *run_switch(Intervals *intervals, State *state, const Stmt *choice, Exits exits)
{
    State *after = NULL;
    State *inside = NULL;

    evaluate(intervals, state, choice->value);
    for (guint i = 0; i < choice->body->len; i++) {
        join(intervals, &inside, state_copy(intervals, state));
        inside = run_block(intervals, inside, ((const Stmt *)choice->body->pdata[i])->body,
                           (Exits){ &after, exits.by_continue });
    }
    join(intervals, &after, inside);
    join(intervals, &after, state);
    return after;
}

static State *run_stmt(Intervals *intervals, State *state, const Stmt *stmt, Exits exits)
{
    State *other = NULL;

    switch (stmt->kind) {
    case STMT_IF:
        split(intervals, state, stmt->value, &state, &other);
        state = run_block(intervals, state, stmt->body, exits);
        join(intervals, &state, run_block(intervals, other, stmt->otherwise, exits));
        return state;
    case STMT_FOR:
    case STMT_WHILE:
        return run_loop(intervals, state, stmt);
    case STMT_SWITCH:
        return run_switch(intervals, state, stmt, exits);
    case STMT_BREAK:
    case STMT_CONTINUE:
        join(intervals, stmt->kind == STMT_BREAK ? exits.by_break : exits.by_continue, state);
        return NULL;
    default:
        break;
    }
    Var *var = stmt->var != NULL ? stmt->var : stmt_defines(stmt);

    if (stmt->target != NULL) {
        evaluate(intervals, state, stmt->target);
    }
    if (stmt->var != NULL) {
        assign(intervals, state, var, interval_of_type(var->type));
    }
    Interval value = stmt->value != NULL ? evaluate(intervals, state, stmt->value) : anything;

    if (stmt_defines(stmt) != NULL) {
        assign(intervals, state, var, value);
    }
    return state;
}

/* Takes over `state`, and returns what is known at the end. */
static State *run_block(Intervals *intervals, State *state, const Block *block, Exits exits)
{
    for (guint i = 0; state != NULL && i < block->len; i++) {
        state = run_stmt(intervals, state, block->pdata[i], exits);
    }
    return state;
}

bool intervals_run(Intervals *intervals, IntervalWatcher watch, void *context)
{
    g_autofree State *unused = NULL;

    intervals->watch = watch;
    intervals->context = context;
    intervals->steps_left = MAX_STEPS;
    g_free(run_block(intervals, state_copy(intervals, (const State *)intervals->start->data),
                     intervals->function->body, (Exits){ &unused, &unused }));
    return intervals->steps_left > 0;
}
