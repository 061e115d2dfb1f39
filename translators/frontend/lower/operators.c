/* Lowers the built-in operators. */
#include "translators/frontend/lower/lower.h"

#include "translators/clang/usage.h"
#include "translators/core/ir/fold.h"

/* A test of constants has to come out as one, since the side that it rules out may be anything. */
static Value folded(Lowerer *lowerer, const Expr *number, CXType type)
{
    bool is_constant = number->kind == EXPR_OP;

    for (int i = 0; i < number->n_operands; i++) {
        is_constant &=
            number->operands[i]->kind == EXPR_CONSTANT && !type_is_real(number->operands[i]->type);
    }
    return number_of(is_constant ? expr_fold_node(lowerer->module, number) : number, type);
}

static Value apply(Lowerer *lowerer, CXType type, Op op, Value a, Value b)
{
    const Representation *representation = lowerer->representation;

    if (a.form == FORM_NUMBER && b.form == FORM_NUMBER) {
        return folded(lowerer, expr_binary(lowerer->module, op, a.number, b.number), type);
    }
    if (is_complex(a.type) || is_complex(b.type)) {
        return complex_apply(lowerer, type, op, a, b);
    }
    if (a.form == FORM_POINTER && b.form == FORM_POINTER) {
        return number_of(representation->compare(lowerer, op, a, b), type);
    }
    Value pointer = a.form == FORM_POINTER ? a : b;
    Value count = a.form == FORM_POINTER ? b : a;

    if (pointer.form == FORM_POINTER && count.form == FORM_NUMBER &&
        (op == OP_ADD || op == OP_SUB)) {
        return pointer_of(representation->advance(lowerer, pointer, op, count.number),
                          pointer.type);
    }
    unsupported_type(lowerer, a.form == FORM_NUMBER ? b.type : a.type, "is not translated");
    return value_unknown(lowerer, type);
}

/* The right side of an assignment comes first. */
Value lower_update(Lowerer *lowerer, CXCursor expression, bool is_used)
{
    enum CXUnaryOperatorKind step = cursor_unary(expression);
    bool gives_old = step == CXUnaryOperator_PostInc || step == CXUnaryOperator_PostDec;
    Op op = step == CXUnaryOperator_PostDec || step == CXUnaryOperator_PreDec ? OP_SUB : OP_ADD;
    Value value = cursor_is_step(expression)
                      ? number_of(expr_integer(lowerer->module, TYPE_I32, 1), type_of(expression))
                      : lower_read(lowerer, cursor_child(expression, 1));
    Value place = lower_expr(lowerer, cursor_child(expression, 0));
    Value old = place;

    if (cursor_is_step(expression) || cursor_op(expression, &op)) {
        old = value_read(lowerer, place);
        old = is_used && gives_old ? value_hold(lowerer, "before", old) : old;
        value = apply(lowerer, place.type, op, old, value);
    }
    /* The store may change the place's own subscript, so its number is not read back. */
    if (is_used && !gives_old && place.form == FORM_NUMBER && !is_half(place.type) &&
        !clang_Cursor_isBitField(
            clang_getCursorReferenced(cursor_strip(cursor_child(expression, 0))))) {
        value = value_hold(lowerer, "stored", value_convert(lowerer, value, place.type));
        place.number = value.number;
    }
    value_store(lowerer, place, value);
    return gives_old ? old : place;
}

