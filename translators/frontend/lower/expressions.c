/*
 * Lowers expressions. libclang tells neither an expression's value category nor the kind of an
 * implicit conversion, so a place stays a place until something needs what is in it.
 */
#include "translators/frontend/lower/lower.h"

#include "translators/clang/usage.h"
#include "translators/core/analysis/substitute.h"

static Value lower_constant(Lowerer *lowerer, CXCursor expression)
{
    CXType type = type_of(expression);
    Value value = { .type = type };

    if (form_of(type) == FORM_POINTER) {
        return pointer_of(pointer_null(lowerer), type);
    }
    return type.kind == CXType_Void || value_of_constant(lowerer->module, expression, type, &value)
               ? value
               : unsupported_cursor(lowerer, expression);
}

static Value lower_name(Lowerer *lowerer, CXCursor expression)
{
    CXCursor named = clang_getCursorReferenced(expression);

    switch (named.kind) {
    case CXCursor_VarDecl:
    case CXCursor_ParmDecl:
    case CXCursor_UnexposedDecl:
        return lower_variable(lowerer, expression, named);
    case CXCursor_FunctionDecl:
    case CXCursor_CXXMethod:
        return place_of(lowerer->representation->pointer_to(lowerer, named), type_of(named));
    default:
        return lower_constant(lowerer, expression);
    }
}

static bool is_anonymous_member(CXCursor expression)
{
    return expression.kind == CXCursor_MemberRefExpr &&
           clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type_of(expression)));
}

/* `this` is implied where there is no operand. */
Value lower_object_of(Lowerer *lowerer, CXCursor member, CXType owner)
{
    CXCursor operand = member;

    do {
        g_autoptr(GArray) operands = cursor_operands(operand);

        operand = operands->len > 0 &&
                          form_of(type_of(g_array_index(operands, CXCursor, 0))) != FORM_NUMBER
                      ? g_array_index(operands, CXCursor, 0)
                      : clang_getNullCursor();
    } while (is_anonymous_member(operand));
    Value object =
        clang_Cursor_isNull(operand) ? lower_this(lowerer) : lower_read(lowerer, operand);

    if (object.pointer == NULL) {
        return unsupported_cursor(lowerer, member);
    }
    return place_of(
        pointer_to_base(lowerer, object.pointer,
                        object.form == FORM_POINTER ? pointee_of(object.type) : object.type, owner),
        owner);
}

static Value lower_member(Lowerer *lowerer, CXCursor expression)
{
    CXCursor field = clang_getCursorReferenced(expression);
    CXCursor owner = clang_getCursorSemanticParent(field);
    g_autofree char *name = cursor_name(field);

    if (field.kind != CXCursor_FieldDecl) {
        return lower_name(lowerer, expression);
    }
    if (clang_Cursor_isBitField(field) && !lowerer->takes_all_types) {
        unsupported(lowerer, "a bit-field is not translated");
        return value_unknown(lowerer, type_of(expression));
    }
    while (clang_Cursor_isAnonymousRecordDecl(owner)) {
        owner = clang_getCursorSemanticParent(owner);
    }
    bool is_direct = clang_equalCursors(owner, clang_getCursorSemanticParent(field));
    const Pointer *place = lowerer->representation->member(
        lowerer, lower_object_of(lowerer, expression, type_of(owner)).pointer, field,
        (is_direct ? clang_Cursor_getOffsetOfField(field)
                   : clang_Type_getOffsetOf(type_of(owner), name)) /
            8);

    return place_of(is_reference(type_of(field))
                        ? lowerer->representation->load_pointer(lowerer, place, type_of(field))
                        : place,
                    type_of(expression));
}

static Value lower_into_temporary(Lowerer *lowerer, CXCursor expression)
{
    Value temporary = object_new(lowerer, "made", type_of(expression));

    initialise(lowerer, temporary,
               expression.kind == CXCursor_CompoundLiteralExpr ? cursor_last_child(expression)
                                                               : expression);
    return temporary;
}

/* `std::initializer_list` is a pointer and a count. */
static Value lower_list(Lowerer *lowerer, CXType type, Value array)
{
    Value list = object_new(lowerer, "list", type);
    g_autoptr(GArray) parts = object_parts(lowerer, list);

    if (parts->len != 2) {
        unsupported_type(lowerer, type, "is not translated");
        return list;
    }
    value_store(lowerer, g_array_index(parts, Part, 0).place, array);
    value_store(lowerer, g_array_index(parts, Part, 1).place,
                number_of(expr_i64(lowerer->module, clang_getArraySize(array.type)), type));
    return list;
}

