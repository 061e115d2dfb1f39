/* Parses a file without OpenMP for its statements, and if need be with it for its directives. */
#include "translators/clang/source.h"

#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/entry.h"
#include "translators/clang/errno_use.h"
#include "translators/clang/usage.h"

#include "translators/clang/ast/functions.h"
#include "translators/clang/macros.h"
#include <string.h>

/* What GCC defines under -fopenmp, with which the output is compiled. */
#define OPENMP_MACRO "-D_OPENMP=201511"

typedef enum { OPENMP_NONE, OPENMP_MACRO_ONLY, OPENMP_FULL } Openmp;

static void mark_free(void *mark)
{
    directive_free(((Mark *)mark)->directive);
    directive_free(((Mark *)mark)->openacc);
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
    return (openmp == OPENMP_FULL ? unit_parse_leniently
                                  : unit_parse)(path, text, (const char *const *)all, error);
}

static void read_wording(Source *source, Mark *mark, const char *text)
{
    g_autoptr(GError) cause = NULL;

    mark->wording = wording_parse(text, mark->pragma.line, &cause);
    if (cause != NULL && source->bad_wording == NULL) {
        mark_fail(source, mark, cause->message, &source->bad_wording);
    }
}

typedef struct {
    Source *source;
    const Macros *macros; /* NULL without OpenMP */
} Reading;

static void add_marks(Source *source, const Macros *macros, CXFile file)
{
    g_autoptr(GArray) pragmas = unit_pragmas(source->unit, file);

    if (macros != NULL && clang_File_isEqual(file, source->unit->file)) {
        macros_add_pragmas(macros, pragmas);
    }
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
        mark->openacc = source->has_openmp && g_strcmp0(owner, "acc") == 0
                            ? directive_parse_openacc(text)
                            : NULL;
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

        mark->binds_next =
            owner != NULL && !(mark->directive != NULL && mark->directive->is_standalone) &&
            !g_strv_contains((const char *[]){ "scop", "endscop", "breakeven", NULL }, owner);
        g_ptr_array_add(source->marks, mark);
    }
}

