/*
 * Moves the declarations of scalars out of each scop, for tools that read only C89.
 *
 *     before:  #pragma scop                        after:  int i; double x;
 *              for (int i = 0; i < n; i++) {               #pragma scop
 *                  const double x = a[i];                  for (i = 0; i < n; i++) {
 *                                                              x = a[i];
 *
 * A name that is taken gets a number. Counters of loops that follow each other share a variable.
 */
#include "harness/rewrite/steps.h"

#include <string.h>

typedef struct {
    char *type;
    bool is_counter;
    unsigned busy_until; /* the end of the last loop that has it */
} Hoisted;

typedef struct {
    const Unit *unit;
    Span scop;
    Edits *edits;
    GHashTable *names;   /* by a hoisted variable's cursor, its new name */
    GHashTable *hoisted; /* Hoisted by name, over the whole function */
    GHashTable *others;  /* the names of all else that the function declares or uses */
    GHashTable *renamed; /* offsets, since a macro may use its argument twice */
    GString *declarations;
} Hoisting;

static void hoisted_free(void *hoisted)
{
    g_free(((Hoisted *)hoisted)->type);
    g_free(hoisted);
}

static unsigned spelt_at(CXCursor cursor)
{
    unsigned offset = 0;

    clang_getSpellingLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &offset);
    return offset;
}

static bool is_within(Span span, unsigned offset)
{
    return span.start <= offset && offset < span.end;
}

static bool can_hoist(CXCursor statement)
{
    g_autoptr(GArray) variables = cursor_children(statement);
    bool can = true;

    for (guint i = 0; can && i < variables->len; i++) {
        CXCursor variable = g_array_index(variables, CXCursor, i);
        Scalar scalar;

        can = variable.kind == CXCursor_VarDecl &&
              clang_Cursor_hasVarDeclGlobalStorage(variable) == 0 &&
              type_to_scalar(clang_getCursorType(variable), &scalar) &&
              clang_Cursor_getVarDeclInitializer(variable).kind != CXCursor_InitListExpr &&
              is_within(cursor_span(statement), spelt_at(variable)) &&
              spelt_at(variable) > cursor_span(statement).start;
    }
    return can;
}

static const char *choose_name(Hoisting *hoisting, CXCursor variable, CXCursor parent)
{
    g_autofree char *own = cursor_name(variable);
    g_autofree char *type = string_take(clang_getTypeSpelling(
        clang_getUnqualifiedType(clang_getCanonicalType(clang_getCursorType(variable)))));
    Hoisted wanted = { type, parent.kind == CXCursor_ForStmt, cursor_span(parent).end };

    for (int number = 1;; number++) {
        g_autofree char *name = number > 1 ? g_strdup_printf("%s_%d", own, number) : g_strdup(own);
        Hoisted *taken = g_hash_table_lookup(hoisting->hoisted, name);

        if (taken != NULL && taken->is_counter && wanted.is_counter &&
            g_str_equal(taken->type, type) &&
            is_within((Span){ .start = hoisting->scop.start, .end = cursor_span(parent).start + 1 },
                      taken->busy_until)) {
            taken->busy_until = wanted.busy_until;
            return g_intern_string(name);
        }
        if (taken == NULL && !g_hash_table_contains(hoisting->others, name) &&
            (number == 1 || strstr(hoisting->unit->text, name) == NULL)) {
            g_string_append_printf(hoisting->declarations, "%s %s; ", type, name);
            wanted.type = g_steal_pointer(&type);
            g_hash_table_insert(hoisting->hoisted, g_strdup(name),
                                g_memdup2(&wanted, sizeof wanted));
            return g_intern_string(name);
        }
    }
}

static void hoist(Hoisting *hoisting, CXCursor statement, CXCursor parent)
{
    g_autoptr(GArray) variables = cursor_children(statement);
    Span span = cursor_span(statement);
    const char *separator = "";
    unsigned done = span.start;

    for (guint i = 0; i < variables->len; i++) {
        CXCursor variable = g_array_index(variables, CXCursor, i);
        CXCursor value = clang_Cursor_getVarDeclInitializer(variable);
        const char *name = choose_name(hoisting, variable, parent);
        g_autofree char *target = g_strconcat(separator, name, " = ", NULL);

        cursor_table_insert(hoisting->names, variable, (char *)name);
        if (!clang_Cursor_isNull(value)) {
            edits_add_text(hoisting->edits, done, target);
            edits_remove(hoisting->edits, done, cursor_span(value).start);
            done = cursor_span(value).end;
            separator = parent.kind == CXCursor_ForStmt ? ", " : "; ";
        }
    }
    edits_remove(hoisting->edits, done,
                 span.end - (done > span.start || parent.kind == CXCursor_ForStmt));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Hoisting *hoisting = data;
    CXCursor variable = clang_getCursorReferenced(cursor);
    const char *name = cursor.kind == CXCursor_DeclRefExpr
                           ? g_hash_table_lookup(hoisting->names, &variable)
                           : NULL;
    g_autofree char *own = name != NULL ? cursor_name(variable) : NULL;

    if (cursor.kind == CXCursor_DeclStmt && is_within(hoisting->scop, cursor_span(cursor).start) &&
        can_hoist(cursor)) {
        hoist(hoisting, cursor, parent);
    } else if (name != NULL && !g_str_equal(name, own) &&
               g_hash_table_add(hoisting->renamed, GUINT_TO_POINTER(spelt_at(cursor)))) {
        edits_add_text(hoisting->edits, spelt_at(cursor), name);
        edits_remove(hoisting->edits, spelt_at(cursor), spelt_at(cursor) + (unsigned)strlen(own));
    }
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult note_other(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Hoisting *hoisting = data;
    CXCursor named = clang_getCursorReferenced(cursor);
    Span span = cursor_span(named);
    bool is_inside = clang_File_isEqual(span.file, hoisting->unit->file) &&
                     is_within(hoisting->scop, span.start);

    if (!is_inside || (parent.kind == CXCursor_DeclStmt && !can_hoist(parent))) {
        g_hash_table_add(hoisting->others, cursor_name(named));
    }
    return CXChildVisit_Recurse;
}

static void hoist_from(const Unit *unit, CXCursor function, Span scop, GHashTable *hoisted,
                       Edits *edits)
{
    g_autoptr(GHashTable) names = cursor_table_new(NULL);
    g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) declarations = g_string_new(NULL);
    Hoisting hoisting = { unit, scop, edits, names, hoisted, others, renamed, declarations };

    clang_visitChildren(function, note_other, &hoisting);
    clang_visitChildren(function, visit, &hoisting);
    if (declarations->len > 0) {
        edits_add_line(edits, scop.start, RANK_BEFORE, "%s", g_strchomp(declarations->str));
    }
}

void declarations_hoist(const Rewriting *job G_GNUC_UNUSED, const Unit *unit, Edits *edits)
{
    g_autoptr(GArray) scops = scops_find(unit);
    g_autoptr(GArray) functions = unit_functions(unit);

    for (guint i = 0; i < functions->len; i++) {
        g_autoptr(GHashTable) hoisted =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, hoisted_free);
        Span span = cursor_span(g_array_index(functions, CXCursor, i));

        for (guint k = 0; clang_File_isEqual(span.file, unit->file) && k < scops->len; k++) {
            if (is_within(span, g_array_index(scops, Span, k).start)) {
                hoist_from(unit, g_array_index(functions, CXCursor, i),
                           g_array_index(scops, Span, k), hoisted, edits);
            }
        }
    }
}
