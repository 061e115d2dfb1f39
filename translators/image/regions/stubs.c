/* Finds where a stub can stand. */
#include "translators/image/regions/candidates.h"

bool is_same_place(Span a, Span b)
{
    return a.start == b.start && clang_File_isEqual(a.file, b.file);
}

bool can_insert_before(CXCursor parent, CXCursor statement)
{
    g_autoptr(GArray) siblings = cursor_children(parent);
    Span own = cursor_span(statement);
    bool can = cursor_span(parent).start < own.start &&
               clang_File_isEqual(cursor_span(parent).file, own.file);

    /* What a macro makes lies, all of it, where the macro is used. */
    for (guint i = 0; can && i < siblings->len; i++) {
        CXCursor sibling = g_array_index(siblings, CXCursor, i);

        if (sibling.kind == statement.kind && sibling.data[1] == statement.data[1]) {
            break;
        }
        can = cursor_span(sibling).start < own.start;
    }
    return can;
}
