/* Makes expressions and the commonest statements. */
#include "translators/core/ir/build.h"

#include <math.h>

Expr *expr_new(Module *module, ExprKind kind, Type type, int n_operands)
{
    Expr *expr = module_allocate(module, sizeof *expr + (size_t)n_operands * sizeof(Expr *));

    expr->kind = kind;
    expr->type = type;
    expr->position = module->position;
    expr->n_operands = n_operands;
    return expr;
}

static int64_t wrap(Type type, int64_t value)
{
    unsigned spare_bits = 64 - 8 * (unsigned)MAX(type_size(type), 1);
    uint64_t raised = (uint64_t)value << spare_bits;

    if (type == TYPE_BOOL) {
        return value != 0;
    }
    return type_is_signed(type) ? (int64_t)raised >> spare_bits : (int64_t)(raised >> spare_bits);
}

const Expr *expr_integer(Module *module, Type type, int64_t value)
{
    Expr *expr = expr_new(module, EXPR_CONSTANT, type, 0);

    if (type_is_real(type)) {
        expr->real = type == TYPE_F32 ? (float)value : (double)value;
    } else {
        expr->integer = wrap(type, value);
    }
    return expr;
}

const Expr *expr_i64(Module *module, int64_t value)
{
    return expr_integer(module, TYPE_I64, value);
}

const Expr *expr_real(Module *module, Type type, double value)
{
    if (!type_is_real(type)) {
        return expr_cast(module, type, expr_real(module, TYPE_F64, value));
    }
    Expr *expr = expr_new(module, EXPR_CONSTANT, type, 0);
    expr->real = type == TYPE_F32 ? (float)value : value;
    return expr;
}

const Expr *expr_var(Module *module, Var *var)
{
    Expr *expr = expr_new(module, EXPR_VAR, var->type, 0);

    expr->var = var;
    return expr;
}

const Expr *expr_access(Module *module, ExprKind kind, Var *array, int n_subscripts,
                        const Expr *const *subscripts)
{
    Expr *expr = expr_new(module, kind, array->type, n_subscripts);

    expr->var = array;
    for (int i = 0; i < n_subscripts; i++) {
        expr->operands[i] = subscripts[i];
    }
    return expr;
}

const Expr *expr_element(Module *module, Var *array, const Expr *index)
{
    return expr_access(module, EXPR_ELEMENT, array, 1, &index);
}

const Expr *expr_call(Module *module, Function *callee, const GPtrArray *arguments)
{
    Expr *expr = expr_new(module, EXPR_CALL, callee->result, (int)arguments->len);

    expr->callee = callee;
    for (guint i = 0; i < arguments->len; i++) {
        expr->operands[i] = arguments->pdata[i];
    }
    return expr;
}

/* Whether a cast from `first` to `last` by way of `middle` gives what the direct one does. */
static bool is_needless(Type first, Type middle, Type last)
{
    if (!type_is_integer(first) || !type_is_integer(middle)) {
        return first == TYPE_BOOL;
    }
    bool keeps_value =
        type_size(middle) > type_size(first) && (type_is_signed(middle) || !type_is_signed(first));
    return keeps_value || (type_is_integer(last) && type_size(last) <= type_size(middle));
}

const Expr *expr_cast(Module *module, Type type, const Expr *operand)
{
    if (operand->type == type) {
        return operand;
    }
    if (operand->kind == EXPR_CAST &&
        is_needless(operand->operands[0]->type, operand->type, type)) {
        return expr_cast(module, type, operand->operands[0]);
    }
    if (operand->kind == EXPR_CONSTANT && type_is_real(operand->type) && type_is_real(type)) {
        return expr_real(module, type, operand->real);
    }
    if (operand->kind == EXPR_CONSTANT && !type_is_real(operand->type) &&
        (operand->type != TYPE_U64 || operand->integer >= 0 || !type_is_real(type))) {
        return expr_integer(module, type, operand->integer);
    }
    if (type == TYPE_BOOL) {
        return expr_binary(module, OP_NE, operand, expr_integer(module, operand->type, 0));
    }
    Expr *expr = expr_new(module, EXPR_CAST, type, 1);
    expr->operands[0] = operand;
    return expr;
}

static Type result_type(Op op, const Expr *a, const Expr *b)
{
    switch (op_info(op)->sort) {
    case SORT_COMPARISON:
    case SORT_CLASS:
    case SORT_LOGIC:
        return TYPE_BOOL;
    case SORT_LAUNCH:
        return TYPE_I64;
    case SORT_BITS:
        g_assert(a != NULL);
        return type_size(a->type) == 4 ? (type_is_real(a->type) ? TYPE_U32 : TYPE_F32)
                                       : (type_is_real(a->type) ? TYPE_U64 : TYPE_F64);
    case SORT_SELECT:
        g_assert(b != NULL);
        return b->type;
    default:
        g_assert(a != NULL);
        return a->type;
    }
}

