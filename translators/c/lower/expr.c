/*
 * Lowers expressions. The IR's have no side effects, so C's become statements before the one that
 * is being lowered, under a condition where C evaluates them under one.
 */
#include "translators/c/lower/lower.h"
#include "translators/clang/usage.h"

/* Deeper code is refused, so that every later walk over it has room on the stack. */
#define MAX_DEPTH 500

const Expr *lower_condition(Frame *frame, CXCursor expression)
{
    if (cursor_is_pointer(expression)) {
        return lower_is_not_null(frame, expression);
    }
    return expr_cast(frame->module, TYPE_BOOL, lower_value(frame, expression));
}

/* Lowers `expression` into a block of its own. */
static const Expr *lower_apart(Frame *frame, CXCursor expression, Block **block)
{
    *block = module_list(frame->module);
    Block *outer = frame_enter(frame, *block);
    const Expr *value = lower_value(frame, expression);

    frame_enter(frame, outer);
    return value;
}

const Expr *lower_if_pure(Frame *frame, CXCursor expression)
{
    Block *effects = NULL;
    const Expr *value = lower_apart(frame, expression, &effects);

    return effects->len == 0 ? value : NULL;
}

/* Returns NULL if `expression` is not constant. */
static const Expr *lower_constant(Frame *frame, CXCursor expression, Type type)
{
    Number number;

    if (!cursor_evaluate(expression, &number)) {
        return NULL;
    }
    return number.is_real ? expr_real(frame->module, type, number.real)
                          : expr_integer(frame->module, type, number.integer);
}

/* An integer that only this file can name, and that it never changes, is what it starts as. */
static bool is_fixed(const Frame *frame, CXCursor variable, Type type)
{
    return variable.kind == CXCursor_VarDecl &&
           (clang_isConstQualifiedType(clang_getCursorType(variable)) ||
            (!type_is_real(type) && clang_getCursorLinkage(variable) != CXLinkage_External &&
             usage_of(frame->lowering->source->uses, variable) == 0));
}

static const Expr *lower_reference(Frame *frame, CXCursor reference, Type type)
{
    CXCursor variable = usage_variable(reference);
    const Expr *constant = clang_Cursor_isNull(variable) ? lower_constant(frame, reference, type)
                           : is_fixed(frame, variable, type) ? lower_constant(frame, variable, type)
                                                             : NULL;

    return constant != NULL ? constant : lower_place(frame, reference);
}

/* Stores `value`. If `is_used`, it returns what was stored, which later stores do not change. */
static const Expr *store(Frame *frame, const Expr *place, const Expr *value, bool is_used)
{
    value = expr_cast(frame->module, place->type, value);
    value = is_used ? block_let(frame->module, frame->block, "stored", value) : value;
    block_assign(frame->module, frame->block, place, value);
    return value;
}

static const Expr *lower_assignment(Frame *frame, CXCursor expression, bool is_used)
{
    const Expr *value = lower_value(frame, cursor_child(expression, 1));
    const Expr *place = lower_place(frame, cursor_child(expression, 0));
    Op op;

    frame_locate(frame, expression);
    if (cursor_op(expression, &op)) {
        value = expr_binary(frame->module, op, place, value);
    }
    return store(frame, place, value, is_used);
}

static const Expr *lower_step(Frame *frame, CXCursor expression, bool is_used)
{
    enum CXUnaryOperatorKind kind = cursor_unary(expression);
    Op op = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? OP_ADD : OP_SUB;
    bool gives_old =
        is_used && (kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec);
    const Expr *place = lower_place(frame, cursor_child(expression, 0));
    const Expr *old = gives_old ? block_let(frame->module, frame->block, "before", place) : place;
    const Expr *stepped =
        expr_binary(frame->module, op, old, expr_integer(frame->module, TYPE_I32, 1));

    stepped = store(frame, place, stepped, is_used && !gives_old);
    return gives_old ? old : stepped;
}

