/*
 * Steensgaard's analysis: each assignment of a pointer joins two families, wherever it stands. The
 * members of a struct are not told apart.
 */
#include "translators/c/program/origins.h"

#include "translators/c/lower/library.h"
#include "translators/c/lower/lower.h"
#include "translators/clang/usage.h"

#include <string.h>

#define MAX_CHAIN 16
#define UNKNOWN (ORIGIN_OUTSIDE | ORIGIN_FOREIGN)

typedef struct {
    int parent; /* itself, if it stands for its family */
    int target; /* 0 until it is asked for */
    unsigned flags;
    unsigned target_flags; /* what holds for all that can be reached from it */
} Node;

struct Origins {
    GArray *nodes;
    GHashTable *named; /* by variable, and by function for its result */
    bool has_main;
    bool names_other_files; /* a function that is neither its own nor the system's */
    bool has_callbacks;     /* other code may call one of its functions, besides main() */
    bool loses_blocks;      /* other code may free some that it has allocated */
    CXCursor function;      /* being scanned */
    bool awaits_callee;     /* the next name is that of the function that is called */
};

static Node *node_at(const Origins *origins, int index)
{
    return &g_array_index(origins->nodes, Node, (guint)index);
}

static int add_node(Origins *origins, unsigned flags, unsigned target_flags)
{
    Node node = { (int)origins->nodes->len, 0, flags, target_flags };

    g_array_append_val(origins->nodes, node);
    return node.parent;
}

static int find(const Origins *origins, int index)
{
    while (node_at(origins, index)->parent != index) {
        Node *node = node_at(origins, index);

        index = node->parent = node_at(origins, node->parent)->parent;
    }
    return index;
}

static void add_flags(Origins *origins, int family, unsigned flags, unsigned target_flags)
{
    Node *node = node_at(origins, find(origins, family));
    bool is_news = (target_flags & ~node->target_flags) != 0;

    node->flags |= flags;
    node->target_flags |= target_flags;
    if (is_news && node->target != 0) {
        add_flags(origins, node->target, target_flags, target_flags);
    }
}

int origins_follow(Origins *origins, int family)
{
    family = find(origins, family);
    if (node_at(origins, family)->target == 0) {
        unsigned flags = node_at(origins, family)->target_flags;
        int target = add_node(origins, flags, flags);

        node_at(origins, family)->target = target;
    }
    return find(origins, node_at(origins, family)->target);
}

static int join(Origins *origins, int a, int b)
{
    int other = MAX(find(origins, a), find(origins, b));

    /* The older stands for both, so a family keeps its number when a question adds a node to it. */
    a = MIN(find(origins, a), find(origins, b));
    b = other;
    if (a != b) {
        Node gone = *node_at(origins, b);

        node_at(origins, b)->parent = a;
        if (gone.target != 0) {
            join(origins, origins_follow(origins, a), gone.target);
        }
        add_flags(origins, a, gone.flags, gone.target_flags);
    }
    return find(origins, a);
}

static int named(Origins *origins, CXCursor key, unsigned flags, unsigned target_flags)
{
    int index = GPOINTER_TO_INT(g_hash_table_lookup(origins->named, &key));

    if (index == 0) {
        index = add_node(origins, flags, target_flags);
        cursor_table_insert(origins->named, key, GINT_TO_POINTER(index));
    }
    return find(origins, index);
}

/* What other files may do to something that they can name. */
static unsigned exposure(const Origins *origins, CXCursor declaration)
{
    if (clang_getCursorLinkage(declaration) != CXLinkage_External) {
        return 0;
    }
    return origins->has_main && clang_Cursor_getStorageClass(declaration) != CX_SC_Extern
               ? ORIGIN_OUTSIDE
               : UNKNOWN;
}

int origins_of_variable(Origins *origins, CXCursor variable)
{
    variable = clang_getCanonicalCursor(variable);
    unsigned exposed = exposure(origins, variable);
    unsigned kept = clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ? ORIGIN_STATIC : 0;

    return named(origins, variable, kept != 0 ? kept | (exposed & ORIGIN_OUTSIDE) : 0,
                 exposed | (kept != 0 ? ORIGIN_KEPT : 0) | (exposed != 0 ? ORIGIN_ESCAPED : 0));
}

