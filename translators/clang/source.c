/* Parses a C file twice: without OpenMP for its statements, and with it for its directives. */
#include "translators/clang/source.h"

#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/entry.h"
#include "translators/clang/errno_use.h"
#include "translators/clang/usage.h"

#include <string.h>

/* What GCC defines under -fopenmp, with which the output is compiled. */
#define OPENMP_MACRO "-D_OPENMP=201511"

typedef enum { OPENMP_NONE, OPENMP_MACRO_ONLY, OPENMP_FULL } Openmp;

static void mark_free(void *mark)
{
    directive_free(((Mark *)mark)->directive);
    wording_free(((Mark *)mark)->wording);
    g_free(mark);
}

static Unit *parse_with(const char *path, const char *text, const char *const *flags, Openmp openmp,
                        GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (; *flags != NULL; flags++) {
        if (!g_str_has_prefix(*flags, "-fopenmp")) {
            g_strv_builder_add(builder, *flags);
        }
    }
    g_strv_builder_add(builder, openmp == OPENMP_FULL ? "-fopenmp" : "-fno-openmp");
    g_strv_builder_add(builder, "-U_OPENMP");
    if (openmp != OPENMP_NONE) {
        g_strv_builder_add(builder, OPENMP_MACRO);
    }
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return unit_parse(path, text, (const char *const *)all, error);
}

static void read_wording(Source *source, Mark *mark, const char *text)
{
    g_autoptr(GError) cause = NULL;

    mark->wording = wording_parse(text, mark->pragma.line, &cause);
    if (cause != NULL && source->bad_wording == NULL) {
        mark_fail(source, mark, cause->message, &source->bad_wording);
    }
}

static void add_marks(Source *source, CXFile file)
{
    g_autoptr(GArray) pragmas = unit_pragmas(source->unit, file);
    guint end = source->marks->len + pragmas->len;

    for (guint i = 0; i < pragmas->len; i++) {
        Mark *mark = g_new0(Mark, 1);
        const char *text = g_array_index(pragmas, Pragma, i).text;
        g_autofree char *owner = formula_scan_name(&text);

        *mark =
            (Mark){ .file = file, .file_end = end, .pragma = g_array_index(pragmas, Pragma, i) };
        mark->pragma.text = NULL;
        mark->directive =
            source->has_openmp && g_strcmp0(owner, "omp") == 0 ? directive_parse(text) : NULL;
        g_autofree char *keyword =
            g_strcmp0(owner, "breakeven") == 0 ? formula_scan_name(&text) : NULL;

        if (g_strcmp0(keyword, "access") == 0) {
            read_wording(source, mark, text);
        } else if (source->has_openmp) {

            mark->marker = g_strcmp0(keyword, "offload") == 0 ? MARKER_OFFLOAD
                           : g_strcmp0(keyword, "host") == 0  ? MARKER_HOST
                                                              : MARKER_NONE;
            source->has_chosen |= mark->marker == MARKER_OFFLOAD;
        }
        source->kinds |= mark->directive != NULL ? 1U << mark->directive->kind : 0;
        mark->binds_next =
            owner != NULL && !(mark->directive != NULL && mark->directive->is_standalone) &&
            !g_strv_contains((const char *[]){ "scop", "endscop", "breakeven", NULL }, owner);
        g_ptr_array_add(source->marks, mark);
    }
}

static void add_marks_of_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED,
                              unsigned depth G_GNUC_UNUSED, CXClientData data)
{
    Source *source = data;
    CXSourceLocation start = clang_getLocationForOffset(source->unit->clang, file, 0);

    for (guint i = 0; i < source->marks->len; i++) {
        if (clang_File_isEqual(((const Mark *)source->marks->pdata[i])->file, file)) {
            return;
        }
    }
    if (!clang_Location_isInSystemHeader(start)) {
        add_marks(source, file);
    }
}

/* Returns what follows "#pragma omp" on each such line of the function's body. */
static GPtrArray *printed_directives(CXCursor function)
{
    g_autofree char *text = string_take(clang_getCursorPrettyPrinted(function, NULL));
    const char *body = strchr(text, '{');
    g_auto(GStrv) lines = g_strsplit(body != NULL ? body : "", "\n", -1);
    GPtrArray *directives = g_ptr_array_new_with_free_func(g_free);

    for (char **line = lines; *line != NULL; line++) {
        if (g_str_has_prefix(g_strstrip(*line), "#pragma omp ")) {
            g_ptr_array_add(directives, g_strdup(*line + strlen("#pragma omp ")));
        }
    }
    return directives;
}