/* libclang does not say what an unexposed expression is. With one child, it is a conversion. */
static Value lower_implicit(Lowerer *lowerer, CXCursor expression)
{
    g_autoptr(GArray) children = cursor_children(expression);
    CXCursor operand = cursor_last_operand(expression);
    CXType type = type_of(expression);

    if (clang_Cursor_isNull(operand) || children->len > 1) {
        return clang_Cursor_isNull(operand) ? lower_constant(lowerer, expression)
                                            : unsupported_cursor(lowerer, expression);
    }
    Value value = lower_expr(lowerer, operand);

    if (is_same_type(value.type, type) ||
        (value.form == FORM_POINTER && form_of(type) == FORM_ARRAY)) {
        return value;
    }
    if (value.form == FORM_ARRAY &&
        is_standard(clang_getTypeDeclaration(type), "initializer_list")) {
        return lower_list(lowerer, type, value);
    }
    return value.form == FORM_ARRAY && form_of(type) == FORM_ARRAY
               ? place_of(value.pointer, type)
               : value_convert(lowerer, value, type);
}

static bool has_base(CXType type)
{
    g_autoptr(GArray) members = type.kind == CXType_Record ? class_members(type) : NULL;
    bool has = false;

    for (guint i = 0; members != NULL && i < members->len; i++) {
        has |= g_array_index(members, CXCursor, i).kind == CXCursor_CXXBaseSpecifier;
    }
    return has;
}

/* A cast to a reference is one whose operand is a place that no conversion has read. */
static Value lower_cast(Lowerer *lowerer, CXCursor expression)
{
    const Representation *representation = lowerer->representation;
    CXCursor operand = cursor_last_operand(expression);
    CXType type = type_of(expression);
    Value value = lower_expr(lowerer, operand);
    bool is_reinterpreted =
        expression.kind == CXCursor_CXXReinterpretCastExpr ||
        (expression.kind == CXCursor_CStyleCastExpr && value.form == FORM_POINTER &&
         !has_base(pointee_of(value.type)) && !has_base(pointee_of(type)));
    bool is_to_reference = lowerer->source->is_cpp && value.is_place && !is_complex(value.type) &&
                           !is_complex(type) && type.kind != CXType_Void &&
                           (value.form == FORM_CLASS || operand.kind != CXCursor_UnexposedExpr ||
                            clang_isConstQualifiedType(type)) &&
                           operand.kind != CXCursor_InitListExpr;

    if (is_to_reference && (value.form != FORM_CLASS || is_reinterpreted)) {
        return place_of(value.pointer, type);
    }
    if (is_reinterpreted && form_of(type) == FORM_POINTER && value.form != FORM_NUMBER) {
        value = value_read(lowerer, value);
        return pointer_of(representation->cast != NULL
                              ? representation->cast(lowerer, value, pointee_of(type))
                              : value.pointer,
                          type);
    }
    value = value_convert(lowerer, value, type);
    return is_half(type) ? value_rounded_to_half(lowerer, value) : value;
}

/* Lowers GNU's `({ ...; value; })`. What it declares lives on to the end of the block. */
static Value lower_statements(Lowerer *lowerer, CXCursor expression)
{
    g_autoptr(GArray) statements = cursor_children(cursor_last_child(expression));
    CXCursor last = cursor_last_child(cursor_last_child(expression));

    if (!clang_isExpression(last.kind) || cursor_holds(expression, CXCursor_BreakStmt) ||
        cursor_holds(expression, CXCursor_ContinueStmt)) {
        return unsupported_cursor(lowerer, expression);
    }
    for (guint i = 0; i + 1 < statements->len; i++) {
        lower_statement(lowerer, g_array_index(statements, CXCursor, i));
    }
    return lower_read(lowerer, last);
}

static Value lower_by_kind(Lowerer *lowerer, CXCursor expression)
{
    switch (expression.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
    case CXCursor_UnaryExpr: /* sizeof */
    case CXCursor_SizeOfPackExpr:
        return lower_constant(lowerer, expression);
    case CXCursor_ImaginaryLiteral:
        return complex_of(lowerer, type_of(expression), NULL,
                          lower_number(lowerer, cursor_child(expression, 0)));
    case CXCursor_StringLiteral:
        return place_of(lowerer->representation->pointer_to(lowerer, expression),
                        type_of(expression));
    case CXCursor_DeclRefExpr:
        return lower_name(lowerer, expression);
    case CXCursor_MemberRefExpr:
        return lower_member(lowerer, expression);
    case CXCursor_CXXThisExpr:
        return pointer_of(lower_this(lowerer).pointer, type_of(expression));
    case CXCursor_ParenExpr:
        return lower_expr(lowerer, cursor_last_operand(expression));
    case CXCursor_UnexposedExpr:
        return lower_implicit(lowerer, expression);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return lower_cast(lowerer, expression);
    case CXCursor_UnaryOperator:
        return lower_unary(lowerer, expression);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return lower_binary(lowerer, expression);
    case CXCursor_ConditionalOperator:
        return lower_conditional(lowerer, expression);
    case CXCursor_ArraySubscriptExpr:
        return lower_subscript(lowerer, expression);
    case CXCursor_CallExpr:
        return lower_call(lowerer, expression, NULL);
    case CXCursor_InitListExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_LambdaExpr:
        return lower_into_temporary(lowerer, expression);
    case CXCursor_StmtExpr:
        return lower_statements(lowerer, expression);
    default:
        return unsupported_cursor(lowerer, expression);
    }
}

