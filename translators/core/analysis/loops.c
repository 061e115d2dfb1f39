/* Works out facts about counted loops. */
#include "translators/core/analysis/loops.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

static bool bounds_use_counters(const Stmt *loop, const GPtrArray *band)
{
    for (guint i = 0; i < band->len; i++) {
        const Var *counter = ((const Stmt *)band->pdata[i])->var;

        if (expr_uses(loop->value, counter) || expr_uses(loop->limit, counter) ||
            expr_uses(loop->step, counter)) {
            return true;
        }
    }
    return false;
}

GPtrArray *loop_parallel_band(Stmt *loop)
{
    GPtrArray *band = g_ptr_array_new();

    do {
        g_ptr_array_add(band, loop);
        loop = loop->body->len == 1 ? loop->body->pdata[0] : NULL;
    } while (loop != NULL && loop->is_parallel && loop->reductions->len == 0 &&
             !bounds_use_counters(loop, band));
    return band;
}

/* An unsigned counter that descends has a step that is negative only when read as signed. */
static const Expr *signed_step(Module *module, const Stmt *loop)
{
    Type type = type_with_sign(loop->step->type, true);

    return expr_cast(module, TYPE_I64, expr_cast(module, type, loop->step));
}

int64_t loop_constant_step(Module *module, const Stmt *loop)
{
    const Expr *step = signed_step(module, loop);

    return step->kind == EXPR_CONSTANT ? step->integer : 0;
}

/* The distance is taken in u64, where it cannot overflow. */
const Expr *loop_trip_count(Module *module, const Stmt *loop)
{
    const Expr *first = expr_cast(module, loop->limit->type, loop->value);
    const Expr *step = signed_step(module, loop);
    const Expr *zero = expr_integer(module, TYPE_U64, 0);
    const Expr *one = expr_integer(module, TYPE_U64, 1);
    bool descends = loop->relation == OP_GT || loop->relation == OP_GE ||
                    (loop->relation == OP_NE && expr_is_integer(step, -1));
    bool includes_limit = loop->relation == OP_LE || loop->relation == OP_GE;
    const Expr *low = expr_cast(module, TYPE_U64, descends ? loop->limit : first);
    const Expr *high = expr_cast(module, TYPE_U64, descends ? first : loop->limit);
    const Expr *stride = expr_cast(module, TYPE_U64, step);
    const Expr *count = expr_binary(module, OP_SUB, high, low);

    stride = descends ? expr_binary(module, OP_SUB, zero, stride) : stride;
    if (includes_limit || !expr_is_integer(stride, 1)) {
        const Expr *last = includes_limit ? count : expr_binary(module, OP_SUB, count, one);

        count = expr_binary(module, OP_ADD, expr_binary(module, OP_DIV, last, stride), one);
    }
    if (loop->relation == OP_NE) { /* it may get there by wrapping round */
        count = expr_cast(module, type_with_sign(loop->var->type, false), count);
    }
    if (loop->relation == OP_LT && expr_is_integer(first, 0) &&
        loop->limit->kind == EXPR_CONSTANT && loop->limit->integer > 0) {
        return expr_cast(module, TYPE_I64, count);
    }
    return expr_op(module, OP_SELECT, expr_binary(module, loop->relation, first, loop->limit),
                   expr_cast(module, TYPE_I64, count), expr_integer(module, TYPE_I64, 0));
}

const Expr *loop_trips_before(Module *module, const Stmt *loop)
{
    const Expr *moved =
        expr_binary(module, OP_SUB, expr_cast(module, TYPE_I64, expr_var(module, loop->var)),
                    expr_cast(module, TYPE_I64, loop->value));

    return expr_binary(module, OP_DIV, moved, signed_step(module, loop));
}

const Expr *loop_counter_after(Module *module, const Stmt *loop, const Expr *trips)
{
    Type wide = type_size(loop->var->type) < 8 ? TYPE_I64 : TYPE_U64;
    const Expr *moved = expr_binary(module, OP_MUL, expr_cast(module, wide, trips),
                                    expr_cast(module, wide, signed_step(module, loop)));

    return expr_cast(module, loop->var->type,
                     expr_binary(module, OP_ADD, expr_cast(module, wide, loop->value), moved));
}

