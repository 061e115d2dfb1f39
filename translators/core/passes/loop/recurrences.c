/* Runs one trip of a loop on symbols, and counts the trips from its test. */
#include "translators/core/passes/loop/recurrences.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/propagate.h"

static bool find_test(Module *module, const Block *body, guint *test)
{
    for (*test = 0; *test < body->len; ++*test) {
        const Stmt *stmt = body->pdata[*test];

        if (block_may_leave(block_of(module, stmt))) {
            return stmt->kind == STMT_IF && stmt->otherwise->len == 0 && stmt->body->len == 1 &&
                   ((const Stmt *)stmt->body->pdata[0])->kind == STMT_BREAK;
        }
    }
    return false;
}

void trip_run(Module *module, const Stmt *loop, Trip *trip)
{
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    *trip = (Trip){ loop, module_list(module), module_list(module), 0 };
    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];

        if (var->rank == 0 && type_is_integer(var->type) && type_size(var->type) >= 4 &&
            block_writes(loop->body, var)) {
            Carried *carried = module_allocate(module, sizeof *carried);

            *carried = (Carried){ .var = var,
                                  .head = expr_var(module, var_new(module, var->name, var->type)) };
            g_hash_table_insert(values, var, (Expr *)carried->head);
            g_ptr_array_add(trip->carried, carried);
        }
    }
    if (trip->carried->len == 0 && loop->kind == STMT_FOR) {
        return;
    }
    block_add_fresh_copy(module, trip->body, loop->body);
    symbolic_run(module, module_entry(module), trip->body, values);
    for (guint i = 0; i < trip->carried->len; i++) {
        Carried *carried = trip->carried->pdata[i];

        carried->next = g_hash_table_lookup(values, carried->var);
    }
}

bool trip_follow(Module *module, const Stmt *loop, Trip *trip)
{
    if (loop->kind != STMT_WHILE || !expr_is_integer(loop->value, true) ||
        block_leaves_by(loop->body, STMT_CONTINUE)) {
        return false;
    }
    trip_run(module, loop, trip);
    return find_test(module, trip->body, &trip->test);
}

static bool changes(const Expr *expr, void *context)
{
    const Trip *trip = context;
    bool is_head = false;

    for (guint i = 0; i < trip->carried->len; i++) {
        is_head |= expr->var == ((const Carried *)trip->carried->pdata[i])->head->var;
    }
    return is_head || (expr->var != NULL &&
                       (expr->var == trip->loop->var || block_declares(trip->body, expr->var) ||
                        block_writes(trip->body, expr->var)));
}

bool trip_keeps(const Trip *trip, const Expr *expr)
{
    return expr_is_plain(expr) && !walk_expr(expr, changes, (Trip *)trip);
}

void trip_find_steps(Module *module, const Trip *trip)
{
    for (guint i = 0; i < trip->carried->len; i++) {
        Carried *carried = trip->carried->pdata[i];
        const Expr *step =
            carried->next != NULL ? expr_difference(module, carried->next, carried->head) : NULL;

        carried->step =
            step != NULL && trip_keeps(trip, step) && !expr_may_trap(step) ? step : NULL;
    }
}

GPtrArray *trip_keep_firsts(Module *module, const Trip *trip, Block *block)
{
    GPtrArray *firsts = module_list(module);

    for (guint i = 0; i < trip->carried->len; i++) {
        Var *var = ((const Carried *)trip->carried->pdata[i])->var;

        g_ptr_array_add(firsts, (Expr *)block_let(module, block, var->name, expr_var(module, var)));
    }
    return firsts;
}

const Expr *carried_after(Module *module, const Carried *carried, const Expr *first,
                          const Expr *count)
{
    return expr_binary(
        module, OP_ADD, first,
        expr_binary(module, OP_MUL, expr_cast(module, first->type, count), carried->step));
}

typedef enum { HEADS_AT_START, HEADS_A_STEP_ON, HEADS_AS_ZERO } Heads;

