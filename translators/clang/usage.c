/* Finds what code does with its variables. */
#include "translators/clang/usage.h"

#include "translators/clang/ast/classes.h"
#include "translators/clang/ast/syntax.h"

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

typedef struct {
    CXCursor variable;
    CXCursor skipped;
    bool in_lambda;
    unsigned *uses;
} Scan;

/* libclang does not show references being bound, so one may be to all that is not plainly read or
 * assigned. */
static unsigned use_by(CXCursor parent, CXCursor name)
{
    bool is_scalar = type_of(name).kind == CXType_Vector || form_of(type_of(name)) == FORM_NUMBER ||
                     form_of(type_of(name)) == FORM_POINTER;

    if (parent.kind == CXCursor_UnexposedExpr &&
        (is_scalar || clang_isConstQualifiedType(type_of(parent)))) {
        return clang_isConstQualifiedType(type_of(parent)) ? USE_LENT : 0;
    }
    return is_scalar && (cursor_is_assignment(parent) || cursor_is_step(parent)) ? USE_ASSIGNED
                                                                                 : USE_ADDRESSED;
}

static enum CXChildVisitResult note_binding(CXCursor cursor, CXCursor parent, CXClientData table)
{
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? usage_variable(cursor) : clang_getNullCursor();
    bool is_object = form_of(cursor_object_type(variable)) == FORM_NUMBER ||
                     form_of(cursor_object_type(variable)) == FORM_POINTER;

    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    if (is_object && use_by(parent, cursor) == USE_ADDRESSED &&
        !clang_isConstQualifiedType(type_of(cursor))) {
        cursor_table_insert(table, variable,
                            GUINT_TO_POINTER(usage_of(table, variable) | USE_ADDRESSED));
    }
    return CXChildVisit_Recurse;
}

void usage_scan_references(GHashTable *table, CXCursor root)
{
    clang_visitChildren(root, note_binding, table);
}

static enum CXChildVisitResult note_cpp_use(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Scan *scan = data;

    if (cursor.kind == scan->skipped.kind &&
        cursor_span(cursor).start == cursor_span(scan->skipped).start) {
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_LambdaExpr) {
        clang_visitChildren(cursor, note_cpp_use,
                            &(Scan){ scan->variable, scan->skipped, true, scan->uses });
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_DeclRefExpr &&
        clang_equalCursors(clang_getCursorReferenced(cursor), scan->variable)) {
        *scan->uses |= use_by(parent, cursor) | (scan->in_lambda ? USE_LENT : 0);
    }
    return CXChildVisit_Recurse;
}

unsigned usage_in_cpp(CXCursor function, CXCursor skipped, CXCursor variable)
{
    unsigned uses = 0;

    clang_visitChildren(function, note_cpp_use, &(Scan){ variable, skipped, false, &uses });
    return uses;
}

CXCursor usage_array_aliased(CXCursor variable)
{
    CXCursor element = cursor_strip(clang_Cursor_getVarDeclInitializer(variable));
    CXCursor array = usage_variable(cursor_child(element, 0));
    Number unused;

    return variable.kind == CXCursor_VarDecl && type_of(variable).kind == CXType_LValueReference &&
                   element.kind == CXCursor_ArraySubscriptExpr && array.kind == CXCursor_VarDecl &&
                   type_of(array).kind == CXType_ConstantArray &&
                   is_same_type(pointee_of(type_of(variable)), type_of(element)) &&
                   cursor_evaluate(cursor_child(element, 1), &unused)
               ? array
               : clang_getNullCursor();
}

static bool is_of_array(CXCursor expression, CXCursor array)
{
    CXCursor variable = usage_variable(expression);

    return !clang_Cursor_isNull(variable) &&
           (clang_equalCursors(variable, array) ||
            clang_equalCursors(usage_array_aliased(variable), array));
}

static enum CXChildVisitResult find_array_use(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Scan *scan = data;
    bool is_set = cursor_binary(parent) == CXBinaryOperator_Assign &&
                  cursor.kind == CXCursor_DeclRefExpr &&
                  cursor.data[1] == cursor_child(parent, 0).data[1] &&
                  is_reference(type_of(usage_variable(cursor)));
    bool may_repeat =
        (cursor_is_loop(cursor) && cursor.data[1] != scan->skipped.data[1] &&
         cursor_contains(cursor, scan->skipped) && !cursor_contains(cursor, scan->variable)) ||
        cursor.kind == CXCursor_LabelStmt;

    if (may_repeat) {
        return CXChildVisit_Break;
    }
    if ((cursor.kind == scan->skipped.kind && cursor.data[1] == scan->skipped.data[1]) ||
        clang_equalCursors(usage_array_aliased(cursor), scan->variable) ||
        (is_set && cursor_span(cursor).start < cursor_span(scan->skipped).start)) {
        return CXChildVisit_Continue;
    }
    return is_of_array(cursor, scan->variable) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool usage_is_array_of(CXCursor function, CXCursor statement, CXCursor array)
{
    return array.kind == CXCursor_VarDecl && type_of(array).kind == CXType_ConstantArray &&
           clang_Cursor_hasVarDeclGlobalStorage(array) == 0 &&
           clang_visitChildren(function, find_array_use,
                               &(Scan){ array, statement, false, NULL }) == 0;
}

bool usage_may_change(CXCursor function, CXCursor variable)
{
    CXType type = type_of(variable);

    return is_reference(type) || (!clang_isConstQualifiedType(type) &&
                                  (usage_in_cpp(function, clang_getNullCursor(), variable) &
                                   (USE_ASSIGNED | USE_ADDRESSED)));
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
