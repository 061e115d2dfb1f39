/*
 * Strip-mines a parallel loop, for a reduction whose steps have to keep their order.
 *
 *     before:  for i = 0; i < n parallel { ... }
 *     after:   for s = 0; s < n; s += 256 parallel { for i = s; i < min(n, s + 256) { ... } }
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/walk.h"
#include "translators/omp/nest/nest.h"

/* One work-item combines the strips, so they should be few; but there have to be enough to share.
 */
#define LONG_STRIP 256
#define SHORT_STRIP 4

static bool serialise(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    stmt->is_parallel = false;
    return false;
}

static void confine(Module *module, Stmt *inner, const Expr *start, const Expr *distance,
                    bool ascends)
{
    const Expr *next = expr_binary(module, OP_ADD, start, distance);

    if (inner->relation == OP_LE || inner->relation == OP_GE) {
        next =
            expr_binary(module, OP_SUB, next, expr_integer(module, next->type, ascends ? 1 : -1));
    }
    inner->limit = expr_cast(module, inner->limit->type,
                             expr_binary(module, ascends ? OP_MIN : OP_MAX,
                                         expr_cast(module, start->type, inner->limit), next));
    inner->value = expr_cast(module, inner->var->type, start);
    inner->reductions = module_list(module);
}

NestStrips nest_strip_mine(const Nest *nest)
{
    Frame *frame = nest->frame;
    Module *module = frame->module;
    Stmt *outer = nest->loop;
    NestStrips strips = { module_list(module), module_list(module), expr_i64(module, 0),
                          expr_i64(module, 1) };
    int64_t step = loop_constant_step(module, outer);

    outer->relation = outer->relation != OP_NE ? outer->relation : step > 0 ? OP_LT : OP_GT;
    if (!loop_can_be_cut(module, outer) || (step < 0 && outer->limit->type == TYPE_U64)) {
        refuse(frame, frame->body,
               "its reduction needs a constant step, and bounds that are known before the loop");
        return strips;
    }
    int64_t length = loop_is_innermost(outer) ? LONG_STRIP : SHORT_STRIP;
    Type type = outer->limit->type == TYPE_U64 ? TYPE_U64 : TYPE_I64;
    Block *body = module_list(module);
    Stmt *inner = block_add(module, body, STMT_FOR);

    strips.count = expr_divide_up(module, loop_trip_count(module, outer), expr_i64(module, length));
    *inner = *outer;
    walk_stmts(body, serialise, NULL);
    outer->var = var_new(module, "strip", type);
    outer->value = expr_cast(module, type, expr_cast(module, inner->limit->type, inner->value));
    outer->limit = expr_cast(module, type, inner->limit);
    outer->step = expr_integer(module, type, step * length);
    outer->body = body;
    confine(module, inner, expr_var(module, outer->var), outer->step, step > 0);
    strips.index = expr_cast(
        module, TYPE_I64,
        expr_binary(module, OP_DIV,
                    expr_binary(module, OP_SUB, expr_var(module, outer->var), outer->value),
                    outer->step));
    return strips;
}

void nest_close_strips(const Nest *nest, const NestStrips *strips)
{
    Block *body = nest->loop->body;

    for (guint i = 0; i < strips->before->len; i++) {
        g_ptr_array_insert(body, (gint)i, strips->before->pdata[i]);
    }
    g_ptr_array_extend(body, strips->after, NULL, NULL);
}
