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

void atomic_updates_mark(const Source *source, CXCursor loop, CXCursor variable,
                         const char *sentinel, Edits *edits)
{
    g_autoptr(GArray) updates = atomic_updates_find(source, loop, variable);

    for (guint i = 0; i < updates->len; i++) {
        CXCursor update = g_array_index(updates, CXCursor, i);

        if (source_directive_on(source, update, DIRECTIVE_ATOMIC) == NULL) {
            edits_add_line(edits, cursor_span(update).start, RANK_WITHIN, "#pragma %s atomic",
                           sentinel);
        }
    }
}

void atomic_updates_respell(const Source *source, CXCursor loop, const char *sentinel, Edits *edits)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(loop));
    g_autoptr(GRegex) form = g_regex_new("\\b(read|write|capture)\\b", G_REGEX_RAW, 0, NULL);

    for (guint i = 0; source->has_openacc != g_str_equal(sentinel, "acc") && i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        g_auto(GStrv) parts =
            mark->directive != NULL ? g_regex_split(form, mark->directive->text, 0) : NULL;

        if (parts != NULL && mark->directive->kind == DIRECTIVE_ATOMIC) {
            edits_add_line(edits, mark->pragma.start, RANK_WITHIN, "#pragma %s atomic %s", sentinel,
                           parts[1] != NULL ? parts[1] : "update");
        }
        if (parts != NULL) {
            edits_remove(edits, mark->pragma.start, mark->pragma.end);
        }
    }
}
