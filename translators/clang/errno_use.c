/* Takes each read of errno to be about the last call before it in the text. */
#include "translators/clang/errno_use.h"

#include "translators/clang/ast/syntax.h"

typedef struct {
    bool follows_library; /* the last call was of a system's function, and not for mathematics */
    unsigned stored_at;   /* where the target of the last assignment starts */
} Reading;

static enum CXChildVisitResult find_read(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data)
{
    Reading *reading = data;

    if (cursor_binary(cursor) == CXBinaryOperator_Assign) {
        reading->stored_at = cursor_span(cursor).start;
    }
    if (cursor.kind != CXCursor_CallExpr) {
        return CXChildVisit_Recurse;
    }
    g_autofree char *name = cursor_name(cursor);
    bool is_store = cursor_span(cursor).start == reading->stored_at;

    if (g_str_equal(name, "__errno_location") || g_str_equal(name, "perror")) {
        reading->follows_library &= !is_store;
        return reading->follows_library || is_store ? CXChildVisit_Continue : CXChildVisit_Break;
    }
    if (clang_visitChildren(cursor, find_read, reading) != 0) {
        return CXChildVisit_Break;
    }
    if (!g_str_has_suffix(name, "printf") && !g_str_equal(name, "strerror")) {
        reading->follows_library = !call_is_math(cursor) &&
                                   clang_Location_isInSystemHeader(
                                       clang_getCursorLocation(clang_getCursorReferenced(cursor)));
    }
    return CXChildVisit_Continue;
}

bool functions_read_math_errno(const GArray *functions)
{

    for (guint i = 0; i < functions->len; i++) {
        if (clang_visitChildren(g_array_index(functions, CXCursor, i), find_read,
                                &(Reading){ true, 0 }) != 0) {
            return true;
        }
    }
    return false;
}