static void add_marks_of_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED,
                              unsigned depth G_GNUC_UNUSED, CXClientData data)
{
    Source *source = ((const Reading *)data)->source;
    CXSourceLocation start = clang_getLocationForOffset(source->unit->clang, file, 0);

    for (guint i = 0; i < source->marks->len; i++) {
        if (clang_File_isEqual(((const Mark *)source->marks->pdata[i])->file, file)) {
            return;
        }
    }
    if (!clang_Location_isInSystemHeader(start)) {
        add_marks(source, ((const Reading *)data)->macros, file);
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
static GPtrArray *directives_in(const Source *source, CXCursor function)
{
    GPtrArray *marks = source_marks_of(source, cursor_last_child(function));

    for (guint i = marks->len; i-- > 0;) {
        if (((const Mark *)marks->pdata[i])->directive == NULL) {
            g_ptr_array_remove_index(marks, i);
        }
    }
    return marks;
}

/* Whether the directives of a function are just what its text says. */
static bool are_literal(const Source *source, const Macros *macros, CXCursor function)
{
    g_autoptr(GPtrArray) marks = directives_in(source, function);
    bool are = !macros_make_pragmas(macros, cursor_span(function));

    for (guint i = 0; are && i < marks->len; i++) {
        are = !macros_are_in(macros, ((const Mark *)marks->pdata[i])->directive->text);
    }
    return are;
}

/* Replaces each directive by clang's printed one, in which macros are expanded. Clang drops one
 * that it rejects, though GCC may take that. */
static void expand_directives(Source *source, const Macros *macros, CXCursor function,
                              CXCursor with_openmp)
{
    g_autoptr(GPtrArray) printed =
        clang_Cursor_isNull(with_openmp) ? NULL : printed_directives(with_openmp);
    g_autoptr(GPtrArray) marks = directives_in(source, function);
    Span body = cursor_span(cursor_last_child(function));

    if (printed == NULL || marks->len != printed->len) {
        g_array_append_vals(source->unsure, &body, !are_literal(source, macros, function));
        return;
    }
    for (guint i = 0; i < marks->len; i++) {
        Mark *mark = marks->pdata[i];

        directive_free(mark->directive);
        mark->directive = directive_parse(printed->pdata[i]);
        mark->binds_next = !mark->directive->is_standalone;
    }
}

static CXCursor twin_of(CXCursor function, const GArray *twins, guint hint)
{
    for (guint i = 0; i < twins->len; i++) {
        CXCursor twin = g_array_index(twins, CXCursor, (hint + i) % twins->len);
        g_autofree char *name = cursor_name(twin);
        g_autofree char *own = cursor_name(function);

        if (cursor_span(twin).start == cursor_span(function).start && g_str_equal(name, own)) {
            return twin;
        }
    }
    return clang_getNullCursor();
}

/* The second parse is only for the functions whose directives have macros in them. */
static void read_directives(Source *source, const Macros *macros, const char *const *flags)
{
    g_autoptr(GArray) functions = functions_as_written(source->unit);
    g_autoptr(Unit) other = NULL;
    g_autoptr(GArray) twins = NULL;

    for (guint i = 0; i < functions->len; i++) {
        CXCursor function = g_array_index(functions, CXCursor, i);

        if (are_literal(source, macros, function)) {
            continue;
        }
        if (twins == NULL) {
            other = parse_with(source->unit->path, source->unit->text, flags, OPENMP_FULL, NULL);
            twins = other != NULL ? functions_as_written(other)
                                  : g_array_new(FALSE, FALSE, sizeof(CXCursor));
        }
        expand_directives(source, macros, function, twin_of(function, twins, i));
    }
    for (guint i = 0; i < source->marks->len; i++) {
        const Directive *directive = ((const Mark *)source->marks->pdata[i])->directive;

        source->kinds |= directive != NULL ? 1U << directive->kind |
                                                 (directive->uses_device ? 1U << DIRECTIVE_DATA : 0)
                                           : 0;
    }
}

/*
 * OpenACC's directives stay in the output, where the compiler ignores them, so they bind nothing.
 * Only `atomic` means something to the lowering. Beside OpenMP's, they are pragmas like any other.
 */
static void read_openacc(Source *source)
{
    bool has_other = source->kinds != 0;

    for (guint i = 0; i < source->marks->len; i++) {
        Mark *mark = source->marks->pdata[i];

        if (has_other) {
            g_clear_pointer(&mark->openacc, directive_free);
        } else if (mark->openacc != NULL) {
            source->has_openacc = true;
            mark->binds_next = g_str_equal(mark->openacc->name, "atomic");
            mark->directive = mark->binds_next ? directive_parse(mark->openacc->text) : NULL;
        }
    }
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
            (next == NULL || (next->directive == NULL && next->openacc == NULL) ||
             next->pragma.next != mark->pragma.next)) {
            return mark_fail(source, mark,
                             "this marker must stand right before a '#pragma omp' or '#pragma acc'",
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

    /* Without an entry, `scratch` is about nothing, and only a download is lost. */
    if (source->notes->len > 0 && !entry_find(source->unit, entry, &source->entry, NULL)) {
        source->entry = clang_getNullCursor();
    }
    return true;
}

/* The standard is g++'s own, unless the flags name another. */
static GStrv flags_for(bool is_cpp, const char *const *flags)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (is_cpp) {
        g_strv_builder_add_many(builder, "-xc++", "-std=gnu++17", NULL);
    }
    g_strv_builder_addv(builder, (const char **)flags);
    return g_strv_builder_end(builder);
}

static void find_uses(Source *source)
{
    CXCursor file = clang_getTranslationUnitCursor(source->unit->clang);

    for (guint i = 0; i <= source->functions->len; i++) {
        CXCursor code = i > 0 ? g_array_index(source->functions, CXCursor, i - 1) : file;

        if (i == 0 || function_is_instance(code)) {
            usage_scan(source->uses, code);
        }
        if (source->is_cpp && (i == 0 || function_is_instance(code))) {
            usage_scan_references(source->uses, code);
        }
    }
}

Source *source_read(const char *path, const char *entry, const char *const *given_flags,
                    Language language, GError **error)
{
    g_autofree char *text = text_load(path, error);
    bool has_openmp = language == LANGUAGE_OPENMP;
    bool is_cpp = language == LANGUAGE_CPP || g_strv_contains(given_flags, "-xc++") ||
                  (path_is_cpp(path) && !g_strv_contains(given_flags, "-xc"));
    g_auto(GStrv) all_flags = flags_for(is_cpp, given_flags);
    const char *const *flags = (const char *const *)all_flags;
    Unit *unit =
        text == NULL ? NULL
        : language == LANGUAGE_CPP
            ? unit_parse(path, text, flags, error)
            : parse_with(path, text, flags, has_openmp ? OPENMP_MACRO_ONLY : OPENMP_NONE, error);

    if (unit == NULL) {
        return NULL;
    }
    g_autoptr(Source) source = g_new0(Source, 1);

    *source = (Source){ .unit = unit,
                        .marks = g_ptr_array_new_with_free_func(mark_free),
                        .unsure = g_array_new(FALSE, FALSE, sizeof(Span)),
                        .uses = usage_table_new(),
                        .notes = notes_new(),
                        .entry = clang_getNullCursor(),
                        .has_openmp = has_openmp,
                        .is_cpp = is_cpp,
                        .scopes = scopes_new(),
                        .classes = classes_new(unit) };
    if (language == LANGUAGE_CPP) {
        return g_steal_pointer(&source);
    }
    g_autoptr(Macros) macros = has_openmp ? macros_new(unit) : NULL;

    source->functions = functions_that_run(unit);
    find_uses(source);
    source->reads_math_errno = functions_read_math_errno(source->functions);
    source->arguments = arguments_new(unit, source->uses);
    clang_getInclusions(unit->clang, add_marks_of_file, &(Reading){ source, macros });
    if (has_openmp) {
        read_directives(source, macros, flags);
        read_openacc(source);
    }
    return check_markers(source, error) && read_notes(source, entry, error)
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
    g_array_unref(source->unsure);
    g_clear_pointer(&source->functions, g_array_unref);
    g_ptr_array_unref(source->marks);
    unit_free(source->unit);
    g_free(source);
}

bool source_has(const Source *source, DirectiveKind kind)
{
    return (source->kinds & 1U << kind) != 0;
}

bool source_is_unsure(const Source *source, CXCursor function)
{
    Span own = source->unsure->len > 0 ? cursor_span(cursor_last_child(function)) : (Span){ 0 };

    for (guint i = 0; i < source->unsure->len; i++) {
        Span body = g_array_index(source->unsure, Span, i);

        if (clang_File_isEqual(body.file, own.file) && body.start <= own.start &&
            own.start < body.end) {
            return true;
        }
    }
    return false;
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
