/* Follows calls to find the globals that a function uses. */
#include "signature/globals.h"

typedef struct {
    GArray *globals;
    GHashTable *indices;  /* by variable: its place in `globals`, plus 1 */
    GHashTable *visited;  /* definitions */
    GPtrArray *undefined; /* may be NULL */
} Search;

static void visit(Search *search, CXCursor cursor, bool is_read);

static bool is_users(CXCursor declaration)
{
    return !clang_Cursor_isNull(declaration) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
}

static void visit_definition(Search *search, CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);

    if (is_users(definition) && !g_hash_table_contains(search->visited, &definition)) {
        cursor_table_insert(search->visited, definition, NULL);
        visit(search, definition, false);
    }
}

static void note_name(Search *search, CXCursor named, bool is_read)
{
    if (named.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(named) == 1 &&
        is_users(named)) {
        if (!g_hash_table_contains(search->indices, &named)) {
            g_array_append_vals(search->globals, &(Global){ named, false }, 1);
            cursor_table_insert(search->indices, named, GUINT_TO_POINTER(search->globals->len));
        }
        g_array_index(search->globals, Global,
                      GPOINTER_TO_UINT(g_hash_table_lookup(search->indices, &named)) - 1)
            .is_written |= !is_read;
        visit_definition(search, named);
    } else if (named.kind == CXCursor_FunctionDecl) {
        if (search->undefined != NULL && is_users(named) &&
            clang_Cursor_isNull(clang_getCursorDefinition(named))) {
            g_ptr_array_add(search->undefined, cursor_name(named));
        }
        visit_definition(search, named);
    }
}

static bool is_array(CXCursor cursor)
{
    return clang_getArrayElementType(clang_getCanonicalType(clang_getCursorType(cursor))).kind !=
           CXType_Invalid;
}

/* In C, an lvalue is read by an implicit conversion, unless it is an array, which that only decays.
 */
static void visit(Search *search, CXCursor cursor, bool is_read)
{
    g_autoptr(GArray) children = cursor_children(cursor);
    bool is_part = cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_MemberRefExpr ||
                   cursor.kind == CXCursor_ArraySubscriptExpr;

    if (cursor.kind == CXCursor_DeclRefExpr) {
        note_name(search, clang_getCanonicalCursor(clang_getCursorReferenced(cursor)), is_read);
    }
    for (guint i = 0; cursor.kind != CXCursor_UnaryExpr && i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        bool decays = cursor.kind == CXCursor_UnexposedExpr && is_array(child);

        if (is_part && is_array(cursor_strip(child))) {
            visit(search, cursor_strip(child), is_read);
        } else {
            visit(search, child,
                  is_part ? is_read : cursor.kind == CXCursor_UnexposedExpr && !decays);
        }
    }
}

GArray *globals_used(const GArray *roots, GPtrArray *undefined)
{
    g_autoptr(GHashTable) indices = cursor_table_new(NULL);
    g_autoptr(GHashTable) visited = cursor_table_new(NULL);
    Search search = { g_array_new(FALSE, FALSE, sizeof(Global)), indices, visited, undefined };

    for (guint i = 0; i < roots->len; i++) {
        visit_definition(&search, g_array_index(roots, CXCursor, i));
    }
    return search.globals;
}

static enum CXChildVisitResult add_addressed(CXCursor cursor, CXCursor parent,
                                             CXClientData functions)
{
    CXCursor named = clang_getCanonicalCursor(clang_getCursorReferenced(cursor));
    bool is_new = cursor.kind == CXCursor_DeclRefExpr && named.kind == CXCursor_FunctionDecl &&
                  is_users(named);
    bool is_called =
        parent.kind == CXCursor_CallExpr && named.kind == CXCursor_FunctionDecl &&
        clang_equalCursors(named, clang_getCanonicalCursor(clang_getCursorReferenced(parent)));

    for (guint i = 0; is_new && i < ((GArray *)functions)->len; i++) {
        is_new = !clang_equalCursors(g_array_index((GArray *)functions, CXCursor, i), named);
    }
    if (is_new) {
        g_array_append_val((GArray *)functions, named);
    }
    return (is_called && cursor.kind != CXCursor_CallExpr) || !is_users(cursor)
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

GArray *globals_addressed_functions(CXCursor unit)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    clang_visitChildren(unit, add_addressed, functions);
    return functions;
}

bool global_is_constant(CXCursor variable)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(variable));

    return type.kind == CXType_Pointer ? clang_isConstQualifiedType(type)
                                       : cursor_declarator(variable).is_const;
}

static bool is_written_in(const GArray *globals, CXCursor variable)
{
    bool is = false;

    for (guint i = 0; i < globals->len; i++) {
        const Global *global = &g_array_index(globals, Global, i);

        is |= global->is_written && clang_equalCursors(global->variable, variable);
    }
    return is;
}

static bool has_attribute(CXCursor function)
{
    return clang_isAttribute(cursor_child(function, 0).kind);
}

/* A function with an attribute may be a constructor. What is `extern` is another file's to fill. */
CXCursor globals_find_unfilled(CXCursor entry, CXCursor init)
{
    g_autoptr(GArray) all =
        cursor_children(clang_getTranslationUnitCursor(clang_Cursor_getTranslationUnit(entry)));
    g_autoptr(GArray) roots =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(CXCursor)), &entry, 1);
    g_autoptr(GArray) used = globals_used(roots, NULL);

    g_array_append_val(roots, init);
    for (guint i = 0; used->len > 0 && i < all->len; i++) {
        CXCursor other = g_array_index(all, CXCursor, i);

        if (other.kind == CXCursor_FunctionDecl && is_users(other) && has_attribute(other)) {
            g_array_append_val(roots, other);
        }
    }
    g_autoptr(GArray) filled = globals_used(roots, NULL);
    g_autoptr(GArray) anywhere = used->len > 0 ? globals_used(all, NULL) : NULL;

    for (guint i = 0; i < used->len; i++) {
        CXCursor variable = g_array_index(used, Global, i).variable;
        CXCursor definition = clang_getCursorDefinition(variable);

        if (!is_written_in(filled, variable) && !global_is_constant(variable) &&
            clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(definition)) &&
            (clang_Cursor_getStorageClass(variable) != CX_SC_Extern ||
             !clang_Cursor_isNull(definition)) &&
            (clang_getCursorLinkage(variable) == CXLinkage_External ||
             is_written_in(anywhere, variable))) {
            return variable;
        }
    }
    return clang_getNullCursor();
}
