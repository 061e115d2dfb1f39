/* Classifies C++ types, and spells them. */
#include "translators/clang/ast/classes.h"

#include <string.h>

CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool is_half(CXType type)
{
    return clang_getCanonicalType(type).kind == CXType_Float16;
}

Type number_type(CXType type)
{
    Scalar scalar = SCALAR_BOOL;

    return type_to_scalar(type, &scalar) ? (Type)(TYPE_BOOL + (scalar - SCALAR_BOOL))
           : is_half(type)               ? TYPE_F32
                                         : TYPE_VOID;
}

Form form_of(CXType type)
{
    switch (type.kind) {
    case CXType_Pointer:
    case CXType_NullPtr:
    case CXType_LValueReference:
    case CXType_RValueReference:
        return FORM_POINTER;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return FORM_ARRAY;
    case CXType_Complex:
    case CXType_Record:
        return FORM_CLASS;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return FORM_FUNCTION;
    default:
        return number_type(type) != TYPE_VOID ? FORM_NUMBER : FORM_NONE;
    }
}

bool is_reference(CXType type)
{
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

CXType pointee_of(CXType type)
{
    return clang_getCanonicalType(form_of(type) == FORM_ARRAY ? clang_getArrayElementType(type)
                                                              : clang_getPointeeType(type));
}

bool is_same_type(CXType a, CXType b)
{
    if (a.kind != b.kind ||
        clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b))) {
        return a.kind == b.kind;
    }
    /* One of them may be a probe's. */
    g_autofree char *first = type_spelled(clang_getUnqualifiedType(a), false);
    g_autofree char *second = type_spelled(clang_getUnqualifiedType(b), false);

    return first != NULL && g_strcmp0(first, second) == 0;
}

bool is_standard(CXCursor declaration, const char *name)
{
    g_autofree char *own = cursor_name(declaration);
    CXCursor space = clang_getCursorSemanticParent(declaration);

    while (space.kind == CXCursor_Namespace && clang_Cursor_isInlineNamespace(space)) {
        space = clang_getCursorSemanticParent(space);
    }
    g_autofree char *space_name = cursor_name(space);

    return g_str_equal(own, name) && space.kind == CXCursor_Namespace &&
           g_str_equal(space_name, "std");
}

bool is_closure(CXType type)
{
    g_autofree char *name =
        type.kind == CXType_Record ? cursor_name(clang_getTypeDeclaration(type)) : NULL;

    return name != NULL && g_str_has_prefix(name, "(lambda at ");
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData fields)
{
    g_array_append_val((GArray *)fields, field);
    return CXVisit_Continue;
}

GArray *class_fields(CXType type)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    clang_Type_visitFields(type, add_field, fields);
    return fields;
}

static bool has_name(CXType type, bool needs_access);

static bool is_in_sight(CXCursor declaration, bool needs_access)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);

    if (parent.kind == CXCursor_TranslationUnit) {
        return true;
    }
    if (parent.kind == CXCursor_Namespace || parent.kind == CXCursor_LinkageSpec ||
        parent.kind == CXCursor_UnexposedDecl) {
        return is_in_sight(parent, needs_access);
    }
    return type_of(parent).kind == CXType_Record && has_name(type_of(parent), needs_access) &&
           (!needs_access || clang_getCXXAccessSpecifier(declaration) == CX_CXXPublic);
}

static bool has_name(CXType type, bool needs_access)
{
    if (form_of(type) == FORM_ARRAY ||
        (form_of(type) == FORM_POINTER && type.kind != CXType_NullPtr)) {
        return has_name(pointee_of(type), needs_access);
    }
    if (type.kind != CXType_Record && type.kind != CXType_Enum) {
        return type.kind <= CXType_LastBuiltin && type.kind >= CXType_FirstBuiltin;
    }
    CXCursor declaration = clang_getTypeDeclaration(type);
    bool has = !clang_Cursor_isAnonymous(declaration) && is_in_sight(declaration, needs_access);

    for (int i = 0; has && i < clang_Type_getNumTemplateArguments(type); i++) {
        CXType argument = clang_Type_getTemplateArgumentAsType(type, (unsigned)i);

        has = argument.kind == CXType_Invalid ||
              has_name(clang_getCanonicalType(argument), needs_access);
    }
    return has;
}

char *type_spelled(CXType type, bool needs_access)
{
    if (!has_name(type, needs_access)) {
        return NULL;
    }
    g_autofree char *spelling = string_take(clang_getTypeSpelling(type));
    GString *text = g_string_new(spelling);

    g_string_replace(text, "(anonymous namespace)::", "", 0);
    return g_string_free(text, strstr(text->str, " at ") != NULL);
}

char *variable_spelled(CXCursor variable)
{
    if (!is_in_sight(variable, true) || clang_Cursor_getNumTemplateArguments(variable) > 0) {
        return NULL;
    }
    g_autofree char *name = cursor_name(variable);
    GString *text = g_string_new(name);

    for (CXCursor parent = clang_getCursorSemanticParent(variable);
         parent.kind != CXCursor_TranslationUnit; parent = clang_getCursorSemanticParent(parent)) {
        bool is_class = type_of(parent).kind == CXType_Record;
        g_autofree char *scope =
            is_class ? type_spelled(type_of(parent), true) : cursor_name(parent);

        if (scope != NULL && *scope != '\0') {
            g_string_prepend(g_string_prepend(text, "::"), scope);
        }
        if (is_class) {
            break;
        }
    }
    return g_string_free(text, FALSE);
}
