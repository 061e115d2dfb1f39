/* Compares the declared extent of a parameter with that of each argument, term by term. */
#include "translators/clang/arguments.h"

#include "translators/clang/usage.h"

struct Arguments {
    GHashTable *uses;
    GHashTable *calls;   /* by function: a GArray of its calls */
    GHashTable *named;   /* by function: how often, calls included */
    GHashTable *answers; /* by parameter */
};

static enum CXChildVisitResult note_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data)
{
    const Arguments *arguments = data;
    CXCursor name =
        cursor.kind == CXCursor_CallExpr ? cursor_strip(cursor_child(cursor, 0)) : cursor;
    CXCursor function = name.kind == CXCursor_DeclRefExpr
                            ? clang_getCanonicalCursor(clang_getCursorReferenced(name))
                            : clang_getNullCursor();

    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    if (function.kind == CXCursor_FunctionDecl && cursor.kind == CXCursor_CallExpr) {
        GArray *calls = g_hash_table_lookup(arguments->calls, &function);

        if (calls == NULL) {
            calls = g_array_new(FALSE, FALSE, sizeof cursor);
            cursor_table_insert(arguments->calls, function, calls);
        }
        g_array_append_val(calls, cursor);
    } else if (function.kind == CXCursor_FunctionDecl) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(arguments->named, &function));

        cursor_table_insert(arguments->named, function, GUINT_TO_POINTER(count + 1));
    }
    return CXChildVisit_Recurse;
}

Arguments *arguments_new(const Unit *unit, GHashTable *uses)
{
    Arguments arguments = { uses, cursor_table_new((GDestroyNotify)g_array_unref),
                            cursor_table_new(NULL), cursor_table_new(NULL) };

    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), note_call, &arguments);
    return g_memdup2(&arguments, sizeof arguments);
}

void arguments_free(Arguments *arguments)
{
    if (arguments != NULL) {
        g_hash_table_unref(arguments->calls);
        g_hash_table_unref(arguments->named);
        g_hash_table_unref(arguments->answers);
        g_free(arguments);
    }
}

const GArray *arguments_calls(const Arguments *arguments, CXCursor function)
{
    function = clang_getCanonicalCursor(function);
    const GArray *calls = g_hash_table_lookup(arguments->calls, &function);

    return clang_getCursorLinkage(function) == CXLinkage_Internal && calls != NULL &&
                   calls->len == GPOINTER_TO_UINT(g_hash_table_lookup(arguments->named, &function))
               ? calls
               : NULL;
}

void arguments_promise(Arguments *arguments, CXCursor param)
{
    cursor_table_insert(arguments->answers, param, GINT_TO_POINTER(true));
}

/* Returns what `call` passes for `variable`, or a null cursor if that is none of its parameters. */
static CXCursor argument_for(CXCursor call, CXCursor variable)
{
    CXCursor function = clang_getCursorDefinition(clang_getCursorReferenced(call));

    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        if (clang_equalCursors(clang_Cursor_getArgument(function, (unsigned)i), variable)) {
            return clang_Cursor_getArgument(call, (unsigned)i);
        }
    }
    return clang_getNullCursor();
}

static bool have_one_type(CXCursor a, CXCursor b)
{
    return clang_getCanonicalType(clang_getCursorType(a)).kind ==
           clang_getCanonicalType(clang_getCursorType(b)).kind;
}

/* `inner` is in the callee's names, and `outer` in the caller's. */
static bool is_same_value(const Arguments *arguments, CXCursor call, CXCursor inner, CXCursor outer)
{
    Number a;
    Number b;

    inner = cursor_strip(inner);
    outer = cursor_strip(outer);
    if (cursor_evaluate(inner, &a) && cursor_evaluate(outer, &b)) {
        return !a.is_real && !b.is_real && a.integer == b.integer;
    }
    if (inner.kind == CXCursor_BinaryOperator) {
        return cursor_binary(inner) == cursor_binary(outer) && !cursor_is_assignment(inner) &&
               have_one_type(inner, outer) &&
               is_same_value(arguments, call, cursor_child(inner, 0), cursor_child(outer, 0)) &&
               is_same_value(arguments, call, cursor_child(inner, 1), cursor_child(outer, 1));
    }
    CXCursor variable = usage_variable(outer);
    CXCursor passed = argument_for(call, usage_variable(inner));

    return !clang_Cursor_isNull(variable) && !clang_Cursor_isNull(passed) &&
           clang_equalCursors(usage_variable(passed), variable) && have_one_type(inner, outer) &&
           usage_of(arguments->uses, variable) == 0 &&
           clang_getCursorLinkage(variable) != CXLinkage_External;
}

static bool passes_as_declared(Arguments *arguments, CXCursor call, CXCursor param)
{
    CXCursor array = usage_variable(argument_for(call, param));

    if (clang_Cursor_isNull(array) || clang_Cursor_getStorageClass(array) == CX_SC_Extern ||
        (array.kind == CXCursor_ParmDecl && !arguments_are_as_declared(arguments, array))) {
        return false;
    }
    Declarator inner = cursor_declarator(param);
    Declarator outer = cursor_declarator(array);
    bool holds = inner.rank == outer.rank && inner.element.kind == outer.element.kind &&
                 clang_Type_getSizeOf(inner.element) == clang_Type_getSizeOf(outer.element);

    for (int dim = 0; holds && dim < inner.rank; dim++) {
        const Dimension *a = &inner.dimensions[dim];
        const Dimension *b = &outer.dimensions[dim];

        holds = a->kind == b->kind &&
                (a->kind == DIMENSION_CONSTANT
                     ? a->constant == b->constant
                     : a->kind == DIMENSION_VARIABLE &&
                           is_same_value(arguments, call, a->expression, b->expression));
    }
    return holds;
}

bool arguments_are_as_declared(Arguments *arguments, CXCursor param)
{
    const GArray *calls = arguments_calls(arguments, clang_getCursorSemanticParent(param));
    void *answer = NULL;

    if (usage_of(arguments->uses, param) != 0 ||
        g_hash_table_lookup_extended(arguments->answers, &param, NULL, &answer)) {
        return answer != NULL;
    }
    bool holds = calls != NULL;

    cursor_table_insert(arguments->answers, param, NULL); /* for a function that calls itself */
    for (guint i = 0; holds && i < calls->len; i++) {
        holds = passes_as_declared(arguments, g_array_index(calls, CXCursor, i), param);
    }
    cursor_table_insert(arguments->answers, param, GINT_TO_POINTER(holds));
    return holds;
}
