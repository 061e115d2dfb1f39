/* Loads a function or a program to be measured. */
#include "harness/catalog/workload.h"

#include "harness/base/error.h"
#include "harness/catalog/catalog.h"
#include "harness/job/caller.h"
#include "signature/entry.h"

#include <string.h>

static char *spell_for_shell(const Work *work, const char *stem)
{
    g_autofree char *listed = work->is_program ? NULL : catalog_find(CATALOG_WORKLOAD, stem);
    GString *words = g_string_new(work->is_program ? "--program" : "");

    for (char **file = work->files; *file != NULL; file++) {
        g_autofree char *path = g_canonicalize_filename(*file, NULL);

        shell_append(words, g_strcmp0(listed, *file) == 0 ? stem : path);
    }
    return g_string_free(words, FALSE);
}

static bool prepare_program(Workload *workload, const Work *work, GError **error)
{
    SourceOptions *source = workload->source;
    g_autoptr(GStrvBuilder) libs = g_strv_builder_new();
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    bool has_cpp = false;

    if (source->captures || source->entry != NULL || source->init != NULL) {
        return harness_fail(
            error, "a --program is measured whole, so --entry, --init and --capture do not go with "
                   "it; to capture a call, name its file, and the others by --extra-source");
    }
    workload->files = g_strdupv(work->files);
    for (char **file = work->files; *file != NULL; file++) {
        if (!g_str_has_suffix(*file, ".c") && !path_is_cpp(*file)) {
            return harness_fail(error, "--program takes C and C++ sources, and '%s' is neither",
                                *file);
        }
        has_cpp |= path_is_cpp(*file);
        g_strv_builder_add(files, *file);
    }
    for (char **file = source->extra_sources; file != NULL && *file != NULL; file++) {
        has_cpp |= path_is_cpp(*file);
        g_strv_builder_add(files, *file);
    }
    workload->all_files = g_strv_builder_end(files);
    g_strv_builder_addv(libs, (const char **)source->libs);
    g_strv_builder_addv(libs, (const char *[]){ has_cpp ? "-lstdc++" : NULL, NULL });
    g_strfreev(source->libs);
    source->libs = g_strv_builder_end(libs);
    return true;
}

Workload *workload_load(const Work *work, GError **error)
{
    g_autoptr(Workload) workload = g_new0(Workload, 1);
    const SourceOptions *source = workload->source =
        source_options_extend(work->source, NULL, NULL, NULL, error);

    if (source == NULL || (work->is_program && !prepare_program(workload, work, error))) {
        return NULL;
    }
    workload->name = work_name(work);
    workload->stem = entry_stem(work->files[0]);
    workload->words = spell_for_shell(work, workload->stem);
    if (work->is_program || source->captures) {
        g_autoptr(GPtrArray) names = source_options_placeholders(source);

        if (names->len >= MAX_PARAMS) {
            harness_fail(error, "a workload may have up to %d placeholders", MAX_PARAMS - 1);
            return NULL;
        }
        workload->has_placeholders = names->len > 0;
        workload->signature = signature_of_placeholders(work->files[0], names, source->notes);
        return g_steal_pointer(&workload);
    }
    workload->signature =
        signature_read(work->files[0],
                       &(SignatureOptions){ source->entry, source->init,
                                            (const char *const *)source->cppflags, source->notes },
                       error);
    workload->caller = workload->signature != NULL ? caller_source(workload->signature) : NULL;
    return workload->signature != NULL ? g_steal_pointer(&workload) : NULL;
}

Workload *workload_at(const Workload *workload, const Size *size)
{
    g_autoptr(Bindings) bindings = bindings_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();

    for (int i = 0; i < size->n_arguments; i++) {
        bindings_set(bindings, size->arguments[i].name,
                     number_to_text(size->arguments[i].low).text);
    }
    Workload filled = { .name = g_strdup(workload->name),
                        .words = g_strdup(workload->words),
                        .stem = g_strdup(workload->stem),
                        .source = source_options_fill(workload->source, bindings),
                        .files = g_strdupv(workload->files),
                        .all_files = g_strdupv(workload->all_files) };

    filled.signature =
        signature_of_placeholders(workload->signature->path, none, filled.source->notes);
    return g_memdup2(&filled, sizeof filled);
}

void workload_free(Workload *workload)
{
    if (workload == NULL) {
        return;
    }
    signature_free(workload->signature);
    source_options_free(workload->source);
    g_strfreev(workload->all_files);
    g_strfreev(workload->files);
    g_free(workload->caller);
    g_free(workload->stem);
    g_free(workload->words);
    g_free(workload->name);
    g_free(workload);
}

double workload_tolerance(const Workload *workload, const Note *note, GError **error)
{
    Number value;

    if (!size_evaluate(workload->signature, &(SizeChoice){ .preset = "medium" }, note->formulas[0],
                       &value, NULL) ||
        number_as_real(value) < 0 || number_as_real(value) >= 0.5) {
        harness_fail(error, "the tolerance '%s' must be a number of at least 0 and under 0.5",
                     note->text);
        return -1;
    }
    return number_as_real(value);
}

bool workload_check_note(const Workload *workload, const Note *note, GError **error)
{
    if (!workload_has_main(workload)) {
        return signature_check_note(workload->signature, note, error);
    }
    if (note->kind == NOTE_TOLERANCE && workload_tolerance(workload, note, error) < 0) {
        return false;
    }
    if (note->kind == NOTE_SET) {
        return signature_find(workload->signature, note->name) != NULL ||
               harness_fail(error, "--set: '%s' has no {%s} in its --arguments or -D",
                            workload->name, note->name);
    }
    if (workload->files != NULL) {
        return note->name == NULL ||
               harness_fail(error, "%s: a program has no parameter '%s'", note->origin, note->name);
    }
    /* Which arrays there are is known only once the call is captured. */
    return note->kind == NOTE_TOLERANCE || note->kind == NOTE_SCRATCH ||
           g_str_equal(note->origin, "--save") ||
           harness_fail(error, "%s does not go with --capture, which takes the data from main()",
                        note->origin);
}

/* A file that cannot be read counts as one that has, and workload_load() says what is wrong. */
bool workload_has_openmp(const char *path)
{
    static const char directive[] =
        "(?:/\\*.*?\\*/|//[^\\n]*|\"(?:\\\\.|[^\"\\\\\\n])*+\")(*SKIP)(*FAIL)|" /* comments, strings
                                                                                 */
        "(?:#[ \\t]*pragma[ \\t]|_Pragma\\s*\\(\\s*\")[ \\t]*omp[\\s\\\\]++(?!simd|declare)";
    g_autofree char *text = NULL;

    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           !g_file_get_contents(path, &text, NULL, NULL) ||
           g_regex_match_simple(directive, text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

char *workload_companion(const char *path, const char *suffix)
{
    return g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(".c")), path, suffix);
}
