/*
 * Makes a loop keep to the ranges of its annotations, so that a false one is found out, and reads
 * nothing that the device lacks:
 *
 *     before:  y[i] = x[at[i]]
 *     after:   if (at[i] < first || at[i] >= end) verdict[0] = max(verdict[0], LINE)
 *              y[i] = at[i] >= first && at[i] < end ? x[at[i]] : 0
 *
 * Only the ranges of a slice's two outer iterations decide what moves, so every other iteration is
 * held to lie between those as well.
 */
#include "translators/core/access/annotation.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

typedef struct {
    Module *module;
    const Function *original;
    const Stmt *loop;
    const Expr *counter; /* to put in the place of the original's */

    /* For the annotation at hand. */
    const Var *array;
    const Expr *ends[2];
    const Expr *verdict;
    const Expr *code;
} Enforcer;

static bool is_parallel(Stmt *stmt, void *found)
{
    *(Stmt **)found = stmt;
    return stmt->is_parallel;
}

static Stmt *loop_of(const Function *function)
{
    Stmt *loop = NULL;

    walk_stmts(function->body, is_parallel, (void *)&loop);
    return loop;
}

static const Expr *carry_over(Module *module, const Expr *expr, void *context)
{
    const Enforcer *enforcer = context;
    guint index = 0;

    if (expr->var == NULL) {
        return expr;
    }
    if (!g_ptr_array_find(enforcer->original->params, expr->var, &index)) {
        return enforcer->counter;
    }
    Expr *copy = expr_clone(module, expr);

    copy->var = module_entry(module)->params->pdata[index];
    return copy;
}

static const Expr *end_at(Enforcer *enforcer, const Annotation *annotation, int side,
                          const Expr *counter)
{
    enforcer->counter = counter;
    return rewrite_expr(enforcer->module, annotation->range[side], carry_over, enforcer);
}

static const Expr *outer_end(Enforcer *enforcer, const Annotation *annotation, int side)
{
    Module *module = enforcer->module;
    const Stmt *loop = enforcer->loop;
    const Expr *last =
        loop->relation == OP_LT && expr_is_integer(loop->step, 1)
            ? expr_cast(module, loop->var->type,
                        expr_binary(module, OP_SUB, loop->limit, loop->step))
            : loop_counter_after(
                  module, loop,
                  expr_binary(module, OP_SUB, loop_trip_count(module, loop), expr_i64(module, 1)));

    return expr_binary(module, side == 0 ? OP_MIN : OP_MAX,
                       end_at(enforcer, annotation, side, loop->value),
                       end_at(enforcer, annotation, side, last));
}

static const Expr *is_in_range(const Enforcer *enforcer, const Expr *element)
{
    Module *module = enforcer->module;
    const Expr *subscript = expr_cast(module, TYPE_I64, element->operands[0]);

    return expr_binary(module, OP_AND, expr_binary(module, OP_GE, subscript, enforcer->ends[0]),
                       expr_binary(module, OP_LT, subscript, enforcer->ends[1]));
}

static const Expr *either(Module *module, const Expr *a, const Expr *b)
{
    return a != NULL && b != NULL ? expr_binary(module, OP_OR, a, b) : a != NULL ? a : b;
}

/* Returns a bool for whether evaluating `expr` leaves the range, or NULL if it cannot. */
static const Expr *violation_in(const Enforcer *enforcer, const Expr *expr)
{
    Module *module = enforcer->module;
    Op op = expr != NULL && expr->kind == EXPR_OP ? expr->op : N_OPS;
    const Expr *found = NULL;

    for (int i = 0; expr != NULL && i < expr->n_operands; i++) {
        const Expr *own = violation_in(enforcer, expr->operands[i]);

        if (own != NULL && i > 0 && (op == OP_SELECT || op == OP_AND || op == OP_OR)) {
            own = expr_binary(module, OP_AND,
                              op == OP_OR || i == 2 ? expr_not(module, expr->operands[0])
                                                    : expr->operands[0],
                              own);
        }
        found = either(module, found, own);
    }
    return either(module, found,
                  expr != NULL && expr->var == enforcer->array
                      ? expr_not(module, is_in_range(enforcer, expr))
                      : NULL);
}

static const Expr *guard_read(Module *module, const Expr *expr, void *context)
{
    const Enforcer *enforcer = context;

    return expr->var == enforcer->array ? expr_op(module, OP_SELECT, is_in_range(enforcer, expr),
                                                  expr, expr_integer(module, expr->type, 0))
                                        : expr;
}

static Block *enforce_block(const Enforcer *enforcer, const Block *block);