const Expr *expr_op(Module *module, Op op, const Expr *a, const Expr *b, const Expr *c)
{
    const Expr *operands[] = { a, b, c };
    Expr *expr = expr_new(module, EXPR_OP, result_type(op, a, b), op_info(op)->arity);

    expr->op = op;
    for (int i = 0; i < expr->n_operands && i < (int)G_N_ELEMENTS(operands); i++) {
        expr->operands[i] = operands[i];
    }
    return expr;
}

const Expr *expr_launch_value(Module *module, Op op)
{
    Expr *expr = expr_new(module, EXPR_OP, TYPE_I64, 0);

    expr->op = op;
    return expr;
}

bool expr_is_integer(const Expr *expr, int64_t value)
{
    return expr->kind == EXPR_CONSTANT && !type_is_real(expr->type) && expr->integer == value;
}

/* Returns NULL if there is nothing to fold. */
static const Expr *fold(Module *module, Op op, const Expr *a, const Expr *b)
{
    bool is_sum = op == OP_ADD || op == OP_SUB;

    if ((is_sum || op == OP_MUL) && a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT) {
        uint64_t x = (uint64_t)a->integer;
        uint64_t y = (uint64_t)b->integer;

        return expr_integer(module, a->type,
                            (int64_t)(op == OP_ADD   ? x + y
                                      : op == OP_SUB ? x - y
                                                     : x * y));
    }
    if ((is_sum && expr_is_integer(b, 0)) || (op == OP_MUL && expr_is_integer(a, 0)) ||
        ((op == OP_MUL || op == OP_DIV) && expr_is_integer(b, 1))) {
        return a;
    }
    return (op == OP_ADD && expr_is_integer(a, 0)) || (op == OP_MUL && expr_is_integer(a, 1))
               ? b
               : NULL;
}

const Expr *expr_binary(Module *module, Op op, const Expr *a, const Expr *b)
{
    Type type = op_info(op)->sort == SORT_LOGIC ? TYPE_BOOL
                : op == OP_SHL || op == OP_SHR  ? type_promote(a->type)
                                                : type_common(a->type, b->type);

    a = expr_cast(module, type, a);
    b = expr_cast(module, type, b);
    const Expr *folded = type_is_integer(type) ? fold(module, op, a, b) : NULL;
    return folded != NULL ? folded : expr_op(module, op, a, b, NULL);
}

const Expr *expr_offset(Module *module, int rank, const Expr *const *extents, int count,
                        const Expr *const *subscripts)
{
    const Expr *offset = expr_integer(module, TYPE_I64, 0);

    for (int dim = 0; dim < rank; dim++) {
        if (dim > 0) {
            offset = expr_binary(module, OP_MUL, offset, extents[dim]);
        }
        if (dim < count) {
            offset =
                expr_binary(module, OP_ADD, offset, expr_cast(module, TYPE_I64, subscripts[dim]));
        }
    }
    return offset;
}

const Expr *expr_count(Module *module, const Var *array)
{
    return expr_offset(module, array->rank, array->extents, 1, array->extents);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    if (a->kind != b->kind || a->type != b->type || a->integer != b->integer || a->var != b->var ||
        a->real != b->real || signbit(a->real) != signbit(b->real) || a->op != b->op ||
        a->callee != b->callee || a->n_operands != b->n_operands) {
        return false;
    }
    for (int i = 0; i < a->n_operands; i++) {
        if (!expr_equal(a->operands[i], b->operands[i])) {
            return false;
        }
    }
    return true;
}

int expr_depth(const Expr *expr)
{
    int deepest = 0;

    for (int i = 0; i < expr->n_operands; i++) {
        int depth = expr_depth(expr->operands[i]);

        deepest = MAX(deepest, depth);
    }
    return deepest + 1;
}

const Expr *expr_not(Module *module, const Expr *test)
{
    const Expr *const *operands = test->operands;
    Op op = test->op;

    if (test->kind != EXPR_OP) {
        return test->kind == EXPR_CONSTANT ? expr_integer(module, TYPE_BOOL, test->integer == 0)
                                           : expr_op(module, OP_NOT, test, NULL, NULL);
    }
    if (op == OP_AND || op == OP_OR) {
        return expr_op(module, op == OP_AND ? OP_OR : OP_AND, expr_not(module, operands[0]),
                       expr_not(module, operands[1]), NULL);
    }
    if (op == OP_EQ || op == OP_NE ||
        (op_info(op)->sort == SORT_COMPARISON && !type_is_real(operands[0]->type))) {
        return expr_op(module, op_opposite(op), operands[0], operands[1], NULL);
    }
    return op == OP_NOT ? operands[0] : expr_op(module, OP_NOT, test, NULL, NULL);
}