Value lower_unary(Lowerer *lowerer, CXCursor expression)
{
    enum CXUnaryOperatorKind kind = cursor_unary(expression);
    CXCursor operand = cursor_last_operand(expression);
    CXType type = type_of(expression);
    Value value;

    if (is_complex(type_of(operand)) &&
        (kind == CXUnaryOperator_Real || kind == CXUnaryOperator_Imag ||
         kind == CXUnaryOperator_Minus || kind == CXUnaryOperator_Not)) {
        return complex_unary(lowerer, expression);
    }
    if (cursor_is_step(expression) && is_complex(type)) {
        return unsupported_cursor(lowerer, expression);
    }
    switch (kind) {
    case CXUnaryOperator_AddrOf:
        return pointer_of(value_in_memory(lowerer, lower_expr(lowerer, operand)).pointer, type);
    case CXUnaryOperator_Deref:
        value = lower_read(lowerer, operand);
        return value.form == FORM_POINTER ? place_of(value.pointer, type)
                                          : unsupported_cursor(lowerer, expression);
    case CXUnaryOperator_Plus:
        return lower_read(lowerer, operand);
    case CXUnaryOperator_Extension:
        return lower_expr(lowerer, operand);
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
        return folded(lowerer,
                      expr_op(lowerer->module,
                              kind == CXUnaryOperator_Minus ? OP_NEG : OP_COMPLEMENT,
                              lower_number(lowerer, operand), NULL, NULL),
                      type);
    case CXUnaryOperator_LNot:
        return folded(lowerer,
                      expr_op(lowerer->module, OP_NOT, lower_test(lowerer, operand), NULL, NULL),
                      type);
    default:
        return cursor_is_step(expression) ? lower_update(lowerer, expression, true)
                                          : unsupported_cursor(lowerer, expression);
    }
}

/* What is evaluated only if a test holds, and only if it does not. */
typedef struct {
    Block *blocks[2];
    Value values[2];
} Sides;

static bool has_statements(const Sides *sides)
{
    return sides->blocks[0]->len + sides->blocks[1]->len > 0;
}

static void add_branch(Lowerer *lowerer, const Expr *test, const Sides *sides)
{
    Stmt *branch = block_if(lowerer->module, lowerer->block, test);

    branch->body = sides->blocks[0];
    branch->otherwise = sides->blocks[1];
}

/* Returns a variable that each side sets, after doing what it already holds. */
static const Expr *choose_by_branch(Lowerer *lowerer, const Expr *test, const Sides *sides)
{
    Module *module = lowerer->module;
    Var *result = var_new(module, "chosen", sides->values[0].number->type);

    block_declare(module, lowerer->block, result, NULL);
    for (unsigned i = 0; i < 2; i++) {
        block_assign(module, sides->blocks[i], expr_var(module, result), sides->values[i].number);
    }
    add_branch(lowerer, test, sides);
    return expr_var(module, result);
}

static const Expr *lower_logic(Lowerer *lowerer, CXCursor expression, Op op)
{
    Module *module = lowerer->module;
    const Expr *first = lower_test(lowerer, cursor_child(expression, 0));
    unsigned evaluated = op == OP_AND ? 0 : 1; /* the side on which the second operand counts */
    Sides sides = { .blocks = { module_list(module), module_list(module) } };

    if (first->kind == EXPR_CONSTANT) {
        return (first->integer != 0) == (op == OP_AND)
                   ? lower_test(lowerer, cursor_child(expression, 1))
                   : first;
    }
    Block *outer = lowerer_enter(lowerer, sides.blocks[evaluated]);

    sides.values[evaluated].number = lower_test(lowerer, cursor_child(expression, 1));
    sides.values[1 - evaluated].number = expr_integer(module, TYPE_BOOL, op == OP_OR);
    lowerer_enter(lowerer, outer);
    return has_statements(&sides) ? choose_by_branch(lowerer, first, &sides)
                                  : expr_binary(module, op, first, sides.values[evaluated].number);
}

Value lower_binary(Lowerer *lowerer, CXCursor expression)
{
    Op op = OP_ADD;

    if (cursor_is_assignment(expression)) {
        return lower_update(lowerer, expression, true);
    }
    if (cursor_binary(expression) == CXBinaryOperator_Comma) {
        lower_effects(lowerer, cursor_child(expression, 0));
        return lower_expr(lowerer, cursor_child(expression, 1));
    }
    if (!cursor_op(expression, &op)) {
        return unsupported_cursor(lowerer, expression);
    }
    if (op == OP_AND || op == OP_OR) {
        return number_of(lower_logic(lowerer, expression, op), type_of(expression));
    }
    Value first = lower_read(lowerer, cursor_child(expression, 0));

    return apply(lowerer, type_of(expression), op, first,
                 lower_read(lowerer, cursor_child(expression, 1)));
}