/* Replaces each directive by clang's printed one, in which macros are expanded. */
static void expand_directives(Source *source, CXCursor function, CXCursor with_openmp)
{
    g_autoptr(GPtrArray) printed = printed_directives(with_openmp);
    g_autoptr(GPtrArray) marks = source_marks_of(source, cursor_last_child(function));

    for (guint i = marks->len; i-- > 0;) {
        if (((const Mark *)marks->pdata[i])->directive == NULL) {
            g_ptr_array_remove_index(marks, i);
        }
    }
    if (marks->len != printed->len) {
        cursor_table_insert(source->unsure, function, NULL);
        return;
    }
    for (guint i = 0; i < marks->len; i++) {
        Mark *mark = marks->pdata[i];

        directive_free(mark->directive);
        mark->directive = directive_parse(printed->pdata[i]);
    }
}

static bool read_directives(Source *source, const char *const *flags, GError **error)
{
    g_autoptr(Unit) other =
        parse_with(source->unit->path, source->unit->text, flags, OPENMP_FULL, error);

    if (other == NULL) {
        if (error != NULL) {
            (*error)->code = SOURCE_ERROR_OPENMP;
        }
        return false;
    }
    g_autoptr(GArray) functions = unit_functions(source->unit);
    g_autoptr(GArray) twins = unit_functions(other);
    if (functions->len != twins->len) {
        return signature_fail(error, "%s: it defines other functions under OpenMP", other->path);
    }

    for (guint i = 0; i < functions->len; i++) {
        expand_directives(source, g_array_index(functions, CXCursor, i),
                          g_array_index(twins, CXCursor, i));
    }
    return true;
}

/* Returns the first mark after the one at `index` that is no annotation, or NULL. */
static const Mark *mark_after(const Source *source, guint index)
{
    while (++index < source->marks->len) {
        if (((const Mark *)source->marks->pdata[index])->wording == NULL) {
            return source->marks->pdata[index];
        }
    }
    return NULL;
}

/* A marker that stood on nothing would quietly keep every loop on the host. */
static bool check_markers(Source *source, GError **error)
{
    if (source->bad_wording != NULL) {
        g_propagate_error(error, g_steal_pointer(&source->bad_wording));
        return false;
    }
    for (guint i = 0; i < source->marks->len; i++) {
        const Mark *mark = source->marks->pdata[i];
        const Mark *next = mark_after(source, i);

        if (mark->marker != MARKER_NONE &&
            (next == NULL || next->directive == NULL || next->pragma.next != mark->pragma.next)) {
            return mark_fail(source, mark, "this marker must stand right before a '#pragma omp'",
                             error);
        }
    }
    return true;
}

static bool read_notes(Source *source, const char *entry, GError **error)
{
    if (!notes_read(source->notes, source->unit, error)) {
        return false;
    }
    for (guint i = 0; i < source->notes->len; i++) {
        if (((const Note *)source->notes->pdata[i])->kind == NOTE_SHAPE) {
            return entry_find(source->unit, entry, &source->entry, error);
        }
    }
    /* Without an entry, `scratch` is about nothing, and only a download is lost. */
    if (source->notes->len > 0 && !entry_find(source->unit, entry, &source->entry, NULL)) {
        source->entry = clang_getNullCursor();
    }
    return true;
}

/* The standard is g++'s own, unless the flags name another. */
static Unit *parse_cpp(const char *path, const char *text, const char *const *flags, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, "-xc++", "-std=gnu++17", NULL);
    g_strv_builder_addv(builder, (const char **)flags);
    g_auto(GStrv) all = g_strv_builder_end(builder);

    return unit_parse(path, text, (const char *const *)all, error);
}

Source *source_read(const char *path, const char *entry, const char *const *flags,
                    Language language, GError **error)
{
    g_autofree char *text = text_load(path, error);
    bool has_openmp = language == LANGUAGE_OPENMP;
    Unit *unit =
        text == NULL ? NULL
        : language == LANGUAGE_CPP
            ? parse_cpp(path, text, flags, error)
            : parse_with(path, text, flags, has_openmp ? OPENMP_MACRO_ONLY : OPENMP_NONE, error);

    if (unit == NULL) {
        return NULL;
    }
    g_autoptr(Source) source = g_new0(Source, 1);
    *source = (Source){ .unit = unit,
                        .marks = g_ptr_array_new_with_free_func(mark_free),
                        .unsure = cursor_table_new(NULL),
                        .uses = usage_table_new(),
                        .notes = notes_new(),
                        .entry = clang_getNullCursor(),
                        .has_openmp = has_openmp,
                        .is_cpp = language == LANGUAGE_CPP,
                        .scopes = scopes_new(),
                        .classes = classes_new(unit) };
    if (language == LANGUAGE_CPP) {
        return g_steal_pointer(&source);
    }
    usage_scan(source->uses, clang_getTranslationUnitCursor(unit->clang));
    source->reads_math_errno = unit_reads_math_errno(unit);
    source->arguments = arguments_new(unit, source->uses);
    clang_getInclusions(unit->clang, add_marks_of_file, source);
    return (!has_openmp || read_directives(source, flags, error)) && check_markers(source, error) &&
                   read_notes(source, entry, error)
               ? g_steal_pointer(&source)
               : NULL;
}

