/* Finds a file's `scop` markers; or puts some around its nests, if their syntax looks affine. */
#include "harness/rewrite/steps.h"

#include "signature/entry.h"

#include <string.h>

typedef struct {
    bool has_arrays_apart;
    GHashTable *indices;  /* the variables in bounds, conditions and subscripts */
    GHashTable *assigned; /* other than by a loop's head */
} Nest;

GArray *scops_find(const Unit *unit)
{
    g_autoptr(GArray) pragmas = unit_pragmas(unit, unit->file);
    GArray *scops = g_array_new(FALSE, FALSE, sizeof(Span));
    Span scop = { .file = unit->file };

    for (guint i = 0; i < pragmas->len; i++) {
        const Pragma *pragma = &g_array_index(pragmas, Pragma, i);

        if (g_str_equal(g_strstrip(pragma->text), "scop")) {
            scop.start = pragma->start;
        } else if (g_str_equal(pragma->text, "endscop")) {
            scop.end = pragma->end;
            g_array_append_val(scops, scop);
        }
    }
    return scops;
}

static bool all_children(Nest *nest, CXCursor cursor, bool (*holds)(Nest *, CXCursor))
{
    g_autoptr(GArray) children = cursor_children(cursor);
    bool all = true;

    for (guint i = 0; all && i < children->len; i++) {
        all = holds(nest, g_array_index(children, CXCursor, i));
    }
    return all;
}

static bool is_constant(CXCursor cursor)
{
    Number value;

    return cursor_strip(cursor).kind != CXCursor_DeclRefExpr && cursor_evaluate(cursor, &value) &&
           !value.is_real;
}

static bool is_affine(Nest *nest, CXCursor cursor)
{
    cursor = cursor_strip(cursor);
    enum CXBinaryOperatorKind op = cursor_binary(cursor);
    enum CXTypeKind type = clang_getCanonicalType(clang_getCursorType(cursor)).kind;

    if (cursor.kind == CXCursor_DeclRefExpr) {
        cursor_table_insert(nest->indices, clang_getCursorReferenced(cursor), NULL);
        return type == CXType_Int || type == CXType_Long;
    }
    return is_constant(cursor) ||
           ((op == CXBinaryOperator_Add || op == CXBinaryOperator_Sub ||
             cursor_unary(cursor) == CXUnaryOperator_Minus ||
             (op == CXBinaryOperator_Mul &&
              (is_constant(cursor_child(cursor, 0)) || is_constant(cursor_child(cursor, 1))))) &&
            all_children(nest, cursor, is_affine));
}

static bool is_affine_test(Nest *nest, CXCursor cursor)
{
    cursor = cursor_strip(cursor);
    enum CXBinaryOperatorKind op = cursor_binary(cursor);

    return op == CXBinaryOperator_LAnd ? all_children(nest, cursor, is_affine_test)
                                       : op >= CXBinaryOperator_LT && op <= CXBinaryOperator_EQ &&
                                             all_children(nest, cursor, is_affine);
}

/* The tools take it for granted that two arrays do not overlap. */
static bool is_element(Nest *nest, CXCursor cursor)
{
    for (; cursor.kind == CXCursor_ArraySubscriptExpr;
         cursor = cursor_strip(cursor_child(cursor, 0))) {
        CXCursor base = cursor_strip(cursor_child(cursor, 0));

        if (!is_affine(nest, cursor_child(cursor, 1)) ||
            (base.kind == CXCursor_ArraySubscriptExpr &&
             clang_getCanonicalType(clang_getCursorType(base)).kind == CXType_Pointer)) {
            return false;
        }
    }
    CXCursor array = clang_getCursorReferenced(cursor);
    g_autofree char *type = string_take(clang_getTypeSpelling(clang_getCursorType(array)));
    bool is_pointer = array.kind == CXCursor_ParmDecl ||
                      clang_getCanonicalType(clang_getCursorType(array)).kind == CXType_Pointer;

    return cursor.kind == CXCursor_DeclRefExpr &&
           (!is_pointer || strstr(type, "restrict") != NULL ||
            (nest->has_arrays_apart && array.kind == CXCursor_ParmDecl));
}

static bool is_value(Nest *nest, CXCursor cursor);

/* The library's functions of reals have no effects that matter. */
static bool is_math(Nest *nest, CXCursor call)
{
    int count = clang_Cursor_getNumArguments(call);
    enum CXTypeKind type = clang_getCanonicalType(clang_getCursorType(call)).kind;
    bool is =
        count > 0 && (type == CXType_Float || type == CXType_Double) &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(clang_getCursorReferenced(call)));

    for (int i = 0; is && i < count; i++) {
        is = is_value(nest, clang_Cursor_getArgument(call, (unsigned)i));
    }
    return is;
}

