/* Works out facts about counted loops. */
#include "translators/core/loops.h"

#include "translators/core/build.h"
#include "translators/core/effects.h"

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

const Expr *loop_counter_after(Module *module, const Stmt *loop, const Expr *trips)
{
    Type wide = type_size(loop->var->type) < 8 ? TYPE_I64 : TYPE_U64;
    const Expr *moved = expr_binary(module, OP_MUL, expr_cast(module, wide, trips),
                                    expr_cast(module, wide, signed_step(module, loop)));

    return expr_cast(module, loop->var->type,
                     expr_binary(module, OP_ADD, expr_cast(module, wide, loop->value), moved));
}