void source_free(Source *source)
{
    if (source == NULL) {
        return;
    }
    g_clear_error(&source->bad_wording);
    scopes_free(source->scopes);
    classes_free(source->classes);
    arguments_free(source->arguments);
    g_ptr_array_unref(source->notes);
    g_hash_table_unref(source->uses);
    g_hash_table_unref(source->unsure);
    g_ptr_array_unref(source->marks);
    unit_free(source->unit);
    g_free(source);
}

bool source_has(const Source *source, DirectiveKind kind)
{
    return (source->kinds & 1U << kind) != 0;
}

const char *source_liberties(const Source *source)
{
    return g_regex_match_simple("FP_CONTRACT|float_control|clang\\s+fp|GCC\\s+optimize|"
                                "optimize_*\\s*\\(\\s*\"",
                                source->unit->text, G_REGEX_RAW, 0)
               ? "#define BE_LIBERTIES 0\n"
               : "";
}

/* Returns the index of the first mark of the file that stands before code from `offset` on. */
static guint first_mark(const Source *source, CXFile file, unsigned offset)
{
    Mark *const *marks = (Mark *const *)source->marks->pdata;
    guint low = 0;

    while (low < source->marks->len && !clang_File_isEqual(marks[low]->file, file)) {
        low = marks[low]->file_end;
    }
    for (guint high = low < source->marks->len ? marks[low]->file_end : low; low < high;) {
        guint middle = low + (high - low) / 2;

        /* One that nothing follows has 0 there. */
        if (MAX(marks[middle]->pragma.next, marks[middle]->pragma.start) < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static GPtrArray *marks_before(const Source *source, Span span, bool is_whole)
{
    GPtrArray *marks = g_ptr_array_new();

    for (guint i = first_mark(source, span.file, span.start); i < source->marks->len; i++) {
        Mark *mark = source->marks->pdata[i];

        if (!(is_whole ? mark->pragma.start < span.end : mark->pragma.next == span.start) ||
            !clang_File_isEqual(mark->file, span.file)) {
            break;
        }
        g_ptr_array_add(marks, mark);
    }
    return marks;
}

GPtrArray *source_marks_on(const Source *source, CXCursor statement)
{
    return marks_before(source, cursor_span(statement), false);
}

const Directive *source_directive_on(const Source *source, CXCursor statement, DirectiveKind kind)
{
    g_autoptr(GPtrArray) marks = source_marks_on(source, statement);

    for (guint i = 0; i < marks->len; i++) {
        const Directive *directive = ((const Mark *)marks->pdata[i])->directive;

        if (directive != NULL && directive->kind == kind) {
            return directive;
        }
    }
    return NULL;
}

GPtrArray *source_marks_of(const Source *source, CXCursor cursor)
{
    return marks_before(source, cursor_span(cursor), true);
}

CXSourceLocation mark_location(const Source *source, const Mark *mark)
{
    return clang_getLocationForOffset(source->unit->clang, mark->file, mark->pragma.start);
}

bool mark_fail(const Source *source, const Mark *mark, const char *message, GError **error)
{
    g_autofree char *text =
        unit_diagnostic(source->unit, mark_location(source, mark), "error", message);

    return signature_fail(error, "%s", text);
}

bool source_is_threadprivate(const Source *source, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);

    for (guint i = 0; source_has(source, DIRECTIVE_THREADPRIVATE) && i < source->marks->len; i++) {
        const Directive *directive = ((const Mark *)source->marks->pdata[i])->directive;

        if (directive != NULL && directive->kind == DIRECTIVE_THREADPRIVATE &&
            directive_find(directive, name, SHARING_PRIVATE) != NULL) {
            return true;
        }
    }
    return clang_getCursorTLSKind(variable) != CXTLS_None;
}

unsigned source_start_of(const Source *source, CXCursor statement)
{
    g_autoptr(GPtrArray) marks = source_marks_on(source, statement);

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        if (mark->binds_next || mark->marker != MARKER_NONE) {
            return mark->pragma.start;
        }
    }
    return cursor_span(statement).start;
}

static bool look_up_nothing(const char *name G_GNUC_UNUSED, void *context G_GNUC_UNUSED,
                            Number *value G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return false;
}

int64_t source_suggested_size(const Source *source, const char *name, int64_t otherwise)
{
    const Note *note = notes_find(source->notes, NOTE_SIZE, name, "bench");
    Number value = { 0 };

    note = note != NULL ? note : notes_find(source->notes, NOTE_SIZE, name, "large");
    note = note != NULL ? note : notes_find(source->notes, NOTE_LET, name, NULL);
    return note != NULL &&
                   formula_evaluate(note->formulas[0], look_up_nothing, NULL, &value, NULL) &&
                   !value.is_real
               ? value.integer
               : otherwise;
}