/* Replaces each head that has a step. */
static const Expr *with_heads(Module *module, const Trip *trip, const Expr *expr, Heads heads)
{
    for (guint i = 0; i < trip->carried->len; i++) {
        const Carried *carried = trip->carried->pdata[i];

        if (carried->step != NULL) {
            expr = expr_replace(module, expr, carried->head,
                                heads == HEADS_AT_START ? expr_var(module, carried->var)
                                : heads == HEADS_AS_ZERO
                                    ? expr_integer(module, carried->var->type, 0)
                                    : expr_binary(module, OP_ADD, carried->head, carried->step));
        }
    }
    return expr;
}

/* A counter that wrapped before it was widened would never get to its limit. */
static const Expr *slope_of(Module *module, const Trip *trip, const Expr *side, Type type)
{
    const Expr *narrow =
        side->kind == EXPR_CAST && side->operands[0]->type == TYPE_U32 && type_size(side->type) == 8
            ? side->operands[0]
            : side;
    const Expr *slope =
        expr_difference(module, with_heads(module, trip, narrow, HEADS_A_STEP_ON), narrow);

    return !trip_keeps(trip, slope) ? NULL
           : slope->type == TYPE_U32 && slope->kind == EXPR_CONSTANT
               ? expr_integer(module, type, (int32_t)slope->integer)
               : expr_cast(module, type, slope);
}

/* For a loop that goes on while `low` is below `high`, and in which the gap closes by `speed`. */
static const Expr *count_steps(Module *module, const Expr *low, const Expr *high, const Expr *speed,
                               bool is_inclusive)
{
    Type type = speed->type;
    const Expr *zero = expr_integer(module, type, 0);
    const Expr *gap =
        expr_binary(module, OP_SUB, expr_cast(module, type, high), expr_cast(module, type, low));

    speed = expr_binary(module, OP_MAX, speed, expr_integer(module, type, 1));
    gap =
        expr_binary(module, OP_ADD, gap,
                    expr_binary(module, OP_SUB, speed, expr_integer(module, type, !is_inclusive)));
    const Expr *count = expr_binary(
        module, OP_DIV, expr_binary(module, OP_MAX, expr_gathered(module, gap), zero), speed);

    return low->type == TYPE_U64
               ? expr_op(module, OP_SELECT,
                         expr_binary(module, OP_GE, expr_cast(module, type, low), zero), count,
                         zero)
               : count;
}

static const Expr *count_by(Module *module, const Trip *trip, const Expr *stays)
{
    if (stays->kind != EXPR_OP || op_info(stays->op)->sort != SORT_COMPARISON ||
        stays->op == OP_EQ || type_is_real(stays->operands[0]->type)) {
        return NULL;
    }
    Type type = stays->operands[0]->type == TYPE_I32 ? TYPE_I32 : TYPE_I64;
    const Expr *slopes[2];
    const Expr *starts[2];

    for (int side = 0; side < 2; side++) {
        slopes[side] = slope_of(module, trip, stays->operands[side], type);
        if (slopes[side] == NULL ||
            !trip_keeps(trip, with_heads(module, trip, stays->operands[side], HEADS_AS_ZERO))) {
            return NULL;
        }
        starts[side] = with_heads(module, trip, stays->operands[side], HEADS_AT_START);
    }
    const Expr *rise = expr_difference(module, slopes[0], slopes[1]);
    bool is_known = rise->kind == EXPR_CONSTANT;
    int low = stays->op == OP_NE ? rise->integer < 0 : stays->op == OP_GT || stays->op == OP_GE;
    const Expr *speed = expr_difference(module, slopes[low], slopes[1 - low]);

    /* With a speed that is not positive, a signed loop either does not start or never ends. */
    if (is_known ? speed->integer <= 0
                 : stays->op == OP_NE || !type_is_signed(stays->operands[0]->type)) {
        return NULL;
    }
    return count_steps(module, starts[low], starts[1 - low], speed,
                       stays->op == OP_LE || stays->op == OP_GE);
}

const Expr *trip_count(Module *module, const Trip *trip)
{
    return count_by(module, trip,
                    expr_not(module, ((const Stmt *)trip->body->pdata[trip->test])->value));
}