Value lower_subscript(Lowerer *lowerer, CXCursor expression)
{
    Value first = lower_read(lowerer, cursor_child(expression, 0));

    if (first.form == FORM_POINTER) { /* so that arrays are met in the order of the text */
        first.pointer =
            value_element(lowerer, first, expr_integer(lowerer->module, TYPE_I32, 0)).pointer;
    }
    Value element = apply(lowerer, type_of(expression), OP_ADD, first,
                          lower_read(lowerer, cursor_child(expression, 1)));

    return element.pointer != NULL ? place_of(element.pointer, type_of(expression))
                                   : unsupported_cursor(lowerer, expression);
}

/* Returns whether the `?:` is itself a place, as it can be only in C++. */
static bool lower_sides(Lowerer *lowerer, CXCursor expression, Sides *sides)
{
    CXType type = type_of(expression);
    Block *outer = lowerer->block;
    bool is_place = lowerer->source->is_cpp;

    for (unsigned i = 0; i < 2; i++) {
        CXCursor side = cursor_child(expression, 1 + i);

        lowerer_enter(lowerer, sides->blocks[i]);
        sides->values[i] = lower_expr(lowerer, side);
        is_place &= sides->values[i].is_place &&
                    (side.kind != CXCursor_UnexposedExpr || form_of(type) == FORM_CLASS ||
                     clang_isConstQualifiedType(type));
    }
    for (unsigned i = 0; !is_place && i < 2; i++) {
        Value *value = &sides->values[i];

        lowerer_enter(lowerer, sides->blocks[i]);
        /* One side may be a `throw`, which has no value. */
        *value = value->type.kind == CXType_Void ? value_unknown(lowerer, type) : *value;
        *value = type.kind != CXType_Void && form_of(type) != FORM_CLASS
                     ? value_convert(lowerer, *value, type)
                     : *value;
    }
    lowerer_enter(lowerer, outer);
    return is_place;
}

/* C chooses a copy of a struct. */
static Value choose_copy(Lowerer *lowerer, const Expr *test, const Sides *sides, CXType type)
{
    Value copy = object_new(lowerer, "chosen", type);

    for (unsigned i = 0; i < 2; i++) {
        Block *outer = lowerer_enter(lowerer, sides->blocks[i]);

        value_store(lowerer, copy, sides->values[i]);
        lowerer_enter(lowerer, outer);
    }
    add_branch(lowerer, test, sides);
    return copy;
}

Value lower_conditional(Lowerer *lowerer, CXCursor expression)
{
    Module *module = lowerer->module;
    CXType type = type_of(expression);
    const Expr *test = lower_test(lowerer, cursor_child(expression, 0));
    Sides sides = { .blocks = { module_list(module), module_list(module) } };

    if (test->kind == EXPR_CONSTANT) {
        return lower_expr(lowerer, cursor_child(expression, test->integer != 0 ? 1 : 2));
    }
    bool is_place = lower_sides(lowerer, expression, &sides);

    if (!is_place && form_of(type) == FORM_NUMBER) {
        return number_of(
            has_statements(&sides)
                ? choose_by_branch(lowerer, test, &sides)
                : expr_op(module, OP_SELECT, test, sides.values[0].number, sides.values[1].number),
            type);
    }
    if (!is_place && form_of(type) == FORM_CLASS) {
        return choose_copy(lowerer, test, &sides, type);
    }
    if (has_statements(&sides)) {
        add_branch(lowerer, test, &sides);
    }
    if (type.kind == CXType_Void) {
        return (Value){ .type = type };
    }
    /* Either pointer may be made of variables that only its side declares. */
    if (has_statements(&sides) && !module->has_implicit_vars) {
        unsupported(lowerer, "a choice between pointers, with side effects, is not translated");
    }
    return (Value){ is_place ? form_of(type) : sides.values[0].form, type, is_place, NULL,
                    lowerer->representation->choose(lowerer, test, sides.values[0].pointer,
                                                    sides.values[1].pointer) };
}
