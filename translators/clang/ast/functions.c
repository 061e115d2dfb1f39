/* Finds the definitions of functions. libclang shows an instance only to code that names it. */
#include "translators/clang/ast/functions.h"

#include "translators/clang/ast/classes.h"

static bool is_users_definition(CXCursor cursor)
{
    bool is_function =
        cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
        cursor.kind == CXCursor_FunctionTemplate ||
        (cursor.kind >= CXCursor_Constructor && cursor.kind <= CXCursor_ConversionFunction);

    return is_function && clang_isCursorDefinition(cursor) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
           cursor_last_child(cursor).kind == CXCursor_CompoundStmt;
}

static enum CXChildVisitResult add_written(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData functions)
{
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl ||
                    cursor.kind == CXCursor_ClassTemplate ||
                    cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
                    cursor.kind == CXCursor_UnexposedDecl; /* as libclang 17 calls `extern "C"` */

    if (is_users_definition(cursor)) {
        g_array_append_val((GArray *)functions, cursor);
    }
    return is_scope && !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))
               ? CXChildVisit_Recurse
               : CXChildVisit_Continue;
}

GArray *functions_as_written(const Unit *unit)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), add_written, functions);
    return functions;
}

static bool is_in_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
           (clang_isDeclaration(cursor.kind) &&
            is_in_template(clang_getCursorSemanticParent(cursor)));
}

/* A specialisation that is written out has a text of its own. */
bool function_is_instance(CXCursor function)
{
    CXCursor pattern = function;

    while (!clang_Cursor_isNull(clang_getSpecializedCursorTemplate(pattern))) {
        pattern = clang_getSpecializedCursorTemplate(pattern);
        if (clang_equalLocations(
                clang_getCursorLocation(cursor_last_child(clang_getCursorDefinition(pattern))),
                clang_getCursorLocation(cursor_last_child(function)))) {
            return true;
        }
    }
    return false;
}

typedef struct {
    GArray *functions;
    GHashTable *seen;
} Search;

static enum CXChildVisitResult add_instance(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    const Search *search = data;
    CXCursor definition = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr
                              ? clang_getCursorDefinition(clang_getCursorReferenced(cursor))
                              : clang_getNullCursor();

    if (clang_isDeclaration(definition.kind) && !g_hash_table_contains(search->seen, &definition)) {
        cursor_table_insert(search->seen, definition, NULL);
        if (is_users_definition(definition) && !is_in_template(definition) &&
            function_is_instance(definition) &&
            !is_closure(type_of(clang_getCursorSemanticParent(definition)))) {
            g_array_append_val(search->functions, definition);
        }
    }
    return CXChildVisit_Recurse;
}

GArray *functions_that_run(const Unit *unit)
{
    g_autoptr(GHashTable) seen = cursor_table_new(NULL);
    GArray *functions = functions_as_written(unit);
    bool has_templates = false;

    for (guint i = functions->len; i-- > 0;) {
        if (is_in_template(g_array_index(functions, CXCursor, i))) {
            g_array_remove_index(functions, i);
            has_templates = true;
        }
    }
    for (guint i = 0; has_templates && i < functions->len; i++) {
        clang_visitChildren(g_array_index(functions, CXCursor, i), add_instance,
                            &(Search){ functions, seen });
    }
    return functions;
}
