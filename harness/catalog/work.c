/* Expands workloads, programs and suites, each with its own flags. */
#include "harness/catalog/work.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/catalog/catalog.h"
#include "signature/base/text.h"
#include "signature/entry.h"

#include <string.h>

/* The first word of a line whose flags hold for the lines after it. */
#define DEFAULTS "defaults"

typedef struct {
    GPtrArray *works;
    GHashTable *seen;   /* the files and flags of each */
    GHashTable *suites; /* the paths of those being read, so that a suite cannot loop */
    const SourceOptions *source;
    const char *folder; /* that a relative path starts from; NULL for ours */
} Expansion;

static bool expand_word(const Expansion *expansion, const char *word, GError **error);

static void work_free(void *data)
{
    Work *work = data;

    source_options_free(work->source);
    g_strfreev(work->files);
    g_free(work);
}

char *work_name(const Work *work)
{
    return work->source != NULL && work->source->name != NULL ? g_strdup(work->source->name)
                                                              : entry_stem(work->files[0]);
}

static void append_all(GString *key, char *const *words)
{
    for (; words != NULL && *words != NULL; words++) {
        shell_append(key, *words);
    }
}

static bool add_work(const Expansion *expansion, char *const *files, bool is_program,
                     GError **error)
{
    SourceOptions *source = source_options_extend(expansion->source, NULL, NULL, NULL, error);
    g_autofree char *first = paths_absolute(files[0]);

    if (source == NULL) {
        return false;
    }
    Work work = { g_strdupv((char **)files), is_program, source };
    GString *key = g_string_new(is_program ? "--program" : "");

    shell_append(key, first);
    append_all(key, files + 1);
    append_all(key, source->sets);
    append_all(key, source->sizes);
    source_options_append_flags(source, key);
    g_ptr_array_add(expansion->works, g_memdup2(&work, sizeof work));
    if (!g_hash_table_add(expansion->seen, g_string_free(key, FALSE))) {
        g_ptr_array_remove_index(expansion->works, expansion->works->len - 1);
    }
    return true;
}

static bool expand_words(const Expansion *expansion, char *const *words, GError **error)
{
    char *const *file = expansion->source != NULL ? expansion->source->programs : NULL;
    bool ok = true;

    for (; ok && *words != NULL; words++) {
        ok = expand_word(expansion, *words, error);
    }
    while (ok && file != NULL && *file != NULL) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

        for (file++; *file != NULL && **file != '\0'; file++) {
            g_strv_builder_add(builder, *file);
        }
        g_auto(GStrv) files = g_strv_builder_end(builder);

        ok = *files != NULL ? add_work(expansion, files, true, error)
                            : harness_fail(error, "--program needs the program's source files");
    }
    return ok;
}

/* A line without flags is one word, which may have blanks and quotes in it. */
static GStrv split_line(const char *line, const char *folder, GError **error)
{
    g_autofree char *path =
        g_path_is_absolute(line) ? g_strdup(line) : g_build_filename(folder, line, NULL);
    GStrv words = NULL;

    if (g_file_test(path, G_FILE_TEST_EXISTS) ||
        !g_regex_match_simple("(^|\\s)--?[A-Za-z]", line, G_REGEX_RAW, 0)) {
        return g_strdupv((char *[]){ (char *)line, NULL });
    }
    return g_shell_parse_argv(line, NULL, &words, error) ? words : NULL;
}

static bool expand_line(Expansion expansion, const char *line, GStrv *defaults, GError **error)
{
    g_auto(GStrv) words = split_line(line, expansion.folder, error);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) operands = NULL;

    if (words != NULL && g_str_equal(words[0], DEFAULTS)) {
        g_autoptr(SourceOptions) checked =
            source_options_extend(NULL, words + 1, expansion.folder, NULL, error);

        g_strfreev(*defaults);
        *defaults = g_strdupv(words + 1);
        return checked != NULL;
    }
    if (words == NULL) {
        return false;
    }
    g_strv_builder_addv(builder, (const char **)*defaults);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autoptr(SourceOptions) source =
        source_options_extend(expansion.source, all, expansion.folder, &operands, error);

    expansion.source = source;
    return source != NULL &&
           (*operands != NULL || source->programs != NULL ||
            harness_fail(error, "it has only flags; begin it with '" DEFAULTS
                                "' if they are for the lines after it")) &&
           expand_words(&expansion, operands, error);
}

