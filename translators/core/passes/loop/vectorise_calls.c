/*
 * For a CPU device: call sines, logarithms and their like on vectors. OpenCL has them all for 16
 * lanes, but its compilers leave a loop scalar that calls one.
 *
 *     before:  for x { let t = a[x] / 2; b[x] = t * cos(t) }
 *     after:   for strip {
 *                  for x in strip { c[x - low] = a[x] / 2 }
 *                  for each 16 of c { c = cos(c) }
 *                  for x in strip { let t = a[x] / 2; b[x] = t * c[x - low] }
 *              }
 *
 * A strip is padded to whole vectors, so that no result depends on where in the range it is.
 *
 * Needs:  sequential loops, and flat accesses.
 * Leaves: vectors, which only the OpenCL emitter can give to these functions.
 */
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"

#define N_LANES 16
#define STRIP 256
#define MAX_ARRAYS 12
#define MAX_NODES 400
#define MAX_ANGLE 0x1p22

typedef struct {
    Module *module;
    const Stmt *loop;
    guint at;           /* the statement of its body that is being looked at */
    GHashTable *values; /* of the scalars so far that can be worked out ahead */
    GPtrArray *calls;   /* that have been moved ahead, as they stood */
    GPtrArray *results; /* the element that stands for each */
    Block *ahead;       /* what a strip does before its own statements */
    const Expr *low;
    const Expr *high;
    const Expr *count;
    int n_arrays;
} Lanes;

static bool is_slow(const Expr *expr)
{
    static const bool slow[N_OPS] = {
        [OP_ACOS] = true,  [OP_ASIN] = true,  [OP_ATAN] = true,  [OP_ATAN2] = true,
        [OP_CBRT] = true,  [OP_COS] = true,   [OP_COSH] = true,  [OP_EXP] = true,
        [OP_EXP2] = true,  [OP_EXPM1] = true, [OP_HYPOT] = true, [OP_LOG] = true,
        [OP_LOG10] = true, [OP_LOG1P] = true, [OP_LOG2] = true,  [OP_POW] = true,
        [OP_SIN] = true,   [OP_SINH] = true,  [OP_TAN] = true,   [OP_TANH] = true,
        [OP_ERF] = true,   [OP_ERFC] = true,
    };

    return expr->kind == EXPR_OP && slow[expr->op];
}

typedef struct {
    const Lanes *lanes;
    const Expr *element;
} Read;

static bool writes_another(Stmt *stmt, void *context)
{
    const Read *read = context;

    return call_writes(stmt->value, read->element->var) ||
           (stmt->target != NULL && stmt->target->var == read->element->var &&
            !expr_equal(expr_fold(read->lanes->module, stmt->target, read->lanes->values),
                        read->element));
}

/* As in a[x] = exp(a[x]): no other iteration writes the element, nor has this one yet. */
static bool is_still_untouched(const Lanes *lanes, const Expr *element)
{
    const Block *body = lanes->loop->body;

    for (guint i = 0; i < lanes->at; i++) {
        if (block_writes(block_of(lanes->module, body->pdata[i]), element->var)) {
            return false;
        }
    }
    return loop_unit_offset(lanes->module, lanes->loop, element->operands[0]) != NULL &&
           !walk_stmts(body, writes_another, &(Read){ lanes, element });
}

static bool must_wait(const Expr *expr, void *context)
{
    const Lanes *lanes = context;
    const Block *body = lanes->loop->body;

    if (expr->var == NULL) {
        return expr->kind == EXPR_CALL;
    }
    return block_declares(body, expr->var) ||
           (block_writes(body, expr->var) &&
            !(expr->kind == EXPR_ELEMENT && is_still_untouched(lanes, expr)));
}

/* Returns `expr` in a form that can be worked out before the strip has run, or NULL. */
static const Expr *early_form(Lanes *lanes, const Expr *expr)
{
    const Expr *early = expr_fold(lanes->module, expr, lanes->values);

    return expr_fits(early, MAX_NODES) && expr_depth(early) <= EASY_DEPTH &&
                   !walk_expr(early, must_wait, lanes)
               ? early
               : NULL;
}

static const Expr *own_element(const Lanes *lanes, Var *array)
{
    Module *module = lanes->module;

    return expr_element(
        module, array, expr_binary(module, OP_SUB, expr_var(module, lanes->loop->var), lanes->low));
}

/* Appends a loop over the strip, and returns its body. */
static Block *add_sweep(const Lanes *lanes, Block *block)
{
    Stmt *sweep = block_count(lanes->module, block, "x", lanes->low, lanes->high);

    sweep->var = lanes->loop->var;
    return sweep->body;
}

/* Returns an array that has the operand for each iteration of the strip, and ones after those. */
static Var *add_operands(Lanes *lanes, const Expr *operand)
{
    Module *module = lanes->module;
    Var *array = var_new_array(module, "lanes", operand->type, expr_i64(module, STRIP + N_LANES));

    block_declare(module, lanes->ahead, array, NULL);
    block_assign(module, add_sweep(lanes, lanes->ahead), own_element(lanes, array), operand);
    Stmt *pad = block_count(module, lanes->ahead, "pad", expr_integer(module, TYPE_I32, 0),
                            expr_integer(module, TYPE_I32, N_LANES));
    const Expr *at = expr_binary(module, OP_ADD, lanes->count, expr_var(module, pad->var));

    block_assign(module, pad->body, expr_element(module, array, at),
                 expr_real(module, operand->type, 1));
    lanes->n_arrays++;
    return array;
}

/*
 * One huge angle costs the small ones in its vector their accuracy, in PoCL. A strip that has one
 * makes its calls singly. Returns the block for all other strips.
 */
