/* Checks the rules of ir.h: types, scopes, and what may stand where. */
#include "translators/core/ir/validate.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"

/* What encloses a statement. */
typedef struct {
    bool can_break;
    bool can_continue;
    bool in_parallel;
    guint first_private; /* the scalars in scope before this one are shared between iterations */
} Context;

typedef struct {
    const Module *module;
    guint function_index;
    const Function *function;
    GPtrArray *scope; /* of Var */
    Position position;
    GError **error;
    const Stmt *loop; /* the innermost */
} Checker;

static bool check_expr(Checker *checker, const Expr *expr);
static bool check_block(Checker *checker, const Block *block, Context context, bool holds_cases);

static bool require(const Checker *checker, bool holds, const char *rule)
{
    if (!holds) {
        ir_fail(checker->error, "in '%s', at %u:%u: %s", checker->function->name,
                checker->position.line, checker->position.column, rule);
    }
    return holds;
}

static bool check_typed(Checker *checker, const Expr *expr, Type type)
{
    return check_expr(checker, expr) && require(checker, expr != NULL && expr->type == type,
                                                "a value has the wrong type for its place");
}

static bool check_integer(Checker *checker, const Expr *expr)
{
    return check_expr(checker, expr) &&
           require(checker, expr != NULL && type_is_integer(expr->type), "an integer is needed");
}

static bool check_visible(const Checker *checker, const Var *var)
{
    return require(checker, g_ptr_array_find(checker->scope, var, NULL),
                   "a variable is used outside its scope");
}

static bool is_lane_of(const Stmt *loop, const Expr *element)
{
    return loop != NULL && loop->is_simd && element->kind == EXPR_ELEMENT &&
           element->operands[0]->kind == EXPR_VAR && element->operands[0]->var == loop->var &&
           expr_is_integer(loop->value, 0) && expr_equal(loop->limit, element->var->extents[0]);
}

static bool check_access(Checker *checker, const Expr *expr)
{
    int count = expr->n_operands;
    bool ok =
        check_visible(checker, expr->var) &&
        require(checker, expr->type == expr->var->type, "an access has the wrong type") &&
        require(checker, count == expr->var->rank || (count == 1 && expr->var->rank > 1),
                "an access has the wrong number of subscripts") &&
        require(checker, (count == 0) == (expr->kind == EXPR_VAR), "a scalar is subscripted") &&
        require(checker, !expr->var->is_vector || is_lane_of(checker->loop, expr),
                "a vector is used outside a loop over its lanes");

    for (int i = 0; ok && i < count; i++) {
        ok = check_integer(checker, expr->operands[i]);
    }
    return ok;
}

static bool sort_takes(OpSort sort, Type type)
{
    switch (sort) {
    case SORT_INTEGER:
        return type_is_integer(type) && type == type_promote(type);
    case SORT_MATH:
    case SORT_CLASS:
        return type_is_real(type);
    case SORT_BITS:
        return type_is_real(type) || type == TYPE_U32 || type == TYPE_U64;
    case SORT_LOGIC:
        return type == TYPE_BOOL;
    case SORT_LAUNCH:
        return type == TYPE_I64;
    case SORT_SELECT:
        return true;
    default:
        return type == type_promote(type);
    }
}

static bool check_op(Checker *checker, const Expr *expr)
{
    OpSort sort = op_info(expr->op)->sort;
    FunctionKind home = expr->op < OP_ITEM ? FUNCTION_HOST : FUNCTION_KERNEL;
    bool ok = require(checker, sort != SORT_LAUNCH || checker->function->kind == home,
                      "an operator about launches is in the wrong kind of function");

    for (int i = 0; ok && i < expr->n_operands; i++) {
        Type type = expr->operands[expr->n_operands - 1]->type;

        ok = check_typed(checker, expr->operands[i],
                         sort == SORT_SELECT && i == 0 ? TYPE_BOOL : type) &&
             require(checker, sort_takes(sort, type), "an operator does not take this type");
    }
    return ok;
}

static bool check_call(Checker *checker, const Expr *call, FunctionKind kind)
{
    guint index = 0;

    if (call == NULL || call->kind != EXPR_CALL) {
        return require(checker, false, "a call is needed");
    }
    bool ok =
        require(checker,
                g_ptr_array_find(checker->module->functions, call->callee, &index) &&
                    index < checker->function_index,
                "a function is called before it is defined") &&
        require(checker, call->callee->kind == kind, "the wrong kind of function is called") &&
        require(checker, call->n_operands == (int)call->callee->params->len,
                "a call has the wrong number of arguments");

    for (int i = 0; ok && i < call->n_operands; i++) {
        const Var *param = call->callee->params->pdata[i];
        const Expr *argument = call->operands[i];

        ok = param->rank == 0
                 ? check_typed(checker, argument, param->type)
                 : require(checker, argument->kind == EXPR_SLICE && argument->type == param->type,
                           "an array parameter needs a slice of its type") &&
                       check_access(checker, argument);
    }
    return ok;
}

