/* Looks at every place where a variable is named. */
#include "translators/image/cpp/usage.h"

#include "translators/clang/syntax.h"
#include "translators/image/cpp/classes.h"

typedef enum { USE_READ = 1, USE_CHANGE = 2, USE_ESCAPE = 4 } Use;

typedef struct {
    CXCursor variable;
    CXCursor skipped;
    unsigned uses;
} Scan;

bool cursor_is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

static bool names(CXCursor cursor, CXCursor variable)
{
    return cursor.kind == CXCursor_DeclRefExpr &&
           clang_equalCursors(clang_getCursorReferenced(cursor), variable);
}

static bool is_assignment(CXCursor cursor)
{
    return cursor_binary(cursor) == CXBinaryOperator_Assign;
}

/* What is not plainly read or assigned may be bound to a reference. */
static unsigned use_by(CXCursor parent, CXCursor name)
{
    enum CXUnaryOperatorKind unary = cursor_unary(parent);
    bool is_scalar =
        form_of(type_of(name)) == FORM_NUMBER || form_of(type_of(name)) == FORM_POINTER;

    if (parent.kind == CXCursor_UnexposedExpr && clang_isConstQualifiedType(type_of(parent))) {
        return USE_READ | USE_ESCAPE;
    }
    if (parent.kind == CXCursor_UnexposedExpr && is_scalar) {
        return USE_READ;
    }
    if (is_scalar && (is_assignment(parent) || parent.kind == CXCursor_CompoundAssignOperator ||
                      (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec))) {
        return USE_READ | USE_CHANGE;
    }
    return USE_READ | USE_CHANGE | USE_ESCAPE;
}

static unsigned uses_in(CXCursor cursor, CXCursor variable);

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Scan *scan = data;

    if (cursor.kind == scan->skipped.kind &&
        cursor_span(cursor).start == cursor_span(scan->skipped).start) {
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_LambdaExpr) {
        unsigned inside = uses_in(cursor_last_child(cursor), scan->variable);

        scan->uses |= inside != 0 ? inside | USE_ESCAPE : 0;
        return CXChildVisit_Continue;
    }
    scan->uses |= names(cursor, scan->variable) ? use_by(parent, cursor) : 0;
    return CXChildVisit_Recurse;
}

static unsigned uses_in(CXCursor cursor, CXCursor variable)
{
    Scan scan = { variable, clang_getNullCursor(), names(cursor, variable) ? USE_READ : 0 };

    clang_visitChildren(cursor, note_use, &scan);
    return scan.uses;
}

bool usage_may_change(CXCursor function, CXCursor variable)
{
    CXType type = type_of(variable);

    return is_reference(type) ||
           (!clang_isConstQualifiedType(type) && (uses_in(function, variable) & USE_CHANGE));
}

typedef struct {
    CXCursor variable;
    const char *name;
    unsigned first;
    unsigned end;
} Rivalry;

static enum CXChildVisitResult find_rival(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData data)
{
    const Rivalry *rivalry = data;
    Span span = cursor_span(cursor);
    g_autofree char *name = cursor.kind == CXCursor_VarDecl ? cursor_name(cursor) : NULL;
    bool is_scope = clang_isStatement(cursor.kind) && cursor.kind != CXCursor_DeclStmt;