void block_declare(Module *module, Block *block, Var *var, const Expr *value)
{
    Stmt *stmt = block_add(module, block, STMT_DECLARE);

    stmt->var = var;
    stmt->value = value;
}

const Expr *block_let(Module *module, Block *block, const char *hint, const Expr *value)
{
    Var *var = var_new(module, hint, value->type);

    block_declare(module, block, var, value);
    return expr_var(module, var);
}

void block_assign(Module *module, Block *block, const Expr *target, const Expr *value)
{
    Stmt *stmt = block_add(module, block, STMT_ASSIGN);

    stmt->target = target;
    stmt->value = expr_cast(module, target->type, value);
}

Stmt *block_count(Module *module, Block *block, const char *hint, const Expr *first,
                  const Expr *limit)
{
    Stmt *loop = block_add(module, block, STMT_FOR);

    loop->var = var_new(module, hint, limit->type);
    loop->declares = true;
    loop->value = expr_cast(module, limit->type, first);
    loop->relation = OP_LT;
    loop->limit = limit;
    loop->step = expr_integer(module, limit->type, 1);
    return loop;
}

const Expr *expr_divide_up(Module *module, const Expr *a, const Expr *b)
{
    const Expr *less = expr_binary(module, OP_SUB, b, expr_integer(module, b->type, 1));

    return expr_binary(module, OP_DIV, expr_binary(module, OP_ADD, a, less), b);
}

const Expr *expr_divide_down(Module *module, const Expr *a, const Expr *b)
{
    const Expr *lowered = expr_binary(
        module, OP_SUB, a, expr_binary(module, OP_SUB, b, expr_integer(module, b->type, 1)));
    const Expr *is_negative = expr_binary(module, OP_LT, a, expr_integer(module, a->type, 0));

    return expr_binary(module, OP_DIV,
                       lowered == a ? a : expr_op(module, OP_SELECT, is_negative, lowered, a), b);
}

bool stmt_undeclare(Module *module, Stmt *declaration)
{
    if (declaration->value != NULL) {
        declaration->kind = STMT_ASSIGN;
        declaration->target = expr_var(module, g_steal_pointer(&declaration->var));
    }
    return declaration->value != NULL;
}

Stmt *block_if(Module *module, Block *block, const Expr *condition)
{
    Stmt *branch = block_add(module, block, STMT_IF);

    branch->value = condition;
    return branch;
}

const Expr *expr_quotient(Module *module, const Expr *a, int64_t b)
{
    if (b == 1) {
        return expr_cast(module, TYPE_I64, a);
    }
    if (a->kind == EXPR_CONSTANT) {
        return a->integer % b == 0 ? expr_i64(module, a->integer / b) : NULL;
    }
    if (a->kind == EXPR_CAST && a->operands[0]->type == TYPE_U64) {
        return expr_quotient(module, a->operands[0], b);
    }
    if (a->kind != EXPR_OP || (a->op != OP_ADD && a->op != OP_MUL) || type_size(a->type) < 8) {
        return NULL;
    }
    const Expr *left = expr_quotient(module, a->operands[0], b);
    const Expr *right = expr_quotient(module, a->operands[1], b);

    if (a->op == OP_ADD) {
        return left != NULL && right != NULL ? expr_binary(module, OP_ADD, left, right) : NULL;
    }
    return left == NULL && right == NULL
               ? NULL
               : expr_binary(module, OP_MUL,
                             expr_cast(module, TYPE_I64, a->operands[right != NULL ? 0 : 1]),
                             right != NULL ? right : left);
}

const Expr *expr_divide_exactly(Module *module, const Expr *a, int64_t b)
{
    const Expr *exact = expr_quotient(module, a, b);

    return exact != NULL ? exact : expr_binary(module, OP_DIV, a, expr_i64(module, b));
}

void block_declare_first(Module *module, Block *block, Var *var)
{
    block_declare(module, block, var, NULL);
    g_ptr_array_insert(block, 0, g_ptr_array_steal_index(block, block->len - 1));
}

Strips block_strip_mine(Module *module, Block *block, const Expr *first, const Expr *end,
                        int64_t width)
{
    Stmt *loop = block_count(module, block, "strip", first, end);
    const Expr *start = expr_var(module, loop->var);

    loop->step = expr_i64(module, width);
    const Expr *stop =
        expr_binary(module, OP_MIN, expr_binary(module, OP_ADD, start, loop->step), end);
    const Expr *low = block_let(module, loop->body, "low", expr_cast(module, TYPE_I32, start));

    return (Strips){ loop->body, low,
                     block_let(module, loop->body, "high", expr_cast(module, TYPE_I32, stop)) };
}

void loop_confine_to_strip(Stmt *loop, const Strips *strips)
{
    loop->value = strips->low;
    loop->limit = strips->high;
    loop->relation = OP_LT;
}