static const Expr *lower_unary(Frame *frame, CXCursor expression)
{
    CXCursor operand = cursor_child(expression, 0);

    switch (cursor_unary(expression)) {
    case CXUnaryOperator_Deref:
        return lower_place(frame, expression);
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Extension:
        return lower_value(frame, operand);
    case CXUnaryOperator_Minus:
        return expr_op(frame->module, OP_NEG, lower_value(frame, operand), NULL, NULL);
    case CXUnaryOperator_Not:
        return expr_op(frame->module, OP_COMPLEMENT, lower_value(frame, operand), NULL, NULL);
    case CXUnaryOperator_LNot:
        return expr_op(frame->module, OP_NOT, lower_condition(frame, operand), NULL, NULL);
    default:
        return cursor_is_step(expression) ? lower_step(frame, expression, true)
                                          : refuse_construct(frame, expression);
    }
}

/* Returns a variable that one of two blocks sets, after doing what it already holds. */
static const Expr *choose_by_branch(Frame *frame, const Expr *condition, Block *const blocks[2],
                                    const Expr *const values[2])
{
    Module *module = frame->module;
    Var *result = var_new(module, "chosen", values[0]->type);

    block_declare(module, frame->block, result, NULL);
    Stmt *branch = block_add(module, frame->block, STMT_IF);
    branch->value = condition;
    branch->body = blocks[0];
    branch->otherwise = blocks[1];
    block_assign(module, branch->body, expr_var(module, result), values[0]);
    block_assign(module, branch->otherwise, expr_var(module, result), values[1]);
    return expr_var(module, result);
}

static const Expr *lower_choice(Frame *frame, CXCursor expression, Type type)
{
    const Expr *condition = lower_condition(frame, cursor_child(expression, 0));
    Block *blocks[2];
    const Expr *values[2];

    for (unsigned i = 0; i < 2; i++) {
        values[i] = expr_cast(frame->module, type,
                              lower_apart(frame, cursor_child(expression, i + 1), &blocks[i]));
    }
    if (blocks[0]->len + blocks[1]->len > 0) {
        return choose_by_branch(frame, condition, blocks, values);
    }
    return expr_op(frame->module, OP_SELECT, condition, values[0], values[1]);
}

static const Expr *lower_logic(Frame *frame, CXCursor expression, Op op)
{
    Module *module = frame->module;
    const Expr *left = lower_condition(frame, cursor_child(expression, 0));
    int evaluated = op == OP_AND ? 0 : 1; /* the branch in which the right side counts */
    Block *blocks[2];
    const Expr *values[2];

    values[evaluated] = expr_cast(
        module, TYPE_BOOL, lower_apart(frame, cursor_child(expression, 1), &blocks[evaluated]));
    if (blocks[evaluated]->len == 0) {
        return expr_binary(module, op, left, values[evaluated]);
    }
    blocks[1 - evaluated] = module_list(module);
    values[1 - evaluated] = expr_integer(module, TYPE_BOOL, op == OP_OR);
    return choose_by_branch(frame, left, blocks, values);
}

static const Expr *lower_binary(Frame *frame, CXCursor expression)
{
    Op op;

    if (cursor_is_assignment(expression)) {
        return lower_assignment(frame, expression, true);
    }
    if (!cursor_op(expression, &op)) { /* the comma */
        lower_effects(frame, cursor_child(expression, 0));
        return lower_value(frame, cursor_child(expression, 1));
    }
    if (op == OP_AND || op == OP_OR) {
        return lower_logic(frame, expression, op);
    }
    if (cursor_is_pointer(cursor_child(expression, 0))) {
        return lower_pointer_pair(frame, expression, op);
    }
    const Expr *left = lower_value(frame, cursor_child(expression, 0));
    const Expr *right = lower_value(frame, cursor_child(expression, 1));
    frame_locate(frame, expression);
    return expr_binary(frame->module, op, left, right);
}

