/*
 * Lowers expressions. libclang tells neither an expression's value category nor the kind of an
 * implicit conversion, so a place stays a place until something needs what is in it.
 */
#include "translators/image/lower/lower.h"

static Value refuse(Lowerer *lowerer, CXCursor expression, const char *what)
{
    unsupported(lowerer, "%s", what);
    return value_unknown(lowerer, type_of(expression));
}

static Value lower_constant(Lowerer *lowerer, CXCursor expression)
{
    CXType type = type_of(expression);
    Number constant;

    if (form_of(type) == FORM_POINTER) {
        return pointer_of(pointer_to(lowerer, NULL), type);
    }
    if (type.kind == CXType_Void) {
        return (Value){ .type = type };
    }
    if (form_of(type) != FORM_NUMBER || !cursor_evaluate(expression, &constant)) {
        return refuse(lowerer, expression, "it has an expression that is not translated");
    }
    return number_of(constant.is_real
                         ? expr_real(lowerer->module, number_type(type), constant.real)
                         : expr_integer(lowerer->module, number_type(type), constant.integer),
                     type);
}

static Value lower_function(Lowerer *lowerer, CXCursor function)
{
    for (guint i = 0; i < lowerer->lowered->storages->len; i++) {
        Storage *known = lowerer->lowered->storages->pdata[i];

        if (clang_equalCursors(known->function, function)) {
            return place_of(pointer_to(lowerer, known), type_of(function));
        }
    }
    Storage *storage = storage_new(lowerer, "function", type_of(function), false);

    storage->function = function;
    return place_of(pointer_to(lowerer, storage), type_of(function));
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
        return lower_function(lowerer, named);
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
        g_autoptr(GArray) operands = operands_of(operand);

        operand = operands->len > 0 &&
                          form_of(type_of(g_array_index(operands, CXCursor, 0))) != FORM_NUMBER
                      ? g_array_index(operands, CXCursor, 0)
                      : clang_getNullCursor();
    } while (is_anonymous_member(operand));
    Value object = clang_Cursor_isNull(operand) ? lower_this(lowerer)
                                                : value_read(lowerer, lower_expr(lowerer, operand));

    if (object.pointer == NULL) {
        return refuse(lowerer, member, "it has an expression that is not translated");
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
    if (clang_Cursor_isBitField(field)) {
        return refuse(lowerer, expression, "it uses a bit-field");
    }
    while (clang_Cursor_isAnonymousRecordDecl(owner)) {
        owner = clang_getCursorSemanticParent(owner);
    }
    bool is_direct = clang_equalCursors(owner, clang_getCursorSemanticParent(field));
    const Pointer *place =
        pointer_at(lowerer, lower_object_of(lowerer, expression, type_of(owner)).pointer,
                   (is_direct ? clang_Cursor_getOffsetOfField(field)
                              : clang_Type_getOffsetOf(type_of(owner), name)) /
                       8);

    pointer_name_field(place, name);
    return is_reference(type_of(field))
               ? place_of(load_pointer(lowerer, place), type_of(expression))
               : place_of(place, type_of(expression));
}

static Value lower_into_temporary(Lowerer *lowerer, CXCursor expression)
{
    Value temporary = object_new(lowerer, "t", type_of(expression));

    initialise(lowerer, temporary, expression);
    return temporary;
}

/* `std::initializer_list` is a pointer and a count. */
static Value lower_list(Lowerer *lowerer, CXType type, Value array)
{
    Value list = object_new(lowerer, "list", type);

    store_pointer(lowerer, list.pointer, array.pointer);
    store_number(lowerer, pointer_at(lowerer, list.pointer, sizeof(void *)),
                 expr_integer(lowerer->module, TYPE_U64, clang_getArraySize(array.type)));
    return list;
}

static Value lower_implicit(Lowerer *lowerer, CXCursor expression)
{
    g_autoptr(GArray) operands = operands_of(expression);
    CXType type = type_of(expression);

    if (operands->len != 1) {
        return operands->len == 0
                   ? lower_constant(lowerer, expression)
                   : refuse(lowerer, expression, "it has an expression that is not translated");
    }
    Value value = lower_expr(lowerer, g_array_index(operands, CXCursor, 0));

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
    CXCursor operand = last_operand(expression);
    CXType type = type_of(expression);
    Value value = lower_expr(lowerer, operand);
    bool is_reinterpreted =
        expression.kind == CXCursor_CXXReinterpretCastExpr ||
        (expression.kind == CXCursor_CStyleCastExpr && value.form == FORM_POINTER &&
         !has_base(pointee_of(value.type)) && !has_base(pointee_of(type)));
    bool is_to_reference = value.is_place && type.kind != CXType_Void &&
                           (value.form == FORM_CLASS || operand.kind != CXCursor_UnexposedExpr ||
                            clang_isConstQualifiedType(type)) &&
                           operand.kind != CXCursor_InitListExpr;

    if (is_to_reference && (value.form != FORM_CLASS || is_reinterpreted)) {
        return place_of(value.pointer, type);
    }
    if (is_reinterpreted && form_of(type) == FORM_POINTER && value.form != FORM_NUMBER) {
        return pointer_of(value_read(lowerer, value).pointer, type);
    }
    return value_convert(lowerer, value, type);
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
    case CXCursor_UnaryExpr:
    case CXCursor_SizeOfPackExpr:
        return lower_constant(lowerer, expression);
    case CXCursor_StringLiteral: /* it may be passed on, but not read */
        return value_unknown(lowerer, type_of(expression));
    case CXCursor_DeclRefExpr:
        return lower_name(lowerer, expression);
    case CXCursor_MemberRefExpr:
        return lower_member(lowerer, expression);
    case CXCursor_CXXThisExpr:
        return pointer_of(lower_this(lowerer).pointer, type_of(expression));
    case CXCursor_ParenExpr:
        return lower_expr(lowerer, last_operand(expression));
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
    case CXCursor_LambdaExpr:
        return lower_into_temporary(lowerer, expression);
    case CXCursor_CXXThrowExpr:
        return refuse(lowerer, expression, "it throws an exception");
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
        return refuse(lowerer, expression, "it allocates or frees memory");
    default:
        return refuse(lowerer, expression, "it has an expression that is not translated");
    }
}

Value lower_expr(Lowerer *lowerer, CXCursor expression)
{
    if (!enter_cursor(lowerer, expression)) {
        return value_unknown(lowerer, type_of(expression));
    }
    lowerer->depth++;
    Value value = lower_by_kind(lowerer, expression);

    lowerer->depth--;
    return value;
}

const Expr *lower_number(Lowerer *lowerer, CXCursor expression)
{
    Value value = value_read(lowerer, lower_expr(lowerer, expression));

    if (value.form != FORM_NUMBER) {
        unsupported(lowerer, "it computes with a type that is not translated");
        return expr_integer(lowerer->module, TYPE_I32, 0);
    }
    return value.number;
}