static int result_of(Origins *origins, CXCursor function)
{
    return named(origins, clang_getCanonicalCursor(function), 0, 0);
}

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool may_hold_pointers(CXCursor cursor)
{
    return cursor_is_pointer(cursor) || type_of(cursor).kind == CXType_Record;
}

/* An array parameter is a pointer, but libclang gives it the type that it was declared with. */
static bool is_array(CXCursor lvalue)
{
    return cursor_is_pointer(lvalue) && type_of(lvalue).kind != CXType_Pointer &&
           usage_variable(lvalue).kind != CXCursor_ParmDecl;
}

int origins_of_place(Origins *origins, CXCursor lvalue)
{
    lvalue = cursor_strip(lvalue);
    CXCursor first = cursor_child(lvalue, 0);

    if (!clang_Cursor_isNull(usage_variable(lvalue))) {
        return origins_of_variable(origins, usage_variable(lvalue));
    }
    switch (lvalue.kind) {
    case CXCursor_ArraySubscriptExpr:
        return origins_of_target(origins,
                                 cursor_is_pointer(first) ? first : cursor_child(lvalue, 1));
    case CXCursor_MemberRefExpr:
        return (cursor_is_pointer(first) ? origins_of_target : origins_of_place)(origins, first);
    case CXCursor_UnaryOperator:
        return origins_of_target(origins, first);
    case CXCursor_StringLiteral:
        return add_node(origins, ORIGIN_FOREIGN, 0);
    default:
        return add_node(origins, UNKNOWN, UNKNOWN);
    }
}

static int target_of_call(Origins *origins, CXCursor call)
{
    CXCursor definition = call_definition(call);
    LibraryKind kind = library_kind(call);
    CXCursor first = clang_Cursor_getArgument(call, 0);

    if (!clang_Cursor_isNull(definition)) {
        return origins_follow(origins, result_of(origins, definition));
    }
    if (kind == LIBRARY_UNKNOWN) {
        return add_node(origins, UNKNOWN, UNKNOWN);
    }
    int block = add_node(origins, kind == LIBRARY_ALLOCATES ? ORIGIN_HEAP : 0, 0);

    return cursor_is_pointer(first) && library_takes_data(first)
               ? join(origins, block, origins_of_target(origins, first))
               : block;
}

/* Returns what any of the expression's operands points to. */
static int target_of_operands(Origins *origins, CXCursor expression)
{
    g_autoptr(GArray) operands = cursor_children(expression);
    int family = add_node(origins, 0, 0);

    for (guint i = 0; i < operands->len; i++) {
        CXCursor operand = g_array_index(operands, CXCursor, i);
        bool is_designated = type_of(operand).kind == CXType_Void;

        if (clang_isExpression(operand.kind) && (is_designated || may_hold_pointers(operand))) {
            family =
                join(origins, family,
                     (is_designated ? target_of_operands : origins_of_target)(origins, operand));
        }
    }
    return family;
}

/* For a struct, this is what the pointers in it point to. */
int origins_of_target(Origins *origins, CXCursor expression)
{
    Number number;

    expression = cursor_strip(expression);
    enum CXUnaryOperatorKind unary = cursor_unary(expression);

    if (!may_hold_pointers(expression)) { /* a number, which a cast makes a pointer of */
        return cursor_evaluate(expression, &number) && number.integer == 0
                   ? add_node(origins, 0, 0)
                   : add_node(origins, UNKNOWN, UNKNOWN);
    }
    if (unary == CXUnaryOperator_AddrOf) {
        return origins_of_place(origins, cursor_child(expression, 0));
    }
    switch (unary == CXUnaryOperator_Deref ? CXCursor_DeclRefExpr : expression.kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_StringLiteral:
        return is_array(expression)
                   ? origins_of_place(origins, expression)
                   : origins_follow(origins, origins_of_place(origins, expression));
    case CXCursor_CallExpr:
        return target_of_call(origins, expression);
    case CXCursor_CStyleCastExpr:
        return origins_of_target(origins, cursor_last_child(expression));
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
    case CXCursor_InitListExpr:
        return target_of_operands(origins, expression);
    default:
        return add_node(origins, UNKNOWN, UNKNOWN);
    }
}

