/* Finds what C code does with its variables, and which variable a name means. */
#include "translators/c/usage.h"

typedef struct {
    const char *name;
    Span place;
    CXCursor found;
} Search;

GHashTable *usage_table_new(void)
{
    return cursor_table_new(NULL);
}

CXCursor usage_variable(CXCursor expression)
{
    CXCursor reference = cursor_strip(expression);
    CXCursor declaration = clang_getCanonicalCursor(clang_getCursorReferenced(reference));

    return reference.kind == CXCursor_DeclRefExpr &&
                   (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl)
               ? declaration
               : clang_getNullCursor();
}

unsigned usage_of(GHashTable *table, CXCursor variable)
{
    variable = clang_getCanonicalCursor(variable);
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, &variable));
}

bool cursor_is_step(CXCursor cursor)
{
    enum CXUnaryOperatorKind kind = cursor_unary(cursor);

    return kind >= CXUnaryOperator_PostInc && kind <= CXUnaryOperator_PreDec;
}

bool cursor_is_assignment(CXCursor cursor)
{
    enum CXBinaryOperatorKind kind = cursor_binary(cursor);

    return kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
}

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent, CXClientData table)
{
    bool is_addressed = cursor_unary(cursor) == CXUnaryOperator_AddrOf;
    CXCursor variable = clang_getNullCursor();

    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    if (parent.kind == CXCursor_GCCAsmStmt) {
        variable = usage_variable(cursor);
    } else if (is_addressed || cursor_is_step(cursor) || cursor_is_assignment(cursor)) {
        CXCursor target = cursor_strip(cursor_child(cursor, 0));

        variable = target.kind == CXCursor_MemberRefExpr
                       ? clang_getCanonicalCursor(clang_getCursorReferenced(target))
                       : usage_variable(target);
    }
    if (!clang_Cursor_isNull(variable)) {
        unsigned uses = usage_of(table, variable) | (is_addressed ? USE_ADDRESSED : USE_ASSIGNED);

        cursor_table_insert(table, variable, GUINT_TO_POINTER(uses));
    }
    return CXChildVisit_Recurse;
}

void usage_scan(GHashTable *table, CXCursor root)
{
    note_use(root, clang_getNullCursor(), table);
    clang_visitChildren(root, note_use, table);
}

/* Visits in source order, and enters only the scopes around the place, so the last find is right.
 */
static enum CXChildVisitResult consider(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                        CXClientData data)
{
    Search *search = data;

    if (clang_isPreprocessing(cursor.kind)) {
        return CXChildVisit_Continue;
    }
    Span span = cursor_span(cursor);
    bool is_in_file = clang_File_isEqual(span.file, search->place.file);
    if (is_in_file && span.start >= search->place.start) {
        return CXChildVisit_Break;
    }
    if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_ParmDecl ||
        cursor.kind == CXCursor_EnumConstantDecl) {
        CXString name = clang_getCursorSpelling(cursor);

        search->found = g_str_equal(clang_getCString(name), search->name) ? cursor : search->found;
        clang_disposeString(name);
        return CXChildVisit_Continue;
    }
    bool opens_up = cursor.kind == CXCursor_DeclStmt || cursor.kind == CXCursor_EnumDecl;
    return opens_up || (is_in_file && span.end > search->place.start) ? CXChildVisit_Recurse
                                                                      : CXChildVisit_Continue;
}

CXCursor usage_resolve(CXCursor function, CXCursor statement, const char *name)
{
    Search search = { name, cursor_span(statement), clang_getNullCursor() };

    clang_visitChildren(function, consider, &search);
    if (clang_Cursor_isNull(search.found)) { /* the whole file is slower to search */
        clang_visitChildren(clang_getCursorSemanticParent(function), consider, &search);
    }
    return clang_getCanonicalCursor(search.found);
}

bool usage_can_name(CXCursor function, CXCursor statement, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    Search search = { name, cursor_span(statement), clang_getNullCursor() };
    Span declared = cursor_span(variable);

    clang_visitChildren(function, consider, &search);
    if (!clang_Cursor_isNull(search.found)) {
        return clang_equalCursors(clang_getCanonicalCursor(search.found),
                                  clang_getCanonicalCursor(variable));
    }
    return clang_getCursorLexicalParent(variable).kind == CXCursor_TranslationUnit &&
           (!clang_File_isEqual(declared.file, search.place.file) ||
            declared.start < search.place.start);
}

static enum CXChildVisitResult stop_at_name(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    const CXCursor *statement_and_variable = data;

    return cursor_contains(statement_and_variable[0], cursor) ? CXChildVisit_Continue
           : clang_equalCursors(usage_variable(cursor), statement_and_variable[1])
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

bool usage_is_named_outside(CXCursor function, CXCursor statement, CXCursor variable)
{
    return clang_visitChildren(function, stop_at_name, (CXCursor[]){ statement, variable }) != 0;
}

static enum CXChildVisitResult stop_at_kind(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData kind)
{
    return cursor.kind == *(const enum CXCursorKind *)kind ? CXChildVisit_Break
                                                           : CXChildVisit_Recurse;
}

bool cursor_holds(CXCursor cursor, enum CXCursorKind kind)
{
    return cursor.kind == kind || clang_visitChildren(cursor, stop_at_kind, &kind) != 0;
}

bool cursor_contains(CXCursor outer, CXCursor inner)
{
    Span around = cursor_span(outer);
    Span span = cursor_span(inner);

    return clang_File_isEqual(around.file, span.file) && span.start >= around.start &&
           span.start < around.end;
}

bool function_is_main(CXCursor function)
{
    g_autofree char *name = cursor_name(function);

    return g_str_equal(name, "main");
}