/* Its test has to be checked each time round. */
static void open_while(Module *module, Stmt *loop)
{
    Block *body = module_list(module);

    block_add(module, block_if(module, body, expr_not(module, loop->value))->body, STMT_BREAK);
    g_ptr_array_extend(body, loop->body, NULL, NULL);
    loop->body = body;
    loop->value = expr_integer(module, TYPE_BOOL, true);
}

static void enforce_stmt(const Enforcer *enforcer, Stmt *stmt, Block *out)
{
    Module *module = enforcer->module;

    if (stmt->kind == STMT_WHILE && expr_uses(stmt->value, enforcer->array)) {
        open_while(module, stmt);
    }
    const Expr *violation = either(
        module,
        either(module, violation_in(enforcer, stmt->target), violation_in(enforcer, stmt->value)),
        violation_in(enforcer, stmt->limit));
    const Expr *target = rewrite_expr(module, stmt->target, guard_read, (Enforcer *)enforcer);

    module->position = stmt->position;
    if (violation != NULL) {
        block_assign(module, block_if(module, out, violation)->body, enforcer->verdict,
                     expr_binary(module, OP_MAX, enforcer->verdict, enforcer->code));
    }
    if (target != NULL && stmt->target->var == enforcer->array) {
        out = block_if(module, out, target->operands[0])->body;
        target = target->operands[1];
    }
    stmt->target = target;
    stmt->value = rewrite_expr(module, stmt->value, guard_read, (Enforcer *)enforcer);
    stmt->limit = rewrite_expr(module, stmt->limit, guard_read, (Enforcer *)enforcer);
    stmt->body = enforce_block(enforcer, stmt->body);
    stmt->otherwise = enforce_block(enforcer, stmt->otherwise);
    g_ptr_array_add(out, stmt);
}

static Block *enforce_block(const Enforcer *enforcer, const Block *block)
{
    Block *out = module_list(enforcer->module);

    for (guint i = 0; i < block->len; i++) {
        enforce_stmt(enforcer, block->pdata[i], out);
    }
    return out;
}

void annotations_enforce(Module *copy, const Function *original, const GPtrArray *annotations,
                         Var *verdict, int code)
{
    Stmt *loop = loop_of(module_entry(copy));
    Enforcer enforcer = { .module = copy,
                          .original = original,
                          .loop = loop,
                          .verdict = expr_element(copy, verdict, expr_i64(copy, 0)) };

    for (guint i = 0; i < annotations->len; i++) {
        const Annotation *annotation = annotations->pdata[i];
        Block *body = module_list(copy);

        for (int side = 0; annotation->range[0] != NULL && side < 2; side++) {
            const Expr *own = end_at(&enforcer, annotation, side, expr_var(copy, loop->var));

            enforcer.ends[side] = block_let(copy, body, side == 0 ? "first" : "end",
                                            expr_binary(copy, side == 0 ? OP_MAX : OP_MIN, own,
                                                        outer_end(&enforcer, annotation, side)));
        }
        if (annotation->range[0] != NULL) {
            enforcer.array = module_entry(copy)->params->pdata[annotation->param];
            enforcer.code = expr_integer(copy, TYPE_I32, code != 0 ? code : (int)annotation->line);
            g_ptr_array_extend(body, enforce_block(&enforcer, loop->body), NULL, NULL);
            loop->body = body;
        }
    }
}

static GPtrArray *narrowed(Module *module, const GPtrArray *boxes, Box *box)
{
    GPtrArray *list = module_list(module);

    if (boxes == NULL || boxes->len > 0) {
        g_ptr_array_add(list, box);
    }
    return list;
}

void annotations_narrow(Module *copy, const Function *original, const GPtrArray *annotations,
                        const GPtrArray *footprints)
{
    Enforcer enforcer = { .module = copy,
                          .original = original,
                          .loop = loop_of(module_entry(copy)) };

    for (guint i = 0; i < annotations->len; i++) {
        const Annotation *annotation = annotations->pdata[i];
        const Var *array = module_entry(copy)->params->pdata[annotation->param];
        Footprint *footprint =
            annotation->range[0] != NULL ? (Footprint *)footprint_of(footprints, array) : NULL;
        Box *box = module_allocate(copy, sizeof *box);

        if (footprint != NULL) {
            const Expr *ends[] = { outer_end(&enforcer, annotation, 0),
                                   outer_end(&enforcer, annotation, 1) };

            box->when = expr_integer(copy, TYPE_BOOL, true);
            box->first = expr_offset(copy, array->rank, array->extents, 1, &ends[0]);
            box->end = expr_offset(copy, array->rank, array->extents, 1, &ends[1]);
            *footprint = (Footprint){ .array = array,
                                      .rank = 1,
                                      .strides = { expr_i64(copy, 1) },
                                      .reads = narrowed(copy, footprint->reads, box),
                                      .writes = narrowed(copy, footprint->writes, box),
                                      .sure_writes = module_list(copy) };
        }
    }
}
