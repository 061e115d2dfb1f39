/*
 * Gives each function a second head, for tools that read C and write C++.
 *
 *     #ifdef __cplusplus
 *     extern "C" void f(int n, void *a_) { double (*a)[n] = (double (*)[n])a_;
 *     #else
 *     void f(int n, double a[restrict n][n]) {
 *     #endif
 */
#include "harness/rewrite/steps.h"

static void append_text(GString *out, const Unit *unit, Span span)
{
    g_string_append_len(out, unit->text + span.start, span.end - span.start);
}

static void append_parameter(GString *head, GString *locals, const Unit *unit, CXCursor parameter)
{
    Declarator declarator = cursor_declarator(parameter);
    g_autofree char *name = cursor_name(parameter);
    g_autofree char *element =
        string_take(clang_getTypeSpelling(clang_getUnqualifiedType(declarator.element)));
    const char *qualifier = declarator.is_const ? "const " : "";
    g_autoptr(GString) rows = g_string_new(NULL);

    for (int dim = 1; dim < declarator.rank; dim++) {
        const Dimension *dimension = &declarator.dimensions[dim];

        g_string_append_c(rows, '[');
        if (dimension->kind == DIMENSION_VARIABLE) {
            append_text(rows, unit, cursor_span(dimension->expression));
        } else {
            g_string_append_printf(rows, "%" G_GINT64_FORMAT, dimension->constant);
        }
        g_string_append_c(rows, ']');
    }
    if (declarator.rank > 1 && declarator.dimensions[1].kind != DIMENSION_UNKNOWN) {
        g_string_append_printf(head, "%svoid *%s_", qualifier, name);
        g_string_append_printf(locals, " %s%s (*%s)%s = (%s%s (*)%s)%s_;", qualifier, element, name,
                               rows->str, qualifier, element, rows->str, name);
    } else if (declarator.rank == 1) {
        g_string_append_printf(head, "%s%s *%s", qualifier, element, name);
    } else {
        append_text(head, unit, cursor_span(parameter));
    }
}

static void double_head(const Unit *unit, CXCursor function, Edits *edits)
{
    g_autofree char *name = cursor_name(function);
    g_autofree char *result =
        string_take(clang_getTypeSpelling(clang_getCursorResultType(function)));
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) locals = g_string_new(NULL);
    bool is_static = clang_getCursorLinkage(function) != CXLinkage_External;
    bool is_main = g_str_equal(name, "main");

    if (is_main && !is_static) {
        return;
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        g_string_append(head, i > 0 ? ", " : "");
        append_parameter(head, locals, unit, clang_Cursor_getArgument(function, (unsigned)i));
    }
    edits_add_line(edits, cursor_span(function).start, RANK_BEFORE,
                   "#ifdef __cplusplus\n%s %s %s(%s%s) {%s\n#else",
                   is_static ? "static" : "extern \"C\"", result, is_main ? "breakeven_main" : name,
                   head->str, clang_Cursor_isVariadic(function) ? ", ..." : "", locals->str);
    edits_add_line(edits, cursor_span(cursor_last_child(function)).start + 1, RANK_AFTER, "#endif");
}

void heads_double_for_cpp(const Rewriting *job G_GNUC_UNUSED, const Unit *unit, Edits *edits)
{
    g_autoptr(GArray) functions = unit_functions(unit);

    edits_add_line(edits, 0, RANK_AFTER,
                   "#ifdef __cplusplus\n#define restrict __restrict__\n#endif");
    for (guint i = 0; i < functions->len; i++) {
        CXCursor function = g_array_index(functions, CXCursor, i);
        Span body = cursor_span(cursor_last_child(function));

        if (clang_File_isEqual(body.file, unit->file) && unit->text[body.start] == '{') {
            double_head(unit, function, edits);
        }
    }
}