static Block *add_wild_angles(const Lanes *lanes, Op op, Var *angles)
{
    Module *module = lanes->module;
    const Expr *angle = own_element(lanes, angles);
    const Expr *is_tame = expr_op(module, OP_LT, expr_op(module, OP_FABS, angle, NULL, NULL),
                                  expr_real(module, angles->type, MAX_ANGLE), NULL);
    const Expr *n_tame = block_let(module, lanes->ahead, "tame", expr_integer(module, TYPE_I32, 0));

    block_assign(module, add_sweep(lanes, lanes->ahead), n_tame,
                 expr_binary(module, OP_ADD, n_tame, expr_cast(module, TYPE_I32, is_tame)));
    Stmt *branch = block_if(module, lanes->ahead, expr_binary(module, OP_LT, n_tame, lanes->count));

    block_assign(module, add_sweep(lanes, branch->body), angle,
                 expr_op(module, op, angle, NULL, NULL));
    return branch->otherwise;
}

/* Returns the array of the first operand, where the results are left. */
static Var *add_vector_calls(Lanes *lanes, const Expr *call)
{
    Module *module = lanes->module;
    const Expr *zero = expr_i64(module, 0);
    const Expr *n_lanes = expr_i64(module, N_LANES);
    Var *first = add_operands(lanes, call->operands[0]);
    Var *second = call->n_operands > 1 ? add_operands(lanes, call->operands[1]) : NULL;
    Var *vector = var_new_array(module, "vector", call->type, n_lanes);
    bool is_angle = call->op == OP_SIN || call->op == OP_COS || call->op == OP_TAN;
    Stmt *vectors =
        block_count(module, is_angle ? add_wild_angles(lanes, call->op, first) : lanes->ahead, "at",
                    zero, expr_cast(module, TYPE_I64, lanes->count));

    vector->is_vector = true;
    vectors->step = n_lanes;
    block_declare(module, vectors->body, vector, NULL);
    Stmt *each = block_count(module, vectors->body, "lane", zero, n_lanes);
    const Expr *lane = expr_element(module, vector, expr_var(module, each->var));
    const Expr *at =
        expr_binary(module, OP_ADD, expr_var(module, vectors->var), expr_var(module, each->var));

    each->is_simd = true;
    block_assign(module, each->body, lane,
                 expr_op(module, call->op, expr_element(module, first, at),
                         second != NULL ? expr_element(module, second, at) : NULL, NULL));
    block_assign(module, each->body, expr_element(module, first, at), lane);
    return first;
}

static const Expr *result_for(Lanes *lanes, const Expr *call)
{
    for (guint i = 0; i < lanes->calls->len; i++) {
        if (expr_equal(lanes->calls->pdata[i], call)) {
            return lanes->results->pdata[i];
        }
    }
    const Expr *result = own_element(lanes, add_vector_calls(lanes, call));

    g_ptr_array_add(lanes->calls, (Expr *)call);
    g_ptr_array_add(lanes->results, (Expr *)result);
    return result;
}

/* A call that may not be reached is made all the same, if its operands are safe to work out. */
static const Expr *move_calls(Lanes *lanes, const Expr *expr, bool is_reached)
{
    bool chooses =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || op_info(expr->op)->sort == SORT_LOGIC);
    bool may_move = is_slow(expr) && (is_reached || !expr_may_trap(expr));
    Expr *copy = expr_clone(lanes->module, expr);

    for (int i = 0; i < expr->n_operands; i++) {
        copy->operands[i] =
            move_calls(lanes, expr->operands[i], is_reached && (i == 0 || !chooses));
    }
    const Expr *call = may_move && lanes->n_arrays < MAX_ARRAYS ? early_form(lanes, copy) : NULL;

    return call != NULL && expr_uses(call, lanes->loop->var) ? result_for(lanes, call) : copy;
}

static void move_all_calls(Lanes *lanes)
{
    const Block *body = lanes->loop->body;

    for (lanes->at = 0; lanes->at < body->len; lanes->at++) {
        Stmt *stmt = body->pdata[lanes->at];

        if (stmt->value != NULL && stmt->kind != STMT_ATOMIC) {
            stmt->value = move_calls(lanes, stmt->value, true);
        }
        const Expr *early =
            stmt->kind == STMT_DECLARE && stmt->value != NULL && !block_assigns(body, stmt->var)
                ? early_form(lanes, stmt->value)
                : NULL;

        if (early != NULL) {
            g_hash_table_insert(lanes->values, stmt->var, (Expr *)early);
        }
    }
}

static bool finds_slow(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return is_slow(expr);
}

static Block *call_on_vectors(Module *module, Stmt *loop)
{
    const Expr *first = NULL;
    const Expr *end = NULL;

    if (!loop_unit_range(module, loop, &first, &end) || !loop->declares ||
        block_may_leave(loop->body) || !walk_exprs(loop->body, finds_slow, NULL)) {
        return NULL;
    }
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Block *block = module_list(module);
    Strips strips = block_strip_mine(module, block, first, end, STRIP);
    Lanes lanes = { .module = module,
                    .loop = loop,
                    .values = values,
                    .calls = module_list(module),
                    .results = module_list(module),
                    .ahead = strips.body,
                    .low = strips.low,
                    .high = strips.high,
                    .count = expr_binary(module, OP_SUB, strips.high, strips.low) };

    move_all_calls(&lanes);
    if (lanes.n_arrays == 0) {
        return NULL;
    }
    loop_confine_to_strip(loop, &strips);
    g_ptr_array_add(strips.body, loop);
    return block;
}

bool pass_vectorise_calls(Module *module)
{
    return replace_in_functions(module, FUNCTION_KERNEL, call_on_vectors);
}