static bool is_loop(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE;
}

bool loop_reduces(const Stmt *loop, const Var *array)
{
    for (guint i = 0; i < loop->reductions->len; i++) {
        if (((const Reduction *)loop->reductions->pdata[i])->array == array) {
            return true;
        }
    }
    return false;
}

bool loop_counts_up(Module *module, const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop->declares && loop_constant_step(module, loop) == 1 &&
           (loop->relation == OP_LT || loop->relation == OP_LE) &&
           type_size(loop->var->type) >= 4 && expr_is_plain(loop->value) &&
           expr_is_plain(loop->limit);
}

bool block_is_loop_free(const Block *block)
{
    return !walk_stmts(block, is_loop, NULL);
}

bool loop_is_innermost(const Stmt *loop)
{
    return block_is_loop_free(loop->body);
}

/* How a value moves with a counter. */
typedef enum { MOVES_NOT, MOVES_BY_STEPS, MOVES_BY_LEAPS } Movement;

/* A field of a small struct, or a pixel's channel, is still in the same line of the cache. */
#define MAX_STEP 4

typedef struct {
    GHashTable *movements; /* by Var */
    int n_leaps;
} LeapCount;

static bool is_small(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->integer >= -MAX_STEP && expr->integer <= MAX_STEP;
}

static Movement movement_of(const LeapCount *count, const Expr *expr)
{
    Movement movement = expr->kind == EXPR_VAR
                            ? GPOINTER_TO_UINT(g_hash_table_lookup(count->movements, expr->var))
                            : MOVES_NOT;
    bool magnifies = expr->kind == EXPR_ELEMENT ||
                     (expr->kind == EXPR_OP && expr->op == OP_MUL && !is_small(expr->operands[0]) &&
                      !is_small(expr->operands[1]));

    for (int i = 0; i < expr->n_operands; i++) {
        Movement own = movement_of(count, expr->operands[i]);

        movement = MAX(movement, own);
    }
    return magnifies && movement != MOVES_NOT ? MOVES_BY_LEAPS : movement;
}

static bool count_leap(const Expr *expr, void *context)
{
    LeapCount *count = context;
    bool is_near = true; /* the dimensions after this one are short */

    for (int dim = expr->kind == EXPR_ELEMENT ? expr->n_operands : 0; dim-- > 0;) {
        if (movement_of(count, expr->operands[dim]) > (is_near ? MOVES_BY_STEPS : MOVES_NOT)) {
            count->n_leaps++;
            break;
        }
        is_near = is_near && dim > 0 && is_small(expr->var->extents[dim]);
    }
    return false;
}

static bool count_leaps(Stmt *stmt, void *context)
{
    LeapCount *count = context;

    if ((stmt->kind == STMT_DECLARE || stmt->kind == STMT_FOR) && stmt->value != NULL &&
        !g_hash_table_contains(count->movements, stmt->var)) {
        g_hash_table_insert(count->movements, stmt->var,
                            GUINT_TO_POINTER(movement_of(count, stmt->value)));
    }
    return walk_own_exprs(stmt, count_leap, count);
}

int loop_count_leaps(const Block *body, const Var *counter)
{
    g_autoptr(GHashTable) movements = g_hash_table_new(NULL, NULL);
    LeapCount count = { movements, 0 };

    g_hash_table_insert(movements, (Var *)counter, GUINT_TO_POINTER(MOVES_BY_STEPS));
    walk_stmts(body, count_leaps, &count);
    return count.n_leaps;
}

static bool varies_or_traps(const Expr *expr, void *context)
{
    const Stmt *loop = context;

    if (expr->kind == EXPR_OP && (expr->op == OP_DIV || expr->op == OP_REM)) {
        return expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->integer <= 0;
    }
    return expr->kind == EXPR_VAR &&
           (expr->var == loop->var || block_writes(loop->body, expr->var) ||
            block_declares(loop->body, expr->var));
}

