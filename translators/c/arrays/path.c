/* Recognises and prints paths. */
#include "translators/c/arrays/path.h"

#include "translators/clang/ast/classes.h"
#include "translators/clang/ast/syntax.h"
#include "translators/clang/usage.h"

bool declares_pointer(CXCursor declaration)
{
    return cursor_object_type(declaration).kind == CXType_Pointer ||
           (declaration.kind == CXCursor_ParmDecl && cursor_is_pointer(declaration) &&
            !is_reference(type_of(declaration)));
}

Path path_of_variable(CXCursor variable)
{
    return (Path){ .variable = clang_getCanonicalCursor(variable) };
}

bool member_is_plain(CXCursor field)
{
    CXCursor owner = clang_getCursorSemanticParent(field);

    long long alignment =
        is_reference(type_of(field)) ? 1 : MAX(clang_Type_getAlignOf(type_of(field)), 1);

    return (owner.kind == CXCursor_StructDecl || owner.kind == CXCursor_ClassDecl) &&
           !clang_Cursor_isBitField(field) && clang_Type_getAlignOf(type_of(owner)) >= alignment &&
           clang_Cursor_getOffsetOfField(field) / 8 % alignment == 0 &&
           !clang_Cursor_isAnonymousRecordDecl(owner);
}

bool path_of(CXCursor expression, Path *path)
{
    expression = cursor_strip(expression);
    if (expression.kind != CXCursor_MemberRefExpr) {
        *path = path_of_variable(usage_variable(expression));
        return !clang_Cursor_isNull(path->variable);
    }
    Path last = { .length = 1, .members = { clang_getCursorReferenced(expression) } };

    return member_is_plain(last.members[0]) && path_of(cursor_child(expression, 0), path) &&
           path_extend(path, &last);
}

bool path_extend(Path *path, const Path *rest)
{
    if (path->length + rest->length > PATH_MAX_MEMBERS) {
        return false;
    }
    for (int i = 0; i < rest->length; i++) {
        path->offsets[path->length] = rest->offsets[i];
        path->members[path->length++] = rest->members[i];
    }
    return true;
}

CXCursor path_end(const Path *path)
{
    return path->length > 0 ? path->members[path->length - 1] : path->variable;
}

bool path_equal(const Path *a, const Path *b)
{
    bool is_same = a->length == b->length && clang_equalCursors(a->variable, b->variable);

    for (int i = 0; is_same && i < a->length; i++) {
        is_same =
            clang_equalCursors(a->members[i], b->members[i]) && a->offsets[i] == b->offsets[i];
    }
    return is_same;
}

static bool is_this(CXCursor root)
{
    return root.kind == CXCursor_CXXMethod ||
           (root.kind >= CXCursor_Constructor && root.kind <= CXCursor_ConversionFunction);
}

bool variable_is_in_namespace(CXCursor variable)
{
    CXCursor parent = clang_getCursorSemanticParent(variable);

    return variable.kind == CXCursor_VarDecl && parent.kind != CXCursor_FunctionDecl &&
           !is_this(parent);
}

char *path_address_in_cpp(const Path *path)
{
    Path before = *path;

    if (before.length-- == 0) {
        g_autofree char *name =
            variable_is_in_namespace(path->variable) ? variable_spelled(path->variable) : NULL;
        g_autofree char *plain = path_text(path);

        return g_strdup_printf("breakeven::at(%s%s)", name != NULL ? "::" : "",
                               name != NULL ? name : plain);
    }
    g_autofree char *start = path_address_in_cpp(&before);
    g_autofree char *own =
        g_strdup_printf(declares_pointer(path_end(&before))
                            ? "breakeven::past(breakeven::read<void *>(%s), %" G_GINT64_FORMAT ")"
                            : "breakeven::past(%s, %" G_GINT64_FORMAT ")",
                        start, path->offsets[before.length]);

    return is_reference(type_of(path_end(path)))
               ? g_strdup_printf("breakeven::read<void *>(%s)", own)
               : g_steal_pointer(&own);
}

char *path_text(const Path *path)
{
    g_autofree char *name = cursor_name(path_end(path));
    Path before = *path;

    if (before.length-- == 0) {
        return is_this(path->variable) ? g_strdup("(*this)") : g_steal_pointer(&name);
    }
    g_autofree char *start = path_text(&before);
    return g_strconcat(start, cursor_is_pointer(path_end(&before)) ? "->" : ".", name, NULL);
}

char *path_guard(const Path *path)
{
    Path before = *path;

    if (before.length-- == 0) {
        return NULL;
    }
    g_autofree char *earlier = path_guard(&before);
    g_autofree char *pointer = path_text(&before);

    if (!declares_pointer(path_end(&before))) {
        return g_steal_pointer(&earlier);
    }
    return earlier != NULL ? g_strconcat(earlier, " && ", pointer, NULL)
                           : g_steal_pointer(&pointer);
}
