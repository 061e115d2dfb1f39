/* Parses a C file with libclang, and recovers its pragmas from the tokens. */
#include "signature/clang/unit.h"

#include "signature/base/error.h"
#include "signature/clang/cursor.h"

#include <string.h>

#define MAX_QUOTED_LINE 200

/*
 * Users' files are written for GCC. libclang has no <omp.h>, so it reads GCC's, whose `malloc`
 * attribute takes arguments; and what GCC only warns about must not be an error here.
 */
static const char *const base_flags[] = {
    "-xc",
    "-idirafter" BREAKEVEN_CC_INCLUDE_DIR,
    "-D__malloc__(...)=__malloc__",
    "-Wno-everything",
};

bool unit_check(const Unit *unit, GError **error)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit->clang); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->clang, i);
        bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        g_autofree char *message = string_take(clang_getDiagnosticSpelling(diagnostic));
        CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);

        clang_disposeDiagnostic(diagnostic);
        if (is_error) {
            g_autofree char *text = unit_diagnostic(unit, location, "error", message);

            return signature_fail(error, "%s", text);
        }
    }
    return true;
}

Unit *unit_parse_leniently(const char *path, const char *text, const char *const *flags,
                           GError **error)
{
    g_autoptr(Unit) unit = g_new0(Unit, 1);
    g_autoptr(GPtrArray) args = g_ptr_array_new();

    unit->path = g_strdup(path);
    unit->text = g_strdup(text);
    unit->flags = flags != NULL ? g_strdupv((char **)flags) : g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(base_flags); i++) {
        g_ptr_array_add(args, (char *)base_flags[i]);
    }
    for (char **flag = unit->flags; *flag != NULL; flag++) {
        g_ptr_array_add(args, *flag);
    }

    struct CXUnsavedFile contents = { path, unit->text, strlen(text) };
    unit->index = clang_createIndex(0, 0);
    if (clang_parseTranslationUnit2(
            unit->index, path, (const char *const *)args->pdata, (int)args->len, &contents, 1,
            CXTranslationUnit_DetailedPreprocessingRecord, &unit->clang) != CXError_Success) {
        signature_fail(error, "libclang cannot parse '%s'; check the compiler flags", path);
        return NULL;
    }
    unit->file = clang_getFile(unit->clang, path);
    return g_steal_pointer(&unit);
}

Unit *unit_parse(const char *path, const char *text, const char *const *flags, GError **error)
{
    g_autoptr(Unit) unit = unit_parse_leniently(path, text, flags, error);

    return unit != NULL && unit_check(unit, error) ? g_steal_pointer(&unit) : NULL;
}

void unit_free(Unit *unit)
{
    if (unit == NULL) {
        return;
    }
    clang_disposeTranslationUnit(unit->clang);
    clang_disposeIndex(unit->index);
    g_strfreev(unit->flags);
    g_free(unit->text);
    g_free(unit->path);
    g_free(unit);
}

/* Returns the directive whose `#` is token `*next`, and moves `*next` past its logical line. */
static Pragma read_directive(const Tokens *tokens, unsigned *next)
{
    Span first = tokens_span(tokens, *next);
    Pragma directive = { .line = first.line, .start = first.start, .end = first.end };
    GString *text = g_string_new(NULL);

    for ((*next)++; *next < tokens->count && !tokens_starts_line(tokens, *next); (*next)++) {
        Span span = tokens_span(tokens, *next);

        if (clang_getTokenKind(tokens->items[*next]) != CXToken_Comment) {
            g_autofree char *word = tokens_text(tokens, *next);

            g_string_append(text, text->len > 0 && span.start > directive.end ? " " : "");
            g_string_append(text, word);
            directive.end = span.end;
        }
    }
    directive.text = g_string_free(text, FALSE);
    return directive;
}

static bool is_skipped(const CXSourceRangeList *skipped, unsigned offset)
{
    for (unsigned i = 0; i < skipped->count; i++) {
        Span span = span_of_range(skipped->ranges[i]);

        if (offset >= span.start && offset < span.end) {
            return true;
        }
    }
    return false;
}