static bool is_value(Nest *nest, CXCursor cursor)
{
    Scalar scalar;

    if (!type_to_scalar(clang_getCursorType(cursor), &scalar)) {
        return false;
    }
    switch (cursor.kind) {
    case CXCursor_ArraySubscriptExpr:
        return is_element(nest, cursor);
    case CXCursor_CallExpr:
        return is_math(nest, cursor);
    case CXCursor_UnaryOperator:
        return cursor_unary(cursor) >= CXUnaryOperator_Plus && all_children(nest, cursor, is_value);
    case CXCursor_BinaryOperator:
        return cursor_binary(cursor) < CXBinaryOperator_Assign &&
               all_children(nest, cursor, is_value);
    case CXCursor_CompoundAssignOperator:
    case CXCursor_StmtExpr:
        return false;
    default:
        return all_children(nest, cursor, is_value);
    }
}

static bool is_static_control(Nest *nest, CXCursor cursor);

static bool is_counted_loop(Nest *nest, CXCursor loop)
{
    g_autoptr(GArray) parts = cursor_children(loop);
    CXCursor start = cursor_child(loop, 0);
    enum CXUnaryOperatorKind step = cursor_unary(cursor_child(loop, 2));
    bool declares = start.kind == CXCursor_DeclStmt;

    if (parts->len != 4 || step < CXUnaryOperator_PostInc || step > CXUnaryOperator_PreDec ||
        (declares ? !clang_Cursor_isNull(cursor_child(start, 1))
                  : cursor_binary(start) != CXBinaryOperator_Assign)) {
        return false;
    }
    CXCursor counter = clang_getCursorReferenced(cursor_child(start, 0));

    return clang_equalCursors(counter,
                              clang_getCursorReferenced(cursor_child(cursor_child(loop, 2), 0))) &&
           is_affine(nest, declares ? clang_Cursor_getVarDeclInitializer(counter)
                                    : cursor_child(start, 1)) &&
           is_affine_test(nest, cursor_child(loop, 1)) &&
           is_static_control(nest, cursor_child(loop, 3));
}

static bool is_static_control(Nest *nest, CXCursor cursor)
{
    CXCursor first = cursor_child(cursor, 0);

    switch (cursor.kind) {
    case CXCursor_ForStmt:
        return is_counted_loop(nest, cursor);
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
        return all_children(nest, cursor, is_static_control);
    case CXCursor_IfStmt:
        return is_affine_test(nest, first) && is_static_control(nest, cursor_child(cursor, 1)) &&
               is_static_control(nest, cursor_last_child(cursor));
    case CXCursor_VarDecl:
        cursor_table_insert(nest->assigned, cursor, NULL);
        return clang_Cursor_hasVarDeclGlobalStorage(cursor) == 0 && is_value(nest, cursor);
    default:
        if (cursor.kind != CXCursor_CompoundAssignOperator &&
            cursor_binary(cursor) != CXBinaryOperator_Assign) {
            return false;
        }
        cursor_table_insert(nest->assigned, clang_getCursorReferenced(cursor_strip(first)), NULL);
        return all_children(nest, cursor, is_value);
    }
}

/* Whether the loops from `first` to `last` can be one scop. */
static bool are_scop(const CXCursor *first, const CXCursor *last, bool has_arrays_apart)
{
    g_autoptr(GHashTable) indices = cursor_table_new(NULL);
    g_autoptr(GHashTable) assigned = cursor_table_new(NULL);
    g_autoptr(GList) variables = NULL;
    Nest nest = { has_arrays_apart, indices, assigned };
    bool are = true;

    for (; are && first <= last; first++) {
        are = first->kind == CXCursor_ForStmt && is_static_control(&nest, *first);
    }
    variables = g_hash_table_get_keys(indices);
    for (const GList *index = variables; are && index != NULL; index = index->next) {
        are = !g_hash_table_contains(assigned, index->data);
    }
    return are;
}

static void mark_within(const Unit *unit, CXCursor parent, bool has_arrays_apart, Edits *edits)
{
    g_autoptr(GArray) children = cursor_children(parent);
    const CXCursor *statements = (const CXCursor *)children->data;

    for (guint first = 0, end = 0; first < children->len; first = end = MAX(end, first + 1)) {
        while (parent.kind == CXCursor_CompoundStmt && end < children->len &&
               statement_end(unit, statements[end]) > 0 &&
               are_scop(&statements[first], &statements[end], has_arrays_apart)) {
            end++;
        }
        if (end > first) {
            edits_add_line(edits, cursor_span(statements[first]).start, RANK_BEFORE,
                           "#pragma scop");
            edits_add_line(edits, statement_end(unit, statements[end - 1]), RANK_AFTER,
                           "#pragma endscop");
        } else if (clang_isStatement(statements[first].kind)) {
            mark_within(unit, statements[first], has_arrays_apart, edits);
        }
    }
}

void scops_mark(const Rewriting *job, const Unit *unit, Edits *edits)
{
    g_autoptr(GArray) marked = scops_find(unit);
    g_autoptr(GArray) functions = unit_functions(unit);

    for (guint i = 0; marked->len == 0 && i < functions->len; i++) {
        CXCursor function = g_array_index(functions, CXCursor, i);
        g_autofree char *name = cursor_name(function);

        if (clang_File_isEqual(cursor_span(function).file, unit->file)) {
            mark_within(unit, cursor_last_child(function), g_str_equal(name, job->entry), edits);
        }
    }
}