static void flow(Origins *origins, int into, CXCursor value)
{
    if (may_hold_pointers(value)) {
        int source = origins_of_target(origins, value);

        join(origins, origins_follow(origins, into), source);
    }
}

static void escape(Origins *origins, CXCursor value)
{
    if (may_hold_pointers(value)) {
        add_flags(origins, origins_of_target(origins, value), ORIGIN_OUTSIDE | ORIGIN_ESCAPED,
                  UNKNOWN | ORIGIN_ESCAPED);
    }
}

static void scan_call(Origins *origins, CXCursor call)
{
    CXCursor definition = call_definition(call);
    LibraryKind kind = library_kind(call);

    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);
        CXCursor first = clang_Cursor_getArgument(call, 0);

        if (!clang_Cursor_isNull(definition) && i < clang_Cursor_getNumArguments(definition)) {
            flow(origins,
                 origins_of_variable(origins, clang_Cursor_getArgument(definition, (unsigned)i)),
                 argument);
        } else if (kind == LIBRARY_UNKNOWN) {
            escape(origins, argument);
            if (library_gives_buffer(call) && may_hold_pointers(argument)) {
                add_flags(origins, origins_of_target(origins, argument), ORIGIN_STREAMED, 0);
            }
        } else if (i > 0 && library_takes_data(argument) && library_takes_data(first) &&
                   library_writes(call, 0)) { /* it may copy pointers */
            int from = origins_follow(origins, origins_of_target(origins, argument));

            join(origins, origins_follow(origins, origins_of_target(origins, first)), from);
        }
    }
}

/* What a `restrict` pointer points to is reached in no other way while the function runs. */
static void expose(Origins *origins, CXCursor function, unsigned flags)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, (unsigned)i);
        g_autofree char *type = string_take(clang_getTypeSpelling(clang_getCursorType(param)));

        add_flags(origins, origins_follow(origins, origins_of_variable(origins, param)),
                  strstr(type, "restrict") != NULL ? flags & ORIGIN_FOREIGN : flags, flags);
    }
    add_flags(origins, origins_follow(origins, result_of(origins, function)),
              flags & ORIGIN_OUTSIDE ? ORIGIN_OUTSIDE | ORIGIN_ESCAPED : 0, flags);
}

static bool is_other_files_function(CXCursor declaration)
{
    g_autofree char *name = cursor_name(declaration);

    return declaration.kind == CXCursor_FunctionDecl &&
           clang_Cursor_isNull(clang_getCursorDefinition(declaration)) &&
           !clang_Location_isInSystemHeader(
               clang_getCursorLocation(clang_getCanonicalCursor(declaration))) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
           !g_str_has_prefix(name, "__builtin_") && !g_str_has_prefix(name, "omp_");
}

static enum CXChildVisitResult scan(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                    CXClientData data)
{
    Origins *origins = data;
    CXCursor first = clang_isDeclaration(cursor.kind) || clang_isPreprocessing(cursor.kind)
                         ? clang_getNullCursor()
                         : cursor_child(cursor, 0);

    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    if (clang_isExpression(cursor.kind) && cursor.kind != CXCursor_UnexposedExpr &&
        may_hold_pointers(cursor)) {
        origins_of_target(origins,
                          cursor); /* `c ? p : q` joins two families, and no later question may */
    }
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
        origins->function = cursor;
        origins->has_callbacks |= !function_is_main(cursor) &&
                                  (exposure(origins, cursor) != 0 || clang_Cursor_hasAttrs(cursor));
        expose(origins, cursor, function_is_main(cursor) ? UNKNOWN : exposure(origins, cursor));
    } else if (cursor.kind == CXCursor_VarDecl) {
        flow(origins, origins_of_variable(origins, cursor),
             clang_Cursor_getVarDeclInitializer(cursor));
    } else if (cursor.kind == CXCursor_ReturnStmt) {
        flow(origins, result_of(origins, origins->function), first);
    } else if (cursor.kind == CXCursor_CallExpr) {
        scan_call(origins, cursor);
        origins->awaits_callee = cursor_strip(first).kind == CXCursor_DeclRefExpr;
    } else if (cursor_binary(cursor) == CXBinaryOperator_Assign && may_hold_pointers(cursor)) {
        flow(origins, origins_of_place(origins, first), cursor_child(cursor, 1));
    } else if (cursor.kind == CXCursor_CStyleCastExpr && !may_hold_pointers(cursor) &&
               type_of(cursor).kind != CXType_Void) {
        escape(origins, cursor_last_child(cursor));
    } else if (cursor.kind == CXCursor_StmtExpr || cursor.kind == CXCursor_CompoundLiteralExpr) {
        escape(origins, cursor.kind == CXCursor_StmtExpr ? cursor_last_child(first)
                                                         : cursor_last_child(cursor));
    } else if (cursor.kind == CXCursor_DeclRefExpr) {
        if (!origins->awaits_callee &&
            !clang_Cursor_isNull(call_definition(cursor))) { /* anyone may call it */
            expose(origins, call_definition(cursor), UNKNOWN);
            origins->has_callbacks = true;
        }
        origins->has_callbacks |= function_is_main(clang_getCursorReferenced(cursor));
        origins->names_other_files |= is_other_files_function(clang_getCursorReferenced(cursor));
        origins->awaits_callee = false;
    }
    return CXChildVisit_Recurse;
}

