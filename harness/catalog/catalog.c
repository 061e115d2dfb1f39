/* Finds workloads, suites and manifests by name, at run time. */
#include "harness/catalog/catalog.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "signature/base/text.h"

#include <string.h>

static const struct {
    const char *variable;
    const char *installed;
    const char *suffix;
} places[] = {
    [CATALOG_WORKLOAD] = { "BREAKEVEN_WORKLOAD_PATH", "share/breakeven/workloads", "" },
    [CATALOG_SUITE] = { "BREAKEVEN_WORKLOAD_PATH", "share/breakeven/workloads", ".suite" },
    [CATALOG_VARIANT] = { "BREAKEVEN_VARIANT_PATH", "share/breakeven/variants", ".ini" },
    [CATALOG_PAPER] = { "BREAKEVEN_PAPER_PATH", "share/breakeven/papers", ".ini" },
};

typedef struct {
    GPtrArray *paths;
    GHashTable *seen; /* the absolute paths of workloads and of suites, so a suite cannot loop */
} Expansion;

static GPtrArray *search_path(CatalogKind kind)
{
    const char *value = g_getenv(places[kind].variable);
    g_auto(GStrv) listed = g_strsplit(value != NULL ? value : "", ":", -1);
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);

    for (char **folder = listed; *folder != NULL; folder++) {
        if (**folder != '\0') {
            g_ptr_array_add(folders, g_strdup(*folder));
        }
    }
    g_ptr_array_add(folders, paths_installed(places[kind].installed));
    return folders;
}

static char *find_in(CatalogKind kind, const char *folder, const char *name)
{
    g_autofree char *path = kind == CATALOG_WORKLOAD
                                ? g_strdup_printf("%s/%s/%s.c", folder, name, name)
                                : g_strdup_printf("%s/%s%s", folder, name, places[kind].suffix);

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

char *catalog_find(CatalogKind kind, const char *name)
{
    g_autoptr(GPtrArray) folders = search_path(kind);
    char *path = NULL;

    for (guint i = 0; i < folders->len && path == NULL && strchr(name, '/') == NULL; i++) {
        path = find_in(kind, folders->pdata[i], name);
    }
    return path;
}

GPtrArray *catalog_names(CatalogKind kind)
{
    g_autoptr(GPtrArray) folders = search_path(kind);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GPtrArray) entries = paths_list(folders->pdata[i]);

        for (guint k = 0; k < entries->len; k++) {
            char *name = entries->pdata[k];

            if (!g_str_has_suffix(name, places[kind].suffix)) {
                continue;
            }
            name[strlen(name) - strlen(places[kind].suffix)] = '\0';
            g_autofree char *path = find_in(kind, folders->pdata[i], name);
            if (path != NULL && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
                g_ptr_array_add(names, g_strdup(name));
            }
        }
    }
    return names;
}

GPtrArray *catalog_read_suite(const char *path, GError **error)
{
    g_autofree char *text = text_load(path, error);

    if (text == NULL) {
        return NULL;
    }
    g_auto(GStrv) lines =
        g_regex_split_simple("(?:(?:^|[ \\t])#.*)?\\n", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line != NULL; line++) {
        if (*g_strstrip(*line) != '\0') {
            g_ptr_array_add(words, g_strdup(*line));
        }
    }
    return words;
}

static bool expand_word(Expansion *expansion, const char *word, const char *folder, GError **error);

static bool expand_suite(Expansion *expansion, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);

    if (!g_hash_table_add(expansion->seen, paths_absolute(path))) {
        return true;
    }
    g_autoptr(GPtrArray) words = catalog_read_suite(path, error);
    for (guint i = 0; words != NULL && i < words->len; i++) {
        if (!expand_word(expansion, words->pdata[i], folder, error)) {
            g_prefix_error(error, "in the suite '%s': ", path);
            return false;
        }
    }
    return words != NULL;
}

static bool expand_all(Expansion *expansion, GError **error)
{
    g_autoptr(GPtrArray) suites = catalog_names(CATALOG_SUITE);

    for (guint i = 0; i < suites->len; i++) {
        g_autofree char *path = catalog_find(CATALOG_SUITE, suites->pdata[i]);

        if (!expand_suite(expansion, path, error)) {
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
    return found != NULL ? found : find_in(CATALOG_WORKLOAD, parent, name);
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

/* A relative path starts from `folder`, or from ours if that is NULL. */
static bool expand_word(Expansion *expansion, const char *word, const char *folder, GError **error)
{
    g_autofree char *path = folder != NULL && !g_path_is_absolute(word)
                                ? g_build_filename(folder, word, NULL)
                                : g_strdup(word);
    g_autofree char *suite = catalog_find(CATALOG_SUITE, word);
    g_autofree char *workload = find_workload(word, path);

    if (suite != NULL) {
        return expand_suite(expansion, suite, error);
    }
    if (workload != NULL) {
        if (g_hash_table_add(expansion->seen, paths_absolute(workload))) {
            g_ptr_array_add(expansion->paths, g_steal_pointer(&workload));
        }
        return true;
    }
    if (g_str_equal(word, "all")) {
        return expand_all(expansion, error);
    }
    if (g_regex_match_simple("\\.(cpp|cc|cs|cl|h|ini)$", word, G_REGEX_RAW, 0)) {
        return harness_fail(error, "'%s' is no workload: name the C file that is its reference",
                            word);
    }
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? expand_suite(expansion, path, error)
                                                     : fail_unknown(word, path, error);
}

GPtrArray *catalog_expand(char *const *words, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Expansion expansion = { paths, seen };

    for (; *words != NULL; words++) {
        if (!expand_word(&expansion, *words, NULL, error)) {
            return NULL;
        }
    }
    if (paths->len == 0) {
        harness_fail(error, "nothing to measure: name a workload, a suite or a C file");
        return NULL;
    }
    return g_steal_pointer(&paths);
}