bool loop_keeps(const Stmt *loop, const Expr *expr)
{
    return expr_is_plain(expr) && !walk_expr(expr, varies_or_traps, (Stmt *)loop);
}

static bool may_leave(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_RETURN;
}

bool loop_unit_range(Module *module, const Stmt *stmt, const Expr **first, const Expr **end)
{
    if (stmt->kind != STMT_FOR || stmt->var->type != TYPE_I32 || stmt->limit->type != TYPE_I32 ||
        (stmt->relation != OP_LT && stmt->relation != OP_LE) || !expr_is_integer(stmt->step, 1) ||
        !loop_is_innermost(stmt) || walk_stmts(stmt->body, may_leave, NULL) ||
        !loop_keeps(stmt, stmt->value) || !loop_keeps(stmt, stmt->limit)) {
        return false;
    }
    *first = expr_cast(module, TYPE_I64, stmt->value);
    *end = expr_binary(module, OP_ADD, stmt->limit,
                       expr_integer(module, TYPE_I64, stmt->relation == OP_LE));
    return true;
}

/* Signed arithmetic does not wrap, so it means the same in i64. */
const Expr *loop_unit_offset(Module *module, const Stmt *loop, const Expr *expr)
{
    if (expr->type != TYPE_I32 && expr->type != TYPE_I64) {
        return NULL;
    }
    if (expr->kind == EXPR_VAR && expr->var == loop->var) {
        return expr_integer(module, TYPE_I64, 0);
    }
    if (expr->kind == EXPR_CAST && expr->type == TYPE_I64) {
        return loop_unit_offset(module, loop, expr->operands[0]);
    }
    if (expr->kind != EXPR_OP || (expr->op != OP_ADD && expr->op != OP_SUB)) {
        return NULL;
    }
    int moving = expr->op == OP_ADD && loop_keeps(loop, expr->operands[0]) ? 1 : 0;
    const Expr *offset = loop_keeps(loop, expr->operands[1 - moving])
                             ? loop_unit_offset(module, loop, expr->operands[moving])
                             : NULL;
    return offset != NULL ? expr_binary(module, expr->op, offset, expr->operands[1 - moving])
                          : NULL;
}

bool stmt_accumulates(const Stmt *stmt, const Stmt *loop)
{
    return stmt->kind == STMT_ASSIGN && type_is_real(stmt->target->type) &&
           !expr_uses(stmt->target, loop->var) && expr_uses(stmt->value, stmt->target->var);
}

static bool accumulates(Stmt *stmt, void *loop)
{
    return stmt_accumulates(stmt, loop) &&
           !block_declares(((const Stmt *)loop)->body, stmt->target->var);
}

bool loop_is_chain(const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop_is_innermost(loop) &&
           walk_stmts(loop->body, accumulates, (Stmt *)loop);
}

bool loop_can_be_cut(Module *module, const Stmt *loop)
{
    return loop->relation != OP_NE && loop_constant_step(module, loop) != 0 &&
           expr_is_plain(loop->value) && expr_is_plain(loop->limit);
}

/* The last iteration's counter cannot overflow, as the next may. */
const Expr *loop_cut(Module *module, Stmt *loop, const Expr *const between[2], const Expr *first,
                     const Expr *end, const Expr *bounds[2])
{
    bool ascends = loop_constant_step(module, loop) > 0;
    bool is_usual = loop->relation == OP_LT && expr_is_integer(loop->step, 1);
    const Expr *known = expr_binary(
        module, OP_AND, expr_binary(module, ascends ? OP_GE : OP_LE, between[0], loop->value),
        expr_binary(module, is_usual ? OP_LE : loop->relation, between[1], loop->limit));

    bounds[0] = loop_counter_after(module, loop, first);
    bounds[1] = loop_counter_after(
        module, loop, is_usual ? end : expr_binary(module, OP_SUB, end, expr_i64(module, 1)));
    loop->value = between[0];
    loop->limit = expr_cast(module, type_promote(between[1]->type), between[1]);
    loop->relation = is_usual ? OP_LT : ascends ? OP_LE : OP_GE;
    return known;
}