static void pragma_clear(void *pragma)
{
    g_free(((Pragma *)pragma)->text);
}

/* Takes over the directive's text. */
static void add_if_pragma(GArray *pragmas, Pragma directive, const CXSourceRangeList *skipped)
{
    g_autofree char *text = directive.text;

    if (g_str_has_prefix(text, "pragma ") && !is_skipped(skipped, directive.start)) {
        directive.text = g_strdup(text + strlen("pragma "));
        g_array_append_val(pragmas, directive);
    }
}

GArray *unit_pragmas(const Unit *unit, CXFile file)
{
    GArray *pragmas = g_array_new(FALSE, FALSE, sizeof(Pragma));
    g_auto(Tokens) tokens = tokens_read(unit->clang, file, 0, G_MAXUINT);
    CXSourceRangeList *skipped = clang_getSkippedRanges(unit->clang, file);

    g_array_set_clear_func(pragmas, pragma_clear);
    for (unsigned next = 0, waiting = 0; next < tokens.count;) {
        if (tokens_is(&tokens, next, "#")) {
            add_if_pragma(pragmas, read_directive(&tokens, &next), skipped);
            continue;
        }
        if (waiting < pragmas->len && clang_getTokenKind(tokens.items[next]) != CXToken_Comment &&
            !is_skipped(skipped, tokens_span(&tokens, next).start)) {
            for (; waiting < pragmas->len; waiting++) {
                g_array_index(pragmas, Pragma, waiting).next = tokens_span(&tokens, next).start;
            }
        }
        next++;
    }
    clang_disposeSourceRangeList(skipped);
    return pragmas;
}

static void add_include(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED, unsigned depth,
                        CXClientData paths)
{
    if (depth > 0) {
        g_ptr_array_add(paths, string_take(clang_getFileName(file)));
    }
}

GPtrArray *unit_includes(const Unit *unit)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    clang_getInclusions(unit->clang, add_include, paths);
    return paths;
}

static enum CXChildVisitResult add_function(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData functions)
{
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
        !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        g_array_append_val((GArray *)functions, cursor);
    }
    return CXChildVisit_Continue;
}

GArray *unit_functions(const Unit *unit)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), add_function, functions);
    return functions;
}

bool unit_constant(const Unit *unit, const char *name, Number *value)
{
    g_autofree char *text = g_strdup_printf(
        "%s\nstatic const __typeof__(%s) breakeven_probe = (%s);\n", unit->text, name, name);
    g_autoptr(Unit) probe = unit_parse(unit->path, text, (const char *const *)unit->flags, NULL);

    return probe != NULL &&
           cursor_evaluate(cursor_last_child(clang_getTranslationUnitCursor(probe->clang)), value);
}

static void append_quoted_line(GString *out, const char *line, size_t length, unsigned number,
                               unsigned column)
{
    g_string_append_printf(out, "\n%5u | %.*s\n      | ", number, (int)length, line);
    for (size_t i = 0; i + 1 < column && i < length; i++) {
        if (((guchar)line[i] & 0xc0) != 0x80) { /* one blank for each UTF-8 character */
            g_string_append_c(out, line[i] == '\t' ? '\t' : ' ');
        }
    }
    g_string_append_c(out, '^');
}

char *unit_diagnostic(const Unit *unit, CXSourceLocation location, const char *severity,
                      const char *message)
{
    CXFile file = NULL;
    unsigned line = 0;
    unsigned column = 0;
    unsigned offset = 0;

    clang_getExpansionLocation(location, &file, &line, &column, &offset);
    if (file == NULL) {
        return g_strdup_printf("%s: %s: %s", unit->path, severity, message);
    }
    g_autofree char *path = string_take(clang_getFileName(file));
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s:%u:%u: %s: %s", path, line, column, severity, message);

    const char *start = clang_getFileContents(unit->clang, file, NULL) + offset - (column - 1);
    size_t length = strcspn(start, "\r\n");
    if (length <= MAX_QUOTED_LINE) {
        append_quoted_line(out, start, length, line, column);
    }
    return g_string_free(out, FALSE);
}
