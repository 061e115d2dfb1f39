/*
 * Steensgaard's analysis: each assignment of a pointer joins two alias classes, wherever it stands.
 * The members of a struct are not told apart.
 */
#include "translators/c/program/points_to.h"

#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

#include <string.h>

#define MAX_CHAIN 16
#define UNKNOWN (CLASS_OUTSIDE | CLASS_FOREIGN)

typedef struct {
    int parent; /* itself, if it stands for its alias class */
    int target; /* 0 until it is asked for */
    unsigned flags;
    unsigned target_flags; /* what holds for all that can be reached from it */
} Node;

struct PointsTo {
    GArray *nodes;
    GHashTable *named; /* by variable, and by function for its result */
    bool is_one_class; /* as for C++, whose references and classes are not followed */
    bool has_main;
    bool names_other_files; /* a function that is neither its own nor the system's */
    bool has_callbacks;     /* other code may call one of its functions, besides main() */
    bool loses_blocks;      /* other code may free some that it has allocated */
    CXCursor function;      /* being scanned */
    bool awaits_callee;     /* the next name is that of the function that is called */
};

static Node *node_at(const PointsTo *points_to, int index)
{
    return &g_array_index(points_to->nodes, Node, (guint)index);
}

static int add_node(PointsTo *points_to, unsigned flags, unsigned target_flags)
{
    if (points_to->is_one_class) {
        return 1;
    }
    Node node = { (int)points_to->nodes->len, 0, flags, target_flags };

    g_array_append_val(points_to->nodes, node);
    return node.parent;
}

static int find(const PointsTo *points_to, int index)
{
    while (node_at(points_to, index)->parent != index) {
        Node *node = node_at(points_to, index);

        index = node->parent = node_at(points_to, node->parent)->parent;
    }
    return index;
}

static void add_flags(PointsTo *points_to, int alias_class, unsigned flags, unsigned target_flags)
{
    Node *node = node_at(points_to, find(points_to, alias_class));
    bool is_news = (target_flags & ~node->target_flags) != 0;

    node->flags |= flags;
    node->target_flags |= target_flags;
    if (is_news && node->target != 0) {
        add_flags(points_to, node->target, target_flags, target_flags);
    }
}

int points_to_follow(PointsTo *points_to, int alias_class)
{
    alias_class = find(points_to, alias_class);
    if (node_at(points_to, alias_class)->target == 0) {
        unsigned flags = node_at(points_to, alias_class)->target_flags;
        int target = add_node(points_to, flags, flags);

        node_at(points_to, alias_class)->target = target;
    }
    return find(points_to, node_at(points_to, alias_class)->target);
}

static int join(PointsTo *points_to, int a, int b)
{
    int other = MAX(find(points_to, a), find(points_to, b));

    /* The older stands for both, so an alias class keeps its number when a question adds a node to
     * it. */
    a = MIN(find(points_to, a), find(points_to, b));
    b = other;
    if (a != b) {
        Node gone = *node_at(points_to, b);

        node_at(points_to, b)->parent = a;
        if (gone.target != 0) {
            join(points_to, points_to_follow(points_to, a), gone.target);
        }
        add_flags(points_to, a, gone.flags, gone.target_flags);
    }
    return find(points_to, a);
}

static int named(PointsTo *points_to, CXCursor key, unsigned flags, unsigned target_flags)
{
    int index = GPOINTER_TO_INT(g_hash_table_lookup(points_to->named, &key));

    if (index == 0) {
        index = add_node(points_to, flags, target_flags);
        cursor_table_insert(points_to->named, key, GINT_TO_POINTER(index));
    }
    return find(points_to, index);
}

/* What other files may do to something that they can name. */
static unsigned exposure(const PointsTo *points_to, CXCursor declaration)
{
    if (clang_getCursorLinkage(declaration) != CXLinkage_External) {
        return 0;
    }
    return points_to->has_main && clang_Cursor_getStorageClass(declaration) != CX_SC_Extern
               ? CLASS_OUTSIDE
               : UNKNOWN;
}

