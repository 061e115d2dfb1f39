/* Lowers the built-in operators. */
#include "translators/image/lower/lower.h"

#include "translators/core/analysis/simplify.h"

/* Each element of an array of so many pointers gets storage, in case its loop is unrolled. */
#define MAX_PLANES 8

static Value lower_read(Lowerer *lowerer, CXCursor expression)
{
    return value_read(lowerer, lower_expr(lowerer, expression));
}

static Value refuse(Lowerer *lowerer, CXCursor expression)
{
    unsupported(lowerer, "it has an operator that is not translated for its operands");
    return value_unknown(lowerer, type_of(expression));
}

static int64_t step_bytes(Value pointer)
{
    return MAX(clang_Type_getSizeOf(pointee_of(pointer.type)), 1);
}

static Value advance(Lowerer *lowerer, Value pointer, const Expr *count, int sign)
{
    Module *module = lowerer->module;
    const Expr *bytes = expr_binary(module, OP_MUL, expr_cast(module, TYPE_I64, count),
                                    expr_i64(module, sign * step_bytes(pointer)));

    return pointer_of(pointer_moved(lowerer, pointer.pointer, hold(lowerer, bytes)), pointer.type);
}

static Value apply(Lowerer *lowerer, CXCursor expression, Op op, Value a, Value b)
{
    Module *module = lowerer->module;

    if (a.form == FORM_NUMBER && b.form == FORM_NUMBER) {
        return number_of(
            hold(lowerer, expr_simplified(module, expr_binary(module, op, a.number, b.number))),
            type_of(expression));
    }
    if (a.form == FORM_POINTER && b.form == FORM_POINTER) {
        const Expr *result = expr_binary(module, op, pointer_address(lowerer, a.pointer),
                                         pointer_address(lowerer, b.pointer));

        return number_of(op == OP_SUB
                             ? expr_binary(module, OP_DIV, result, expr_i64(module, step_bytes(a)))
                             : result,
                         type_of(expression));
    }
    if (a.form == FORM_POINTER && b.form == FORM_NUMBER) {
        return advance(lowerer, a, b.number, op == OP_SUB ? -1 : 1);
    }
    return a.form == FORM_NUMBER && b.form == FORM_POINTER ? advance(lowerer, b, a.number, 1)
                                                           : refuse(lowerer, expression);
}

static Value lower_increment(Lowerer *lowerer, CXCursor expression, Op op, bool is_after)
{
    Value place = lower_expr(lowerer, last_operand(expression));
    Value before = value_read(lowerer, place);

    value_store(lowerer, place,
                apply(lowerer, expression, op, before,
                      number_of(expr_integer(lowerer->module, TYPE_I32, 1), place.type)));
    return is_after ? before : place;
}

Value lower_unary(Lowerer *lowerer, CXCursor expression)
{
    enum CXUnaryOperatorKind kind = cursor_unary(expression);
    CXCursor operand = last_operand(expression);
    CXType type = type_of(expression);
    Value value;

    switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PreInc:
        return lower_increment(lowerer, expression, OP_ADD, kind == CXUnaryOperator_PostInc);
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreDec:
        return lower_increment(lowerer, expression, OP_SUB, kind == CXUnaryOperator_PostDec);
    case CXUnaryOperator_AddrOf:
        return pointer_of(value_in_memory(lowerer, lower_expr(lowerer, operand)).pointer, type);
    case CXUnaryOperator_Deref:
        value = lower_read(lowerer, operand);
        return value.form == FORM_POINTER ? place_of(value.pointer, type)
                                          : refuse(lowerer, expression);
    case CXUnaryOperator_Plus:
        return lower_read(lowerer, operand);
    case CXUnaryOperator_Extension:
        return lower_expr(lowerer, operand);
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
    case CXUnaryOperator_LNot:
        return number_of(
            expr_simplified(lowerer->module, expr_op(lowerer->module,
                                                     kind == CXUnaryOperator_Minus ? OP_NEG
                                                     : kind == CXUnaryOperator_Not ? OP_COMPLEMENT
                                                                                   : OP_NOT,
                                                     lower_number(lowerer, operand), NULL, NULL)),
            type);
    default:
        return refuse(lowerer, expression);
    }
}

static Value lower_logic(Lowerer *lowerer, CXCursor expression, bool is_and)
{
    Module *module = lowerer->module;
    const Expr *first =
        expr_cast(module, TYPE_BOOL, lower_number(lowerer, cursor_child(expression, 0)));
    const Expr *result = expr_var(module, var_new(module, "t", TYPE_BOOL));
    Vertex *sides[2];

    if (first->kind == EXPR_CONSTANT) {
        return (first->integer != 0) == is_and ? lower_read(lowerer, cursor_child(expression, 1))
                                               : number_of(first, type_of(expression));
    }
    block_assign(module, lowerer->at->code, result, expr_integer(module, TYPE_BOOL, !is_and));
    flow_branch(lowerer, first, &sides[0], &sides[1]);
    lowerer->at = sides[!is_and];
    const Expr *second =
        expr_cast(module, TYPE_BOOL, lower_number(lowerer, cursor_child(expression, 1)));

    block_assign(module, lowerer->at->code, result, second);
    flow_jump(lowerer, sides[is_and], sides[is_and]);
    return number_of(result, type_of(expression));
}