static bool check_expr(Checker *checker, const Expr *expr)
{
    if (expr == NULL || expr->type == TYPE_VOID) {
        return require(checker, false, "a value is missing");
    }
    switch (expr->kind) {
    case EXPR_VAR:
    case EXPR_ELEMENT:
        return check_access(checker, expr);
    case EXPR_SLICE:
        return require(checker, false, "a slice is not an argument");
    case EXPR_CAST:
        return require(checker, expr->type != TYPE_BOOL, "a cast to bool must be a comparison") &&
               check_expr(checker, expr->operands[0]);
    case EXPR_OP:
        return check_op(checker, expr);
    case EXPR_CALL:
        return check_call(checker, expr, FUNCTION_HELPER) &&
               require(checker, !function_has_effects(expr->callee),
                       "a call that writes is inside an expression");
    default:
        return true;
    }
}

static bool declare(Checker *checker, Var *var, bool is_param)
{
    bool ok =
        require(checker, var->type != TYPE_VOID, "a variable is void") &&
        require(checker,
                !var->is_local || (var->rank > 0 && checker->function->kind == FUNCTION_KERNEL),
                "only a kernel's array can be local") &&
        require(checker,
                !var->is_vector || (var->rank == 1 && !is_param && var->extents[0] != NULL &&
                                    var->extents[0]->kind == EXPR_CONSTANT),
                "a vector needs one constant extent");

    for (guint i = 0; ok && i < checker->scope->len; i++) {
        ok = require(checker, !g_str_equal(((Var *)checker->scope->pdata[i])->name, var->name),
                     "a name is declared twice");
    }
    for (int dim = 0; ok && dim < var->rank; dim++) {
        bool may_be_unknown = dim == 0 && is_param;

        ok = (var->extents[dim] == NULL && may_be_unknown) ||
             check_typed(checker, var->extents[dim], TYPE_I64);
    }
    g_ptr_array_add(checker->scope, var);
    return ok;
}

static bool check_declaration(Checker *checker, const Stmt *stmt)
{
    const Expr *value = stmt->value;

    return (value == NULL ||
            ((value->kind == EXPR_CALL ? check_call(checker, value, FUNCTION_HELPER)
                                       : check_expr(checker, value)) &&
             require(checker, value->type == stmt->var->type && stmt->var->rank == 0,
                     "a variable starts with a value of another type"))) &&
           declare(checker, stmt->var, false);
}

static bool check_is_private(const Checker *checker, const Var *var, Context context)
{
    guint index = 0;

    return check_visible(checker, var) && g_ptr_array_find(checker->scope, var, &index) &&
           require(checker, var->rank > 0 || index >= context.first_private,
                   "a parallel loop assigns a shared scalar");
}

static bool check_store(Checker *checker, const Stmt *stmt, Context context)
{
    const Expr *target = stmt->target;
    bool is_atomic = stmt->kind == STMT_ATOMIC;

    return check_expr(checker, target) &&
           require(checker,
                   target->kind == EXPR_ELEMENT || (target->kind == EXPR_VAR && !is_atomic),
                   "this cannot be assigned") &&
           require(checker, !is_atomic || type_size(target->type) >= 4,
                   "an atomic update needs 32 or 64 bits") &&
           check_is_private(checker, target->var, context) &&
           (!is_atomic || declare(checker, stmt->var, false)) &&
           check_typed(checker, stmt->value, target->type);
}

static bool check_reductions(Checker *checker, const Stmt *loop)
{
    bool ok = true;

    for (guint i = 0; ok && i < loop->reductions->len; i++) {
        const Reduction *reduction = loop->reductions->pdata[i];
        Op op = reduction->op;
        bool is_bitwise = op == OP_BIT_AND || op == OP_BIT_XOR || op == OP_BIT_OR;

        ok = require(checker, loop->is_parallel && reduction->array->rank > 0,
                     "a reduction needs an array and a parallel loop") &&
             require(checker,
                     op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_MIN ||
                         op == OP_MAX || (is_bitwise && !type_is_real(reduction->array->type)),
                     "this operator cannot reduce this type") &&
             check_visible(checker, reduction->array) &&
             check_typed(checker, reduction->first, TYPE_I64) &&
             check_typed(checker, reduction->count, TYPE_I64);
    }
    return ok;
}

static bool check_loop_body(Checker *checker, const Stmt *loop, Context inside)
{
    const Stmt *outer = checker->loop;

    checker->loop = loop;
    bool ok = check_block(checker, loop->body, inside, false);

    checker->loop = outer;
    return ok;
}