int points_to_of_variable(PointsTo *points_to, CXCursor variable)
{
    variable = clang_getCanonicalCursor(variable);
    unsigned exposed = exposure(points_to, variable);
    unsigned kept = clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ? CLASS_STATIC : 0;

    return named(points_to, variable, kept != 0 ? kept | (exposed & CLASS_OUTSIDE) : 0,
                 exposed | (kept != 0 ? CLASS_KEPT : 0) | (exposed != 0 ? CLASS_ESCAPED : 0));
}

static int result_of(PointsTo *points_to, CXCursor function)
{
    return named(points_to, clang_getCanonicalCursor(function), 0, 0);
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

int points_to_of_place(PointsTo *points_to, CXCursor lvalue)
{
    lvalue = cursor_strip(lvalue);
    CXCursor first = cursor_child(lvalue, 0);

    if (!clang_Cursor_isNull(usage_variable(lvalue))) {
        return points_to_of_variable(points_to, usage_variable(lvalue));
    }
    switch (lvalue.kind) {
    case CXCursor_ArraySubscriptExpr:
        return points_to_of_target(points_to,
                                   cursor_is_pointer(first) ? first : cursor_child(lvalue, 1));
    case CXCursor_MemberRefExpr:
        return (cursor_is_pointer(first) ? points_to_of_target : points_to_of_place)(points_to,
                                                                                     first);
    case CXCursor_UnaryOperator:
        return points_to_of_target(points_to, first);
    case CXCursor_StringLiteral:
        return add_node(points_to, CLASS_FOREIGN, 0);
    default:
        return add_node(points_to, UNKNOWN, UNKNOWN);
    }
}

static int target_of_call(PointsTo *points_to, CXCursor call)
{
    CXCursor definition = call_definition(call);
    LibraryKind kind = library_kind(call);
    CXCursor first = clang_Cursor_getArgument(call, 0);

    if (!clang_Cursor_isNull(definition)) {
        return points_to_follow(points_to, result_of(points_to, definition));
    }
    if (kind == LIBRARY_UNKNOWN) {
        return add_node(points_to, UNKNOWN, UNKNOWN);
    }
    int block = add_node(points_to, kind == LIBRARY_ALLOCATES ? CLASS_HEAP : 0, 0);

    return cursor_is_pointer(first) && library_takes_data(first)
               ? join(points_to, block, points_to_of_target(points_to, first))
               : block;
}

/* Returns what any of the expression's operands points to. */
static int target_of_operands(PointsTo *points_to, CXCursor expression)
{
    g_autoptr(GArray) operands = cursor_children(expression);
    int alias_class = add_node(points_to, 0, 0);

    for (guint i = 0; i < operands->len; i++) {
        CXCursor operand = g_array_index(operands, CXCursor, i);
        bool is_designated = type_of(operand).kind == CXType_Void;

        if (clang_isExpression(operand.kind) && (is_designated || may_hold_pointers(operand))) {
            alias_class = join(
                points_to, alias_class,
                (is_designated ? target_of_operands : points_to_of_target)(points_to, operand));
        }
    }
    return alias_class;
}

/* For a struct, this is what the pointers in it point to. */
int points_to_of_target(PointsTo *points_to, CXCursor expression)
{
    Number number;

    expression = cursor_strip(expression);
    enum CXUnaryOperatorKind unary = cursor_unary(expression);

    if (!may_hold_pointers(expression)) { /* a number, which a cast makes a pointer of */
        return cursor_evaluate(expression, &number) && number.integer == 0
                   ? add_node(points_to, 0, 0)
                   : add_node(points_to, UNKNOWN, UNKNOWN);
    }
    if (unary == CXUnaryOperator_AddrOf) {
        return points_to_of_place(points_to, cursor_child(expression, 0));
    }
    switch (unary == CXUnaryOperator_Deref ? CXCursor_DeclRefExpr : expression.kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_StringLiteral:
        return is_array(expression)
                   ? points_to_of_place(points_to, expression)
                   : points_to_follow(points_to, points_to_of_place(points_to, expression));
    case CXCursor_CallExpr:
        return target_of_call(points_to, expression);
    case CXCursor_CStyleCastExpr:
        return points_to_of_target(points_to, cursor_last_child(expression));
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
    case CXCursor_InitListExpr:
        return target_of_operands(points_to, expression);
    default:
        return add_node(points_to, UNKNOWN, UNKNOWN);
    }
}

static void flow(PointsTo *points_to, int into, CXCursor value)
{
    if (may_hold_pointers(value)) {
        int source = points_to_of_target(points_to, value);

        join(points_to, points_to_follow(points_to, into), source);
    }
}

static void escape(PointsTo *points_to, CXCursor value)
{
    if (may_hold_pointers(value)) {
        add_flags(points_to, points_to_of_target(points_to, value), CLASS_OUTSIDE | CLASS_ESCAPED,
                  UNKNOWN | CLASS_ESCAPED);
    }
}

static void scan_call(PointsTo *points_to, CXCursor call)
{
    CXCursor definition = call_definition(call);
    LibraryKind kind = library_kind(call);

    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);
        CXCursor first = clang_Cursor_getArgument(call, 0);

        if (!clang_Cursor_isNull(definition) && i < clang_Cursor_getNumArguments(definition)) {
            flow(
                points_to,
                points_to_of_variable(points_to, clang_Cursor_getArgument(definition, (unsigned)i)),
                argument);
        } else if (kind == LIBRARY_UNKNOWN) {
            escape(points_to, argument);
            if (library_gives_buffer(call) && may_hold_pointers(argument)) {
                add_flags(points_to, points_to_of_target(points_to, argument), CLASS_STREAMED, 0);
            }
        } else if (i > 0 && library_takes_data(argument) && library_takes_data(first) &&
                   library_writes(call, 0)) { /* it may copy pointers */
            int from = points_to_follow(points_to, points_to_of_target(points_to, argument));

            join(points_to, points_to_follow(points_to, points_to_of_target(points_to, first)),
                 from);
        }
    }
}