/* libclang does not say what an unexposed expression is. With one operand, it is a conversion. */
static const Expr *lower_wrapper(Frame *frame, CXCursor expression)
{
    g_autoptr(GArray) children = cursor_children(expression);

    if (children->len != 1 && expression.kind != CXCursor_CStyleCastExpr) {
        return refuse_construct(frame, expression);
    }
    return lower_value(frame, g_array_index(children, CXCursor, children->len - 1));
}

static const Expr *lower_by_kind(Frame *frame, CXCursor expression, Type type)
{
    const Expr *value = NULL;

    switch (expression.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr: /* sizeof */
        value = lower_constant(frame, expression, type);
        break;
    case CXCursor_DeclRefExpr:
        return lower_reference(frame, expression, type);
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
        return lower_place(frame, expression);
    case CXCursor_ParenExpr:
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
        return lower_wrapper(frame, expression);
    case CXCursor_UnaryOperator:
        return lower_unary(frame, expression);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return lower_binary(frame, expression);
    case CXCursor_ConditionalOperator:
        return lower_choice(frame, expression, type);
    case CXCursor_CallExpr:
        value = lower_call(frame, expression, NULL);
        break;
    default:
        break;
    }
    return value != NULL ? value : refuse_construct(frame, expression);
}

const Expr *lower_value(Frame *frame, CXCursor expression)
{
    Lowering *lowering = frame->lowering;
    Type type = lower_type(frame, expression, clang_getCursorType(expression));

    if (lowering->refusal != NULL || lowering->depth >= MAX_DEPTH) {
        return refuse(frame, expression, "expressions may nest only %d deep", MAX_DEPTH);
    }
    lowering->depth++;
    frame_locate(frame, expression);
    const Expr *value = lower_by_kind(frame, expression, type);
    lowering->depth--;
    return expr_cast(frame->module, type, value);
}

static void lower_choice_of_effects(Frame *frame, CXCursor expression)
{
    const Expr *condition = lower_condition(frame, cursor_child(expression, 0));
    Stmt *branch = block_add(frame->module, frame->block, STMT_IF);

    branch->value = condition;
    lower_into(frame, branch->body, cursor_child(expression, 1));
    lower_into(frame, branch->otherwise, cursor_child(expression, 2));
}

/* Host code does something with a value that the IR has no use for, such as test or print it. */
static void keep_reads(Frame *frame, const Expr *value)
{
    if (frame->lowering->is_for_host && value != NULL) {
        block_let(frame->module, frame->block, "used", value);
    }
}

void lower_effects(Frame *frame, CXCursor expression)
{
    expression = cursor_strip(expression);
    if (cursor_binary(expression) == CXBinaryOperator_Comma) {
        lower_effects(frame, cursor_child(expression, 0));
        lower_effects(frame, cursor_child(expression, 1));
    } else if (expression.kind == CXCursor_CStyleCastExpr ||
               cursor_unary(expression) == CXUnaryOperator_Extension) {
        lower_effects(frame, cursor_last_child(expression));
    } else if (expression.kind == CXCursor_ConditionalOperator) {
        lower_choice_of_effects(frame, expression);
    } else if (cursor_is_record(expression) &&
               (!frame->lowering->is_for_host || cursor_is_assignment(expression))) {
        lower_record(frame, expression);
    } else if (call_is_memory(expression)) {
        lower_memory(frame, expression);
    } else if (expression.kind == CXCursor_CallExpr) {
        keep_reads(frame, lower_call(frame, expression, NULL));
    } else if (expression.kind == CXCursor_StmtExpr) { /* as in assert() */
        lower_statement(frame, cursor_child(expression, 0));
    } else if (expression.kind == CXCursor_DeclRefExpr && !frame->lowering->is_for_host) {
        return; /* as in `(void)unused` */
    } else if (cursor_is_pointer(expression)) {
        lower_pointer(frame, expression);
    } else if (cursor_is_assignment(expression)) {
        lower_assignment(frame, expression, false);
    } else if (cursor_is_step(expression)) {
        lower_step(frame, expression, false);
    } else {
        keep_reads(frame, lower_value(frame, expression));
    }
}
