/*
 * Divergence analysis. A variable is uniform if every value that it is given is made of constants,
 * shared variables and uniform ones, under tests that are uniform too.
 */
#include "translators/omp/regions/uniform.h"

#include "translators/c/arrays/frame.h"
#include "translators/clang/ast/syntax.h"
#include "translators/clang/usage.h"

typedef struct {
    const Source *source;
    const Construct *loop;
    GHashTable *assumed; /* the variables that are being looked at, or have been found uniform */
} Study;

typedef struct {
    const Study *study;
    CXCursor variable;
    bool is_divergent; /* the threads may not all come here */
    bool *holds;
} Walk;

static bool is_uniform_variable(const Study *study, CXCursor variable);

/* A parameter of a function that calls the orphan is each thread's own too. */
static bool is_own(const Study *study, CXCursor variable)
{
    return source_is_threadprivate(study->source, variable) ||
           construct_gives_each_thread(study->loop, variable);
}

static bool is_uniform(const Study *study, CXCursor expression)
{
    g_autoptr(GArray) operands = cursor_children(expression);
    CXCursor variable = expression.kind == CXCursor_DeclRefExpr ? usage_variable(expression)
                                                                : clang_getNullCursor();
    bool is = (clang_Cursor_isNull(variable) || is_uniform_variable(study, variable)) &&
              (expression.kind != CXCursor_CallExpr || call_is_math(expression)) &&
              expression.kind != CXCursor_CXXNewExpr && !cursor_is_step(expression) &&
              !cursor_is_assignment(expression);

    for (guint i = 0; is && i < operands->len; i++) {
        is = is_uniform(study, g_array_index(operands, CXCursor, i));
    }
    return is;
}

/* Returns the part of a statement or an operator that decides whether the others run. */
static CXCursor test_of(CXCursor cursor)
{
    ForParts parts;

    if (cursor.kind == CXCursor_ForStmt) {
        return cursor_for_parts(cursor, &parts) ? parts.condition : cursor;
    }
    return cursor.kind == CXCursor_DoStmt ? cursor_child(cursor, 1)
           : cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_SwitchStmt ||
                   cursor.kind == CXCursor_WhileStmt ||
                   cursor.kind == CXCursor_ConditionalOperator ||
                   cursor_binary(cursor) == CXBinaryOperator_LAnd ||
                   cursor_binary(cursor) == CXBinaryOperator_LOr
               ? cursor_child(cursor, 0)
               : clang_getNullCursor();
}

static bool parts_threads(const Source *source, CXCursor statement)
{
    g_autoptr(GPtrArray) marks = source_marks_on(source, statement);
    bool does = false;

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        does |= directive != NULL && !directive->is_standalone &&
                directive->kind != DIRECTIVE_PARALLEL && directive->kind != DIRECTIVE_HINT;
    }
    return does;
}

static bool may_assign(CXCursor code, CXCursor variable)
{
    g_autoptr(GHashTable) uses = usage_table_new();

    usage_scan(uses, code);
    return usage_of(uses, variable) != 0 || cursor_contains(code, variable);
}

static void walk_code(Walk walk, CXCursor cursor)
{
    const Study *study = walk.study;
    g_autoptr(GArray) children = cursor_children(cursor);
    CXCursor test = test_of(cursor);
    bool declares = clang_equalCursors(clang_getCanonicalCursor(cursor), walk.variable);
    CXCursor value =
        declares ? clang_Cursor_getVarDeclInitializer(cursor) : cursor_child(cursor, 1);

    if (!*walk.holds || !may_assign(cursor, walk.variable)) {
        return;
    }
    walk.is_divergent |= parts_threads(study->source, cursor) ||
                         (!clang_Cursor_isNull(test) && !is_uniform(study, test));
    if (declares || ((cursor_is_assignment(cursor) || cursor_is_step(cursor)) &&
                     clang_equalCursors(usage_variable(cursor_child(cursor, 0)), walk.variable))) {
        *walk.holds = (declares || !walk.is_divergent) && is_uniform(study, value);
    }
    for (guint i = 0; i < children->len; i++) {
        walk_code(walk, g_array_index(children, CXCursor, i));
    }
}

static bool are_arguments_uniform(const Study *study, CXCursor param)
{
    CXCursor function = clang_getCursorSemanticParent(param);
    const GArray *calls = arguments_calls(study->source->arguments, function);
    bool are = calls != NULL;

    for (int i = 0; are && i < clang_Cursor_getNumArguments(function); i++) {
        for (guint k = 0;
             are && clang_equalCursors(clang_Cursor_getArgument(function, (unsigned)i), param) &&
             k < calls->len;
             k++) {
            are = is_uniform(
                study, clang_Cursor_getArgument(g_array_index(calls, CXCursor, k), (unsigned)i));
        }
    }
    return are;
}

typedef struct {
    const Construct *loop;
    CXCursor variable;
    CXCursor found;
} Counted;

/* Finds the sequential loop around ours that the variable counts. Its other uses are then no
 * matter. */
static enum CXChildVisitResult find_counted(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    Counted *counted = data;
    ForParts parts;

    if (cursor.kind == CXCursor_ForStmt && cursor_for_parts(cursor, &parts) &&
        cursor_contains(parts.body, counted->loop->statement) &&
        clang_equalCursors(loop_counter(&parts), counted->variable)) {
        counted->found = cursor;
    }
    return cursor_contains(cursor, counted->loop->statement) ? CXChildVisit_Recurse
                                                             : CXChildVisit_Continue;
}

static bool is_uniform_variable(const Study *study, CXCursor variable)
{
    const Construct *loop = study->loop;

    if (!is_own(study, variable) || g_hash_table_contains(study->assumed, &variable)) {
        return true;
    }
    Counted counted = { loop, variable,
                        loop->team != NULL
                            ? loop->team->statement
                            : cursor_last_child(clang_getCursorSemanticParent(variable)) };
    bool holds = !source_is_threadprivate(study->source, variable) &&
                 !is_reference(type_of(variable)) &&
                 (declares_pointer(variable) || form_of(type_of(variable)) == FORM_NUMBER) &&
                 !(usage_of(study->source->uses, variable) & USE_ADDRESSED);

    cursor_table_insert(study->assumed, variable, NULL);
    clang_visitChildren(loop->function, find_counted, &counted);
    holds = holds && (variable.kind != CXCursor_ParmDecl || loop->team != NULL ||
                      are_arguments_uniform(study, variable));
    walk_code((Walk){ study, variable, false, &holds }, counted.found);
    return holds;
}

bool variable_is_uniform(const Source *source, const Construct *loop, CXCursor variable)
{
    g_autoptr(GHashTable) assumed = cursor_table_new(NULL);

    return is_uniform_variable(&(Study){ source, loop, assumed }, variable);
}

bool loop_is_split_by_hand(const Source *source, const Construct *loop, const ForParts *parts)
{
    g_autoptr(GHashTable) assumed = cursor_table_new(NULL);
    CXCursor counter = loop_counter(parts);
    CXCursor first = parts->init.kind == CXCursor_DeclStmt
                         ? clang_Cursor_getVarDeclInitializer(counter)
                         : cursor_child(cursor_strip(parts->init), 1);

    return !clang_Cursor_isNull(counter) && !is_uniform(&(Study){ source, loop, assumed }, first);
}