/* What a `restrict` pointer points to is reached in no other way while the function runs. */
static void expose(PointsTo *points_to, CXCursor function, unsigned flags)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor param = clang_Cursor_getArgument(function, (unsigned)i);
        g_autofree char *type = string_take(clang_getTypeSpelling(clang_getCursorType(param)));

        add_flags(points_to, points_to_follow(points_to, points_to_of_variable(points_to, param)),
                  strstr(type, "restrict") != NULL ? flags & CLASS_FOREIGN : flags, flags);
    }
    add_flags(points_to, points_to_follow(points_to, result_of(points_to, function)),
              flags & CLASS_OUTSIDE ? CLASS_OUTSIDE | CLASS_ESCAPED : 0, flags);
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
    PointsTo *points_to = data;
    CXCursor first = clang_isDeclaration(cursor.kind) || clang_isPreprocessing(cursor.kind)
                         ? clang_getNullCursor()
                         : cursor_child(cursor, 0);

    if (clang_isDeclaration(cursor.kind) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    if (clang_isExpression(cursor.kind) && cursor.kind != CXCursor_UnexposedExpr &&
        may_hold_pointers(cursor)) {
        points_to_of_target(
            points_to, cursor); /* `c ? p : q` joins two alias classes, and no later question may */
    }
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
        points_to->function = cursor;
        points_to->has_callbacks |=
            !function_is_main(cursor) &&
            (exposure(points_to, cursor) != 0 || clang_Cursor_hasAttrs(cursor));
        expose(points_to, cursor, function_is_main(cursor) ? UNKNOWN : exposure(points_to, cursor));
    } else if (cursor.kind == CXCursor_VarDecl) {
        flow(points_to, points_to_of_variable(points_to, cursor),
             clang_Cursor_getVarDeclInitializer(cursor));
    } else if (cursor.kind == CXCursor_ReturnStmt) {
        flow(points_to, result_of(points_to, points_to->function), first);
    } else if (cursor.kind == CXCursor_CallExpr) {
        scan_call(points_to, cursor);
        points_to->awaits_callee = cursor_strip(first).kind == CXCursor_DeclRefExpr;
    } else if (cursor_binary(cursor) == CXBinaryOperator_Assign && may_hold_pointers(cursor)) {
        flow(points_to, points_to_of_place(points_to, first), cursor_child(cursor, 1));
    } else if (cursor.kind == CXCursor_CStyleCastExpr && !may_hold_pointers(cursor) &&
               type_of(cursor).kind != CXType_Void) {
        escape(points_to, cursor_last_child(cursor));
    } else if (cursor.kind == CXCursor_StmtExpr || cursor.kind == CXCursor_CompoundLiteralExpr) {
        escape(points_to, cursor.kind == CXCursor_StmtExpr ? cursor_last_child(first)
                                                           : cursor_last_child(cursor));
    } else if (cursor.kind == CXCursor_DeclRefExpr) {
        if (!points_to->awaits_callee &&
            !clang_Cursor_isNull(call_definition(cursor))) { /* anyone may call it */
            expose(points_to, call_definition(cursor), UNKNOWN);
            points_to->has_callbacks = true;
        }
        points_to->has_callbacks |= function_is_main(clang_getCursorReferenced(cursor));
        points_to->names_other_files |= is_other_files_function(clang_getCursorReferenced(cursor));
        points_to->awaits_callee = false;
    }
    return CXChildVisit_Recurse;
}