Origins *origins_new(const Unit *unit)
{
    Origins *origins = g_new0(Origins, 1);
    g_autoptr(GArray) functions = unit_functions(unit);

    origins->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    origins->named = cursor_table_new(NULL);
    add_node(origins, 0, 0); /* so that no family is 0 */
    for (guint i = 0; i < functions->len; i++) {
        origins->has_main |= function_is_main(g_array_index(functions, CXCursor, i));
    }
    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), scan, origins);
    for (int i = 0; i < (int)origins->nodes->len; i++) {
        unsigned flags = origins_flags(origins, i);

        origins->loses_blocks |= (flags & ORIGIN_HEAP) && (flags & ORIGIN_ESCAPED);
    }
    return origins;
}

void origins_free(Origins *origins)
{
    if (origins != NULL) {
        g_array_unref(origins->nodes);
        g_hash_table_unref(origins->named);
        g_free(origins);
    }
}

unsigned origins_flags(Origins *origins, int family)
{
    return node_at(origins, find(origins, family))->flags;
}

/* A program in one file runs no code that could call its functions with other memory. */
static bool is_whole_program(const Origins *origins)
{
    return origins->has_main && !origins->names_other_files;
}

bool origins_may_be_foreign(Origins *origins, int family)
{
    return (origins_flags(origins, family) &
            (is_whole_program(origins) ? ORIGIN_FOREIGN : UNKNOWN)) != 0;
}

/* A block that another file has freed stays on record, and that file's next may take its place. */
bool origins_is_on_record(Origins *origins, int family)
{
    unsigned flags = origins_flags(origins, family);

    return !(flags & ORIGIN_FOREIGN) && (flags & (ORIGIN_HEAP | ORIGIN_STATIC)) &&
           !(origins->loses_blocks && origins_may_be_foreign(origins, family));
}

/* A chain of targets may end in a loop. One that is too long to follow may reach anything. */
static bool reaches(const Origins *origins, int from, int family)
{
    int chain[MAX_CHAIN];

    for (int length = 0; length < MAX_CHAIN; length++) {
        from = node_at(origins, find(origins, from))->target;
        chain[length] = from = find(origins, from);
        for (int i = 0; i < length; i++) {
            from = chain[i] == from ? 0 : from;
        }
        if (from == 0 || from == family) {
            return from == family;
        }
    }
    return true;
}

bool origins_outlives(Origins *origins, int family, CXCursor function)
{
    bool is_last = function_is_main(function) && !origins->has_callbacks;
    bool outlives = (origins_flags(origins, family) &
                     (UNKNOWN | (is_last ? 0 : ORIGIN_STATIC | ORIGIN_KEPT))) != 0 ||
                    reaches(origins, result_of(origins, function), family);

    for (int i = 0; !outlives && i < clang_Cursor_getNumArguments(function); i++) {
        outlives = reaches(
            origins, origins_of_variable(origins, clang_Cursor_getArgument(function, (unsigned)i)),
            family);
    }
    return outlives;
}
