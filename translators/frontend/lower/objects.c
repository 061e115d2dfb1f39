/* Initialises objects: from values, and by constructors. */
#include "translators/frontend/lower/lower.h"

/* No longer array is constructed. */
#define MAX_ELEMENTS 256

GArray *object_parts(Lowerer *lowerer, Value object)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_autoptr(GArray) bases =
        object.form == FORM_CLASS ? classes_bases(lowerer->source->classes, object.type) : NULL;
    g_autoptr(GArray) fields = class_fields(object.type);
    long long count = object.form == FORM_ARRAY ? clang_getArraySize(object.type) : 0;

    if (count > MAX_ELEMENTS || (object.form == FORM_CLASS && bases == NULL)) {
        unsupported_type(lowerer, object.type, "is too large, or has bases that are not known");
        return parts;
    }
    for (int i = 0; is_complex(object.type) && i < 2; i++) {
        Part part = { complex_part(lowerer, object, i), clang_getNullCursor() };

        g_array_append_val(parts, part);
    }
    for (long long i = 0; i < count; i++) {
        Part part = { value_element(lowerer, value_read(lowerer, object),
                                    expr_i64(lowerer->module, i)),
                      clang_getNullCursor() };

        g_array_append_val(parts, part);
    }
    for (guint i = 0; bases != NULL && i < bases->len; i++) {
        Part part = { value_convert(lowerer, object, g_array_index(bases, CXType, i)),
                      clang_getNullCursor() };

        g_array_append_val(parts, part);
    }
    for (guint i = 0; i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);
        Part part = { place_of(value_field(lowerer, object, field), type_of(field)), field };

        g_array_append_val(parts, part);
    }
    return parts;
}

/* The extents of an array, and the arguments of a template, are expressions of its field too. */
static CXCursor initialiser_of_field(CXCursor field)
{
    CXCursor last = cursor_last_operand(field);
    Form form = form_of(type_of(field));
    unsigned name_at = 0;

    clang_getExpansionLocation(clang_getCursorLocation(field), NULL, NULL, NULL, &name_at);
    bool is_of_type =
        (form == FORM_ARRAY || form == FORM_CLASS) && form_of(type_of(last)) == FORM_NUMBER;

    return clang_Cursor_isBitField(field) || is_of_type || cursor_span(last).start < name_at
               ? clang_getNullCursor()
               : last;
}

/* A field's own initialiser sees the object as `this`. */
void initialise_unlisted(Lowerer *lowerer, Value object, const Part *part)
{
    CXCursor initialiser = initialiser_of_field(part->field);

    if (clang_Cursor_isNull(initialiser)) {
        initialise_by_default(lowerer, part->place);
        return;
    }
    Activation activation = { .caller = lowerer->activation,
                              .definition = part->field,
                              .bindings = lowerer->activation->bindings,
                              .self = object.pointer,
                              .self_type = object.type };

    lowerer->activation = &activation;
    initialise(lowerer, part->place, initialiser);
    lowerer->activation = activation.caller;
}

static void initialise_parts(Lowerer *lowerer, Value object)
{
    g_autoptr(GArray) parts = object_parts(lowerer, object);

    for (guint i = 0; i < parts->len; i++) {
        initialise_unlisted(lowerer, object, &g_array_index(parts, Part, i));
    }
}

/* No cursor calls a member's default constructor, so a probe has to. */
void initialise_by_default(Lowerer *lowerer, Value object)
{
    if (clang_isPODType(object.type) || (object.form != FORM_CLASS && object.form != FORM_ARRAY)) {
        return;
    }
    if (object.form == FORM_ARRAY || !class_defines(object.type, SPECIAL_CONSTRUCTOR)) {
        initialise_parts(lowerer, object);
        return;
    }
    CXCursor probe = classes_probe(lowerer->source->classes, clang_getUnqualifiedType(object.type),
                                   "Type made;");

    if (clang_Cursor_isNull(probe)) {
        unsupported_type(lowerer, object.type, "is made by a constructor that cannot be found");
        return;
    }
    construct(lowerer, object,
              cursor_strip(cursor_last_operand(
                  cursor_last_child(cursor_last_child(cursor_last_child(probe))))));
}

static bool is_wrapper(CXCursor expression, CXType type)
{
    g_autoptr(GArray) operands = cursor_operands(expression);

    return (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr ||
            expression.kind == CXCursor_CompoundLiteralExpr ||
            expression.kind == CXCursor_CXXFunctionalCastExpr ||
            expression.kind == CXCursor_CXXStaticCastExpr) &&
           (operands->len == 1 ||
            expression.kind == CXCursor_CXXStaticCastExpr) && /* its type may have some */
           is_same_type(type_of(cursor_last_operand(expression)), type);
}

static bool returns_reference(CXCursor call)
{
    return is_reference(
        clang_getCanonicalType(clang_getCursorResultType(clang_getCursorReferenced(call))));
}