Value lower_expr(Lowerer *lowerer, CXCursor expression)
{
    CXCursor outer = lowerer_locate(lowerer, expression);
    CXType type = type_of(expression);
    bool counts = expression.kind != CXCursor_UnexposedExpr || lowerer->activation->caller != NULL;

    lowerer->depth += counts;
    if (!lowerer->takes_all_types && (is_complex(type) || is_half(type))) {
        unsupported_type(lowerer, type, "is not translated");
    }
    Value value = lowerer_may_go_on(lowerer) && (lowerer->takes_all_types || !is_complex(type))
                      ? lower_by_kind(lowerer, expression)
                      : value_unknown(lowerer, type);

    lowerer->depth -= counts;
    if (value.form == FORM_NUMBER && !value.is_place && form_of(type) == FORM_NUMBER) {
        value = number_of(expr_cast(lowerer->module, number_type(type), value.number), type);
    }
    lowerer_locate(lowerer, outer);
    return value;
}

Value lower_read(Lowerer *lowerer, CXCursor expression)
{
    CXCursor outer = lowerer_locate(lowerer, expression);
    Value value = value_read(lowerer, lower_expr(lowerer, expression));

    lowerer_locate(lowerer, outer);
    return value;
}

const Expr *lower_number(Lowerer *lowerer, CXCursor expression)
{
    Value value = lower_read(lowerer, expression);

    return value.form == FORM_NUMBER ? value.number : value_as_number(lowerer, value, TYPE_I32);
}

const Expr *lower_test(Lowerer *lowerer, CXCursor expression)
{
    return value_as_number(lowerer, lower_read(lowerer, expression), TYPE_BOOL);
}

const Expr *lower_if_pure(Lowerer *lowerer, CXCursor expression)
{
    Block *outer = lowerer_enter(lowerer, module_list(lowerer->module));
    const Expr *number = lower_number(lowerer, expression);

    return block_as_expression(lowerer, lowerer_enter(lowerer, outer), number);
}

const Expr *block_as_expression(Lowerer *lowerer, const Block *block, const Expr *number)
{
    return block->len == 0                      ? number
           : lowerer->module->has_implicit_vars ? block_evaluate(lowerer->module, block, number)
                                                : NULL;
}

/* Host code does something with a value that the IR has no use for, such as test or print it. */
static void discard(Lowerer *lowerer, Value value)
{
    if (lowerer->keeps_reads && value.type.kind != CXType_Void) {
        value = value_hold(lowerer, "used", value_read(lowerer, value));
        if (value.form != FORM_NUMBER && value.form != FORM_POINTER) {
            unsupported_type(lowerer, value.type, "is not translated");
        }
    }
}

static void lower_choice_of_effects(Lowerer *lowerer, CXCursor expression)
{
    const Expr *test = lower_test(lowerer, cursor_child(expression, 0));
    const Stmt *branch = block_if(lowerer->module, lowerer->block, test);

    lower_into(lowerer, branch->body, cursor_child(expression, 1));
    lower_into(lowerer, branch->otherwise, cursor_child(expression, 2));
}

void lower_effects(Lowerer *lowerer, CXCursor expression)
{
    expression = cursor_strip(expression);
    CXCursor outer = lowerer_locate(lowerer, expression);
    bool is_void = type_of(expression).kind == CXType_Void;

    if (cursor_binary(expression) == CXBinaryOperator_Comma) {
        lower_effects(lowerer, cursor_child(expression, 0));
        lower_effects(lowerer, cursor_child(expression, 1));
    } else if ((is_void && expression.kind == CXCursor_CStyleCastExpr) ||
               cursor_unary(expression) == CXUnaryOperator_Extension) {
        lower_effects(lowerer, cursor_last_child(expression));
    } else if (expression.kind == CXCursor_ConditionalOperator) {
        lower_choice_of_effects(lowerer, expression);
    } else if (expression.kind == CXCursor_StmtExpr) { /* as in assert() */
        lower_statement(lowerer, cursor_child(expression, 0));
    } else if (cursor_is_assignment(expression) || cursor_is_step(expression)) {
        lower_update(lowerer, expression, false);
    } else {
        discard(lowerer, lower_expr(lowerer, expression));
    }
    lowerer_locate(lowerer, outer);
}