/* The right side of an assignment comes first. */
static Value lower_assignment(Lowerer *lowerer, CXCursor expression)
{
    Value value = lower_read(lowerer, cursor_child(expression, 1));
    Value place = lower_expr(lowerer, cursor_child(expression, 0));
    Op op = OP_ADD;

    if (expression.kind == CXCursor_CompoundAssignOperator && cursor_op(expression, &op)) {
        value = apply(lowerer, expression, op, value_read(lowerer, place), value);
    }
    value_store(lowerer, place, value);
    return place;
}

Value lower_binary(Lowerer *lowerer, CXCursor expression)
{
    enum CXBinaryOperatorKind kind = cursor_binary(expression);
    Op op = OP_ADD;

    if (kind == CXBinaryOperator_Assign || expression.kind == CXCursor_CompoundAssignOperator) {
        return lower_assignment(lowerer, expression);
    }
    if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr) {
        return lower_logic(lowerer, expression, kind == CXBinaryOperator_LAnd);
    }
    if (kind == CXBinaryOperator_Comma) {
        lower_expr(lowerer, cursor_child(expression, 0));
        return lower_expr(lowerer, cursor_child(expression, 1));
    }
    if (!cursor_op(expression, &op)) {
        return refuse(lowerer, expression);
    }
    Value first = lower_read(lowerer, cursor_child(expression, 0));

    return apply(lowerer, expression, op, first, lower_read(lowerer, cursor_child(expression, 1)));
}

Value lower_subscript(Lowerer *lowerer, CXCursor expression)
{
    CXType array = type_of(cursor_strip(cursor_child(expression, 0)));
    Value base = lower_read(lowerer, cursor_child(expression, 0));
    Value index = lower_read(lowerer, cursor_child(expression, 1));
    Value element = apply(lowerer, expression, OP_ADD, base, index);
    bool is_of_planes = array.kind == CXType_ConstantArray &&
                        clang_getArraySize(array) <= MAX_PLANES && index.form == FORM_NUMBER &&
                        index.number->kind != EXPR_CONSTANT && element.pointer->otherwise == NULL;

    return place_of(is_of_planes ? pointer_anywhere_in(lowerer, element.pointer, base.pointer,
                                                       clang_getArraySize(array), step_bytes(base))
                                 : element.pointer,
                    type_of(expression));
}

/* Ends one side of a `?:`, which has been lowered as far as `*end`. */
static Value finish_side(Lowerer *lowerer, Vertex *end, Value side, const Expr *result,
                         bool is_place, Vertex *join)
{
    lowerer->at = end;
    side = is_place ? side : value_read(lowerer, side);
    if (result != NULL && side.form == FORM_NUMBER) {
        block_assign(lowerer->module, end->code, result,
                     expr_cast(lowerer->module, result->type, side.number));
    }
    flow_jump(lowerer, join, join);
    return side;
}

Value lower_conditional(Lowerer *lowerer, CXCursor expression)
{
    Module *module = lowerer->module;
    CXType type = type_of(expression);
    const Expr *test = hold(
        lowerer, expr_cast(module, TYPE_BOOL, lower_number(lowerer, cursor_child(expression, 0))));
    Vertex *join = vertex_new(module, NULL);
    Vertex *ends[2];
    Value sides[2];
    bool is_place = true;

    if (test->kind == EXPR_CONSTANT) {
        return lower_expr(lowerer, cursor_child(expression, test->integer != 0 ? 1 : 2));
    }
    flow_branch(lowerer, test, &ends[0], &ends[1]);
    for (unsigned i = 0; i < 2; i++) {
        CXCursor side = cursor_child(expression, 1 + i);

        lowerer->at = ends[i];
        sides[i] = lower_expr(lowerer, side);
        ends[i] = lowerer->at;
        is_place &=
            sides[i].is_place && (side.kind != CXCursor_UnexposedExpr ||
                                  form_of(type) == FORM_CLASS || clang_isConstQualifiedType(type));
    }
    const Expr *result = !is_place && form_of(type) == FORM_NUMBER
                             ? expr_var(module, var_new(module, "t", number_type(type)))
                             : NULL;

    for (unsigned i = 0; i < 2; i++) {
        sides[i] = finish_side(lowerer, ends[i], sides[i], result, is_place, join);
    }
    if (result != NULL || sides[0].pointer == NULL || sides[1].pointer == NULL) {
        return result != NULL ? number_of(result, type) : (Value){ .type = type };
    }
    sides[0] = sides[0].form != FORM_NONE
                   ? sides[0]
                   : (Value){ sides[1].form, type, is_place, NULL, sides[0].pointer };
    sides[0].pointer = pointer_choice(lowerer, test, sides[0].pointer, sides[1].pointer);
    return sides[0];
}