void initialise(Lowerer *lowerer, Value object, CXCursor initialiser)
{
    bool is_class = object.form == FORM_CLASS;

    while ((is_class || object.form == FORM_ARRAY) && is_wrapper(initialiser, object.type)) {
        initialiser = cursor_last_operand(initialiser);
    }
    if (is_reference(object.type)) {
        lowerer->representation->store_pointer(
            lowerer, object.pointer,
            value_in_memory(lowerer, lower_expr(lowerer, initialiser)).pointer);
    } else if (initialiser.kind == CXCursor_InitListExpr) {
        initialise_from_list(lowerer, object, initialiser);
    } else if (initialiser.kind == CXCursor_LambdaExpr && is_closure(object.type)) {
        lower_lambda(lowerer, object, initialiser);
    } else if (initialiser.kind == CXCursor_CallExpr && (is_class || object.form == FORM_ARRAY) &&
               (!is_complex(object.type) || is_same_type(type_of(initialiser), object.type)) &&
               !returns_reference(initialiser)) {
        lower_call(lowerer, initialiser, &object);
    } else if (initialiser.kind == CXCursor_UnexposedExpr &&
               clang_Cursor_isNull(cursor_last_operand(initialiser)) &&
               (is_class || object.form == FORM_ARRAY)) {
        object_clear(lowerer, object); /* `member()` */
    } else if (initialiser.kind != CXCursor_ConditionalOperator &&
               classes_may_define(lowerer->source->classes, object.type, SPECIAL_COPY)) {
        unsupported_type(lowerer, object.type, "is copied by a constructor that cannot be found");
    } else {
        value_store(lowerer, object,
                    (is_class || object.form == FORM_ARRAY ? lower_expr : lower_read)(lowerer,
                                                                                      initialiser));
    }
}

void construct(Lowerer *lowerer, Value object, CXCursor call)
{
    CXCursor constructor = clang_getCursorReferenced(call);

    if (object.form == FORM_ARRAY) {
        g_autoptr(GArray) parts = object_parts(lowerer, object);

        for (guint i = 0; i < parts->len; i++) {
            construct(lowerer, g_array_index(parts, Part, i).place, call);
        }
    } else if (!clang_CXXMethod_isDefaulted(constructor)) {
        inline_call(lowerer, call, constructor, &object, NULL);
    } else if (clang_Cursor_getNumArguments(call) == 0) {
        object_clear(lowerer, object); /* `T x` and `T()` look alike */
        initialise_parts(lowerer, object);
    } else {
        g_autoptr(GArray) parts = object_parts(lowerer, object);

        for (guint i = 0; i < parts->len; i++) {
            if (classes_may_define(lowerer->source->classes,
                                   g_array_index(parts, Part, i).place.type, SPECIAL_COPY)) {
                unsupported_type(lowerer, object.type,
                                 "is copied, and one of its members has a constructor for that");
            }
        }
        value_store(lowerer, object, lower_expr(lowerer, clang_Cursor_getArgument(call, 0)));
    }
}

/* Returns the expression that the constructor's list has for a part, or a null cursor. */
static CXCursor listed_for(const GArray *children, CXCursor field, CXType type)
{
    for (guint i = 1; i < children->len; i++) {
        CXCursor before = g_array_index(children, CXCursor, i - 1);
        CXCursor item = g_array_index(children, CXCursor, i);
        bool is_of_field = before.kind == CXCursor_MemberRef;

        if (clang_isExpression(item.kind) &&
            (clang_Cursor_isNull(field)
                 ? !is_of_field && is_same_type(type_of(item), type)
                 : is_of_field && clang_equalCursors(clang_getCursorReferenced(before), field))) {
            return item;
        }
    }
    return clang_getNullCursor();
}

static void construct_parts(Lowerer *lowerer, Value object, const GArray *children)
{
    g_autoptr(GArray) parts = object_parts(lowerer, object);

    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        CXCursor listed = listed_for(children, part->field, part->place.type);

        if (!clang_Cursor_isNull(listed)) {
            initialise(lowerer, part->place, listed);
        } else if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(part->place.type))) {
            construct_parts(lowerer, part->place, children);
        } else {
            initialise_unlisted(lowerer, object, part);
        }
    }
}

/* Whether the constructor's list has a base with data that is none of those that are known. */
static bool lists_unknown_base(Lowerer *lowerer, CXType type, const GArray *children)
{
    g_autoptr(GArray) bases = classes_bases(lowerer->source->classes, type);
    bool does = false;

    for (guint i = 1; bases != NULL && i < children->len; i++) {
        CXCursor item = g_array_index(children, CXCursor, i);
        bool is_unknown = clang_isExpression(item.kind) && type_of(item).kind == CXType_Record &&
                          !classes_is_empty(lowerer->source->classes, type_of(item)) &&
                          g_array_index(children, CXCursor, i - 1).kind != CXCursor_MemberRef;

        for (guint k = 0; k < bases->len; k++) {
            is_unknown &= !is_same_type(type_of(item), g_array_index(bases, CXType, k));
        }
        does |= is_unknown;
    }
    return does;
}

void construct_members(Lowerer *lowerer, CXCursor constructor)
{
    g_autoptr(GArray) children = cursor_children(constructor);
    Value object = lower_this(lowerer);
    CXCursor delegate = listed_for(children, clang_getNullCursor(), object.type);

    if (clang_Cursor_isNull(delegate) && lists_unknown_base(lowerer, object.type, children)) {
        unsupported_type(lowerer, object.type, "has bases that are not known");
    } else if (clang_Cursor_isNull(delegate)) {
        construct_parts(lowerer, object, children);
    } else {
        initialise(lowerer, object, delegate);
    }
}