PointsTo *points_to_new(const Source *source)
{
    PointsTo *points_to = g_new0(PointsTo, 1);
    const Unit *unit = source->unit;
    const GArray *functions = source->functions;

    points_to->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    points_to->named = cursor_table_new(NULL);
    add_node(points_to, 0, 0); /* so that no alias class is 0 */
    if (source->is_cpp) {
        add_node(points_to, UNKNOWN | CLASS_STATIC | CLASS_HEAP | CLASS_KEPT | CLASS_ESCAPED, 0);
        points_to->is_one_class = true;
    }
    for (guint i = 0; i < functions->len; i++) {
        points_to->has_main |= function_is_main(g_array_index(functions, CXCursor, i));
    }
    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), scan, points_to);
    for (int i = 0; i < (int)points_to->nodes->len; i++) {
        unsigned flags = points_to_flags(points_to, i);

        points_to->loses_blocks |= (flags & CLASS_HEAP) && (flags & CLASS_ESCAPED);
    }
    return points_to;
}

void points_to_free(PointsTo *points_to)
{
    if (points_to != NULL) {
        g_array_unref(points_to->nodes);
        g_hash_table_unref(points_to->named);
        g_free(points_to);
    }
}

unsigned points_to_flags(PointsTo *points_to, int alias_class)
{
    return node_at(points_to, find(points_to, alias_class))->flags;
}

/* A program in one file runs no code that could call its functions with other memory. */
static bool is_whole_program(const PointsTo *points_to)
{
    return points_to->has_main && !points_to->names_other_files;
}

bool points_to_may_be_foreign(PointsTo *points_to, int alias_class)
{
    return (points_to_flags(points_to, alias_class) &
            (is_whole_program(points_to) ? CLASS_FOREIGN : UNKNOWN)) != 0;
}

/* A block that another file has freed stays on record, and that file's next may take its place. */
bool points_to_is_on_record(PointsTo *points_to, int alias_class)
{
    unsigned flags = points_to_flags(points_to, alias_class);

    return !(flags & CLASS_FOREIGN) && (flags & (CLASS_HEAP | CLASS_STATIC)) &&
           !(points_to->loses_blocks && points_to_may_be_foreign(points_to, alias_class));
}

/* A chain of targets may end in a loop. One that is too long to follow may reach anything. */
static bool reaches(const PointsTo *points_to, int from, int alias_class)
{
    int chain[MAX_CHAIN];

    for (int length = 0; length < MAX_CHAIN; length++) {
        from = node_at(points_to, find(points_to, from))->target;
        chain[length] = from = find(points_to, from);
        for (int i = 0; i < length; i++) {
            from = chain[i] == from ? 0 : from;
        }
        if (from == 0 || from == alias_class) {
            return from == alias_class;
        }
    }
    return true;
}

bool points_to_outlives(PointsTo *points_to, int alias_class, CXCursor function)
{
    bool is_last = function_is_main(function) && !points_to->has_callbacks;
    bool outlives = (points_to_flags(points_to, alias_class) &
                     (UNKNOWN | (is_last ? 0 : CLASS_STATIC | CLASS_KEPT))) != 0 ||
                    reaches(points_to, result_of(points_to, function), alias_class);

    for (int i = 0; !outlives && i < clang_Cursor_getNumArguments(function); i++) {
        outlives = reaches(
            points_to,
            points_to_of_variable(points_to, clang_Cursor_getArgument(function, (unsigned)i)),
            alias_class);
    }
    return outlives;
}