/* Takes the next line, with those that backslashes join to it, and without comments. */
static char *take_line(char *const *lines, guint *next)
{
    g_autoptr(GRegex) comment =
        g_regex_new("(?:'[^']*'|\"[^\"]*\")(*SKIP)(*FAIL)|(?:^|[ \\t])#.*", G_REGEX_RAW, 0, NULL);
    GString *line = g_string_new(NULL);

    for (bool goes_on = true; goes_on && lines[*next] != NULL; ++*next) {
        g_autofree char *text =
            g_strstrip(g_regex_replace_literal(comment, lines[*next], -1, 0, "", 0, NULL));

        goes_on = g_str_has_suffix(text, "\\");
        g_string_append_printf(line, " %.*s", (int)(strlen(text) - goes_on), text);
    }
    return g_strstrip(g_string_free(line, FALSE));
}

static bool expand_suite(Expansion expansion, const char *path, GError **error)
{
    g_autofree char *absolute = paths_absolute(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(GStrv) defaults = g_new0(char *, 1);

    if (g_hash_table_contains(expansion.suites, absolute)) {
        return true;
    }
    g_autofree char *text = text_load(path, error);
    g_auto(GStrv) lines = text != NULL ? g_strsplit(text, "\n", -1) : NULL;
    bool ok = text != NULL;

    expansion.folder = folder;
    g_hash_table_add(expansion.suites, absolute);
    for (guint next = 0; ok && lines[next] != NULL;) {
        guint number = next + 1;
        g_autofree char *line = take_line(lines, &next);

        ok = *line == '\0' || expand_line(expansion, line, &defaults, error);
        if (!ok) {
            g_prefix_error(error, "in the suite '%s', line %u: ", path, number);
        }
    }
    g_hash_table_remove(expansion.suites, absolute);
    return ok;
}

static bool expand_all(const Expansion *expansion, GError **error)
{
    g_autoptr(GPtrArray) suites = catalog_names(CATALOG_SUITE);

    for (guint i = 0; i < suites->len; i++) {
        g_autofree char *path = catalog_find(CATALOG_SUITE, suites->pdata[i]);

        if (!expand_suite(*expansion, path, error)) {
            return false;
        }
    }
    return true;
}

/* Returns the C file that `word` means, if it means one. `path` is the word read as a path. */
static char *find_workload(const char *word, const char *path)
{
    g_autofree char *absolute = paths_absolute(path);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *name = g_path_get_basename(absolute);

    if (g_str_has_suffix(word, ".c")) {
        return g_strdup(path);
    }
    char *found = catalog_find(CATALOG_WORKLOAD, word);
    return found != NULL ? found : catalog_find_in(CATALOG_WORKLOAD, parent, name);
}

static bool fail_unknown(const char *word, const char *path, GError **error)
{
    g_autoptr(GPtrArray) known = catalog_names(CATALOG_WORKLOAD);

    if (strchr(word, '/') != NULL || strchr(word, '.') != NULL) {
        return harness_fail(error, "cannot find a C file, a workload's folder or a suite at '%s'",
                            path);
    }
    g_ptr_array_extend_and_steal(known, catalog_names(CATALOG_SUITE));
    g_ptr_array_add(known, g_strdup("all"));
    return harness_fail_unknown(error, "workload or suite", word, known);
}

static bool expand_word(const Expansion *expansion, const char *word, GError **error)
{
    g_autofree char *path = expansion->folder != NULL && !g_path_is_absolute(word)
                                ? g_build_filename(expansion->folder, word, NULL)
                                : g_strdup(word);
    g_autofree char *suite = catalog_find(CATALOG_SUITE, word);
    g_autofree char *workload = find_workload(word, path);

    if (suite != NULL) {
        return expand_suite(*expansion, suite, error);
    }
    if (workload != NULL) {
        return add_work(expansion, (char *[]){ workload, NULL }, false, error);
    }
    if (g_str_equal(word, "all")) {
        return expand_all(expansion, error);
    }
    if (g_regex_match_simple("\\.(cpp|cc|cs|cl|h|ini)$", word, G_REGEX_RAW, 0)) {
        return harness_fail(error, "'%s' is no workload: name the C file that is its reference%s",
                            word,
                            path_is_cpp(word) ? ", or measure a whole program with --program" : "");
    }
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? expand_suite(*expansion, path, error)
                                                     : fail_unknown(word, path, error);
}

GPtrArray *work_expand(char *const *words, const SourceOptions *source, GError **error)
{
    g_autoptr(GPtrArray) works = g_ptr_array_new_with_free_func(work_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) suites = g_hash_table_new(g_str_hash, g_str_equal);

    return expand_words(&(Expansion){ works, seen, suites, source, NULL }, words, error) &&
                   (works->len > 0 ||
                    harness_fail(
                        error,
                        "nothing to measure: name a workload, a suite, a C file or a --program"))
               ? g_steal_pointer(&works)
               : NULL;
}