    if (span.start >= rivalry->end ||
        (span.end <= rivalry->end && (is_scope || clang_isExpression(cursor.kind)))) {
        return CXChildVisit_Continue;
    }
    return span.start > rivalry->first && g_strcmp0(name, rivalry->name) == 0
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

bool usage_is_hidden(CXCursor function, CXCursor variable, CXCursor statement)
{
    g_autofree char *name = cursor_name(variable);
    Rivalry rivalry = { variable, name, cursor_span(variable).end, cursor_span(statement).start };

    return *name == '\0' || clang_visitChildren(function, find_rival, &rivalry) != 0;
}

typedef enum { FATE_OPEN, FATE_READ, FATE_REPLACED } Fate;

static Fate fate_in(CXCursor statement, CXCursor variable);

static Fate fate_in_turn(const GArray *statements, guint first, CXCursor variable)
{
    Fate fate = FATE_OPEN;
    bool may_be_skipped = false;

    for (guint i = first; fate == FATE_OPEN && i < statements->len; i++) {
        CXCursor statement = g_array_index(statements, CXCursor, i);

        fate = fate_in(statement, variable);
        may_be_skipped |=
            !cursor_is_loop(statement) &&
            (statement.kind == CXCursor_BreakStmt || cursor_holds(statement, CXCursor_BreakStmt) ||
             cursor_holds(statement, CXCursor_ContinueStmt));
    }
    return fate == FATE_REPLACED && may_be_skipped ? FATE_OPEN : fate;
}

/* Returns what first becomes of the value that the variable has as `statement` begins. */
static Fate fate_in(CXCursor statement, CXCursor variable)
{
    g_autoptr(GArray) children = cursor_children(statement);
    CXCursor first = cursor_child(statement, 0);
    ForParts parts;

    if (uses_in(statement, variable) == 0) {
        return FATE_OPEN;
    }
    if (is_assignment(statement) && names(first, variable)) {
        return uses_in(cursor_child(statement, 1), variable) == 0 ? FATE_REPLACED : FATE_READ;
    }
    if (statement.kind == CXCursor_CompoundStmt ||
        cursor_binary(statement) == CXBinaryOperator_Comma) {
        return fate_in_turn(children, 0, variable);
    }
    if (statement.kind == CXCursor_ForStmt && cursor_for_parts(statement, &parts) &&
        !clang_Cursor_isNull(parts.init) && fate_in(parts.init, variable) == FATE_REPLACED) {
        return FATE_REPLACED;
    }
    bool is_read = !cursor_is_loop(statement) && statement.kind != CXCursor_IfStmt;

    for (guint i = 0; !is_read && i < children->len; i++) {
        is_read = fate_in(g_array_index(children, CXCursor, i), variable) == FATE_READ;
    }
    return is_read ? FATE_READ : FATE_OPEN;
}

/* Returns what becomes of the value that `statement` leaves, as far as the end of `around`. */
static Fate fate_after(CXCursor around, CXCursor statement, CXCursor variable)
{
    g_autoptr(GArray) children = cursor_children(around);
    Span own = cursor_span(statement);
    guint at = 0;

    if (cursor_span(around).start == own.start && around.kind == statement.kind) {
        return FATE_OPEN;
    }
    while (at + 1 < children->len &&
           cursor_span(g_array_index(children, CXCursor, at)).end <= own.start) {
        at++;
    }
    Fate fate = at < children->len
                    ? fate_after(g_array_index(children, CXCursor, at), statement, variable)
                    : FATE_READ;

    if (fate != FATE_OPEN || around.kind == CXCursor_IfStmt || !clang_isStatement(around.kind)) {
        return fate;
    }
    if (around.kind == CXCursor_CompoundStmt) {
        return fate_in_turn(children, at + 1, variable);
    }
    /* A loop runs all its parts again, unless the variable is one of them. */
    for (guint i = 0; cursor_span(variable).start < cursor_span(cursor_last_child(around)).start &&
                      i < children->len;
         i++) {
        fate =
            fate_in(g_array_index(children, CXCursor, i), variable) == FATE_READ ? FATE_READ : fate;
    }
    return fate;
}

bool usage_is_dead_after(CXCursor function, CXCursor variable, CXCursor statement)
{
    CXType type = type_of(variable);
    bool is_own =
        variable.kind == CXCursor_ParmDecl ||
        (variable.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(variable) == 0);
    Scan outside = { variable, statement, 0 };

    if (!is_own || is_reference(type) || cursor_holds(function, CXCursor_GotoStmt) ||
        (form_of(type) == FORM_CLASS && !clang_isPODType(type) &&
         class_defines(type, SPECIAL_DESTRUCTOR))) {
        return false;
    }
    clang_visitChildren(function, note_use, &outside);
    return !(outside.uses & USE_ESCAPE) &&
           fate_after(cursor_last_child(function), statement, variable) != FATE_READ;
}