static bool check_loop(Checker *checker, const Stmt *loop, Context context)
{
    Context inside = { !loop->is_parallel, true, context.in_parallel || loop->is_parallel,
                       loop->is_parallel ? checker->scope->len : context.first_private };

    return check_typed(checker, loop->value, loop->var->type) && check_reductions(checker, loop) &&
           require(checker, type_is_integer(loop->var->type), "a counter is no integer") &&
           require(checker,
                   op_info(loop->relation)->sort == SORT_COMPARISON && loop->relation != OP_EQ,
                   "a loop has no valid relation") &&
           check_integer(checker, loop->limit) &&
           require(checker, loop->limit->type == type_common(loop->limit->type, loop->var->type),
                   "a loop's limit is narrower than its counter") &&
           check_typed(checker, loop->step, type_promote(loop->var->type)) &&
           (loop->declares ? declare(checker, loop->var, false)
                           : check_is_private(checker, loop->var, inside)) &&
           require(checker, !block_writes(loop->body, loop->var),
                   "a loop's body assigns its counter") &&
           check_loop_body(checker, loop, inside);
}

static bool check_stmt(Checker *checker, const Stmt *stmt, Context context)
{
    Type result = checker->function->result;

    switch (stmt->kind) {
    case STMT_DECLARE:
        return check_declaration(checker, stmt);
    case STMT_ASSIGN:
    case STMT_ATOMIC:
        return check_store(checker, stmt, context);
    case STMT_CALL:
        return check_call(checker, stmt->value, FUNCTION_HELPER);
    case STMT_IF:
        return check_typed(checker, stmt->value, TYPE_BOOL) &&
               check_block(checker, stmt->body, context, false) &&
               check_block(checker, stmt->otherwise, context, false);
    case STMT_FOR:
        return check_loop(checker, stmt, context);
    case STMT_WHILE:
        context.can_break = context.can_continue = true;
        return check_typed(checker, stmt->value, TYPE_BOOL) &&
               check_block(checker, stmt->body, context, false);
    case STMT_SWITCH:
        context.can_break = true;
        return check_integer(checker, stmt->value) &&
               check_block(checker, stmt->body, context, true);
    case STMT_CASE:
        return require(checker, stmt->value == NULL || stmt->value->kind == EXPR_CONSTANT,
                       "a case is not constant") &&
               check_block(checker, stmt->body, context, false);
    case STMT_BREAK:
    case STMT_CONTINUE:
        return require(checker, stmt->kind == STMT_BREAK ? context.can_break : context.can_continue,
                       "there is nothing to break out of, or to continue");
    case STMT_RETURN:
        return require(checker, !context.in_parallel, "a parallel loop returns") &&
               ((result == TYPE_VOID && stmt->value == NULL) ||
                check_typed(checker, stmt->value, result));
    case STMT_LAUNCH:
        return require(checker, checker->function->kind == FUNCTION_HOST && !context.in_parallel,
                       "only the host can launch") &&
               check_call(checker, stmt->value, FUNCTION_KERNEL) &&
               check_typed(checker, stmt->limit, TYPE_I64);
    default:
        return require(checker, checker->function->kind == FUNCTION_KERNEL && !context.in_parallel,
                       "a barrier is outside a kernel, or in a parallel loop");
    }
}

static bool check_block(Checker *checker, const Block *block, Context context, bool holds_cases)
{
    guint outer = checker->scope->len;
    bool ok = true;

    for (guint i = 0; ok && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        guint before = checker->scope->len;

        checker->position = stmt->position;
        ok = require(checker, (stmt->kind == STMT_CASE) == holds_cases,
                     "a switch holds cases, and nothing else does") &&
             check_stmt(checker, stmt, context);
        if (stmt->kind != STMT_DECLARE && stmt->kind != STMT_ATOMIC) {
            g_ptr_array_set_size(checker->scope, (gint)before);
        }
    }
    g_ptr_array_set_size(checker->scope, (gint)outer);
    return ok;
}

bool module_validate(const Module *module, GError **error)
{
    bool ok = true;

    for (guint i = 0; ok && i < module->functions->len; i++) {
        g_autoptr(GPtrArray) scope = g_ptr_array_new();
        Checker checker = { module, i, module->functions->pdata[i], scope, { 0, 0 }, error, NULL };

        for (guint k = 0; ok && k < checker.function->params->len; k++) {
            ok = declare(&checker, checker.function->params->pdata[k], true);
        }
        g_autoptr(GPtrArray) implicit =
            module->has_implicit_vars ? block_free_vars(checker.function->body) : g_ptr_array_new();

        g_ptr_array_extend(scope, implicit, NULL, NULL);
        ok = ok && check_block(&checker, checker.function->body, (Context){ 0 }, false);
    }
    return ok;
}
