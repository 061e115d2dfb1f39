/* Finds the statements that update a reduced array, for output that has to make them atomic. */
#include "translators/omp/atomic_updates.h"

#include "translators/clang/ast/syntax.h"

typedef struct {
    const Source *source;
    CXCursor variable;
    GArray *updates;
    guint n_uses;
} Search;

static bool names(CXCursor cursor, CXCursor variable)
{
    return cursor.kind == CXCursor_DeclRefExpr &&
           clang_equalCursors(clang_getCanonicalCursor(clang_getCursorReferenced(cursor)),
                              clang_getCanonicalCursor(variable));
}

static bool is_update(CXCursor cursor, CXCursor variable)
{
    enum CXUnaryOperatorKind unary = cursor_unary(cursor);

    if (cursor.kind != CXCursor_CompoundAssignOperator &&
        (unary < CXUnaryOperator_PostInc || unary > CXUnaryOperator_PreDec)) {
        return false;
    }
    do {
        cursor = cursor_strip(cursor_child(cursor, 0));
    } while (cursor.kind == CXCursor_ArraySubscriptExpr);
    return names(cursor, variable);
}

/* A directive can only go before a statement that is written out in the file itself. */
static bool is_statement(const Source *source, CXCursor cursor, CXCursor parent)
{
    bool is_in_place =
        parent.kind == CXCursor_CompoundStmt ||
        (parent.kind == CXCursor_IfStmt && !clang_equalCursors(cursor, cursor_child(parent, 0))) ||
        ((parent.kind == CXCursor_ForStmt || parent.kind == CXCursor_WhileStmt) &&
         cursor_span(cursor).start == cursor_span(cursor_last_child(parent)).start);
    CXFile file = NULL;
    unsigned offset = 0;

    clang_getSpellingLocation(clang_getRangeStart(clang_getCursorExtent(cursor)), &file, NULL, NULL,
                              &offset);
    return is_in_place && clang_File_isEqual(file, source->unit->file) &&
           offset == cursor_span(cursor).start && offset > cursor_span(parent).start;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData context)
{
    Search *search = context;

    search->n_uses += names(cursor, search->variable);
    if (is_update(cursor, search->variable) && is_statement(search->source, cursor, parent)) {
        g_array_append_val(search->updates, cursor);
    }
    return CXChildVisit_Recurse;
}

GArray *atomic_updates_find(const Source *source, CXCursor loop, CXCursor variable)
{
    g_autoptr(GArray) updates = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Search search = { source, variable, updates, 0 };

    clang_visitChildren(loop, visit, &search);
    return search.n_uses == updates->len ? g_steal_pointer(&updates) : NULL;
}
