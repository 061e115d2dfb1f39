/* Goes through all code that may run, before any of it is lowered. */
#include "translators/image/regions/candidates.h"

#include "translators/frontend/lower/lower.h"

typedef struct {
    Classes *classes;
    GHashTable *called;
    GArray *open; /* of CXCursor: the definitions that are yet to be gone through */
    enum CXCursorKind previous;
} Scan;

bool cursor_is_users(CXCursor cursor)
{
    return !clang_Cursor_isNull(cursor) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static CXCursor any_definition_called(CXCursor call)
{
    CXCursor definition = call.kind == CXCursor_CallExpr
                              ? clang_getCursorDefinition(clang_getCursorReferenced(call))
                              : clang_getNullCursor();

    return cursor_last_child(definition).kind == CXCursor_CompoundStmt ? definition
                                                                       : clang_getNullCursor();
}

CXCursor definition_called(CXCursor call)
{
    CXCursor definition = any_definition_called(call);

    return cursor_is_users(definition) && !function_has_counterpart(definition)
               ? definition
               : clang_getNullCursor();
}

bool cursor_repeats(CXCursor cursor)
{
    Number test;

    return cursor_is_loop(cursor) &&
           !(cursor.kind == CXCursor_DoStmt && cursor_evaluate(cursor_child(cursor, 1), &test) &&
             !test.is_real && test.integer == 0);
}

static enum CXChildVisitResult find_loop(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData seen)
{
    CXCursor definition = any_definition_called(cursor);

    if (cursor_repeats(cursor) || (cursor.kind == CXCursor_CallExpr &&
                                   counterpart_calls_functor(clang_getCursorReferenced(cursor)))) {
        return CXChildVisit_Break;
    }
    if (clang_Cursor_isNull(definition) || g_hash_table_contains(seen, &definition)) {
        return CXChildVisit_Recurse;
    }
    cursor_table_insert(seen, definition, NULL);
    return clang_visitChildren(definition, find_loop, seen) != 0 ? CXChildVisit_Break
                                                                 : CXChildVisit_Recurse;
}

bool call_leads_to_loop(CXCursor call)
{
    g_autoptr(GHashTable) seen = cursor_table_new(NULL);

    return find_loop(call, call, seen) == CXChildVisit_Break;
}

static void note_base(Classes *classes, CXType derived, CXType base)
{
    derived = derived.kind == CXType_Pointer ? pointee_of(derived) : derived;
    base = base.kind == CXType_Pointer ? pointee_of(base) : base;
    if (derived.kind == CXType_Record && base.kind == CXType_Record &&
        !is_same_type(derived, base) &&
        !is_standard(clang_getTypeDeclaration(base), "initializer_list")) {
        classes_note_base(classes, derived, base);
    }
}

static enum CXChildVisitResult scan_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Scan *scan = data;
    CXCursor own = g_array_index(scan->open, CXCursor, 0);
    CXCursor definition = any_definition_called(cursor);
    CXCursor first = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_MemberRefExpr
                         ? cursor_child(cursor, 0)
                         : clang_getNullCursor();

    if (cursor.kind == CXCursor_UnexposedExpr) {
        note_base(scan->classes, type_of(first), type_of(cursor));
    } else if (cursor.kind == CXCursor_MemberRefExpr &&
               clang_Cursor_isNull(first)) { /* of `this` */
        note_base(scan->classes, type_of(clang_getCursorSemanticParent(own)),
                  type_of(clang_getCursorSemanticParent(clang_getCursorReferenced(cursor))));
    } else if (parent.kind == CXCursor_Constructor && clang_isExpression(cursor.kind) &&
               scan->previous != CXCursor_MemberRef) {
        note_base(scan->classes, type_of(clang_getCursorSemanticParent(parent)), type_of(cursor));
    }
    scan->previous = cursor.kind;
    if (!clang_Cursor_isNull(definition) && !clang_equalCursors(definition, own) &&
        !g_hash_table_contains(scan->called, &definition)) {
        cursor_table_insert(scan->called, definition, NULL);
        g_array_append_val(scan->open, definition);
    }
    return CXChildVisit_Recurse;
}

GHashTable *calls_scan(Classes *classes, const GArray *definitions)
{
    g_autoptr(GArray) open = g_array_copy((GArray *)definitions);
    Scan scan = { classes, cursor_table_new(NULL), open, CXCursor_FirstInvalid };

    for (; open->len > 0; g_array_remove_index(open, 0)) {
        clang_visitChildren(g_array_index(open, CXCursor, 0), scan_cursor, &scan);
    }
    return scan.called;
}
