/* Follows structured code for the first thing that happens to a variable. */
#include "translators/frontend/analysis/liveness.h"

#include "translators/clang/ast/syntax.h"
#include "translators/clang/usage.h"

typedef enum { FATE_UNTOUCHED, FATE_READ, FATE_ASSIGNED } Fate;

static Fate fate_in(Scopes *scopes, CXCursor cursor, CXCursor variable);

/* Only the first `n_sure` children are sure to run. */
static Fate fate_in_children(Scopes *scopes, CXCursor cursor, guint first, guint n_sure,
                             CXCursor variable)
{
    const Parts *parts = scopes_parts(scopes, cursor);

    for (guint i = parts_next_mention(parts, variable, first); i < parts->cursors->len;
         i = parts_next_mention(parts, variable, i + 1)) {
        Fate fate = fate_in(scopes, g_array_index(parts->cursors, CXCursor, i), variable);
        bool may_have_left = cursor.kind == CXCursor_CompoundStmt && parts->first_leaving < i;

        if (fate == FATE_READ || (fate == FATE_ASSIGNED && i < n_sure)) {
            return fate == FATE_ASSIGNED && may_have_left ? FATE_UNTOUCHED : fate;
        }
    }
    return FATE_UNTOUCHED;
}

static Fate fate_in_branch(Scopes *scopes, CXCursor branch, CXCursor variable)
{
    if (!clang_Cursor_isNull(cursor_child(branch, 3)) ||
        !clang_isExpression(cursor_child(branch, 0).kind)) { /* C++'s `if (init; test)` */
        return fate_in_children(scopes, branch, 0, 1, variable);
    }
    Fate test = fate_in(scopes, cursor_child(branch, 0), variable);
    Fate yes = fate_in(scopes, cursor_child(branch, 1), variable);
    Fate no = fate_in(scopes, cursor_child(branch, 2), variable);

    return test != FATE_UNTOUCHED                ? test
           : yes == FATE_READ || no == FATE_READ ? FATE_READ
                                                 : MIN(yes, no);
}

static Fate fate_in(Scopes *scopes, CXCursor cursor, CXCursor variable)
{
    enum CXBinaryOperatorKind binary = cursor_binary(cursor);

    if (clang_Cursor_isNull(cursor)) {
        return FATE_UNTOUCHED;
    }
    if (binary == CXBinaryOperator_Assign &&
        clang_equalCursors(usage_variable(cursor_child(cursor, 0)), variable)) {
        return fate_in(scopes, cursor_child(cursor, 1), variable) == FATE_READ ? FATE_READ
                                                                               : FATE_ASSIGNED;
    }
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return clang_equalCursors(usage_variable(cursor), variable) ? FATE_READ : FATE_UNTOUCHED;
    case CXCursor_IfStmt:
    case CXCursor_ConditionalOperator:
        return fate_in_branch(scopes, cursor, variable);
    case CXCursor_ForStmt: /* the first child is its step only if the head has nothing else */
        return fate_in_children(scopes, cursor, 0,
                                clang_Cursor_isNull(cursor_child(cursor, 2)) ? 0 : 1, variable);
    case CXCursor_SwitchStmt: /* any of its statements may be the first */
        return fate_in_children(scopes, cursor, 0, 0, variable) == FATE_READ
                   ? FATE_READ
                   : fate_in_children(scopes, cursor_last_child(cursor), 0, 0, variable);
    case CXCursor_WhileStmt:
        return fate_in_children(scopes, cursor, 0, 1, variable);
    case CXCursor_DoStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_LambdaExpr:
        return fate_in_children(scopes, cursor, 0, 0, variable);
    default:
        return fate_in_children(
            scopes, cursor, 0,
            binary == CXBinaryOperator_LAnd || binary == CXBinaryOperator_LOr ? 1 : G_MAXUINT,
            variable);
    }
}

bool liveness_reads_first(Scopes *scopes, CXCursor statement, CXCursor variable)
{
    return fate_in(scopes, statement, variable) == FATE_READ;
}

/* Returns what happens between the end of the statement at `place` and the end of `outer`. */
static Fate fate_after(Scopes *scopes, CXCursor outer, Span place, CXCursor variable)
{
    const Parts *parts = scopes_parts(scopes, outer);
    const GArray *children = parts->cursors;
    Span span = cursor_span(outer);
    guint at = 0;

    if (span.start == place.start && span.end == place.end) {
        return FATE_UNTOUCHED;
    }
    for (guint end = children->len; at < end;) {
        guint middle = at + (end - at) / 2;

        if (cursor_span(g_array_index(children, CXCursor, middle)).end < place.end) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    Fate fate = at < children->len
                    ? fate_after(scopes, g_array_index(children, CXCursor, at), place, variable)
                    : FATE_READ;

    if (fate != FATE_UNTOUCHED || outer.kind == CXCursor_IfStmt) {
        return fate;
    }
    /* Any part of a loop may come next, unless the variable ends with its body. */
    if (outer.kind != CXCursor_CompoundStmt) {
        return cursor_is_loop(outer) && cursor_contains(cursor_last_child(outer), variable)
                   ? FATE_UNTOUCHED
                   : fate_in_children(scopes, outer, 0, 0, variable);
    }
    fate = fate_in_children(scopes, outer, at + 1, G_MAXUINT, variable);
    return fate == FATE_ASSIGNED && parts->first_leaving < children->len ? FATE_UNTOUCHED : fate;
}

bool liveness_is_read_later(Scopes *scopes, CXCursor function, CXCursor statement,
                            CXCursor variable)
{
    CXCursor body = cursor_last_child(function);

    return scopes_parts(scopes, body)->has_labels ||
           fate_after(scopes, body, cursor_span(statement), variable) == FATE_READ;
}

bool liveness_is_live_after(Scopes *scopes, CXCursor function, CXCursor statement,
                            CXCursor variable)
{
    return clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ||
           liveness_is_read_later(scopes, function, statement, variable);
}
