/* Computes the key under which a recipe's outcome is cached. It errs on the side of a miss. */
#include "harness/build/fingerprint.h"

#include "harness/base/paths.h"
#include "harness/platform/machine.h"

#include <string.h>
#include <sys/stat.h>

/* A larger file is known by its size and times. It is a tool, and reading it would be slow. */
#define MAX_READ_BYTES (256 << 10)

/* Stands for {dir}, which depends on the key. */
#define NO_FOLDER "/nonexistent/breakeven"

typedef struct {
    GChecksum *sum;
    GHashTable *seen;           /* paths */
    GPtrArray *include_folders; /* from every -I */
    GRegex *mention;            /* of another file in a source: an #include, or a kernel file */
} Digest;

static void add_file(Digest *digest, const char *path, bool follows_includes);

static void add_text(Digest *digest, const char *text)
{
    g_checksum_update(digest->sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Reads through conditionals, since the tool's macros are unknown, and takes every candidate. */
static void add_includes(Digest *digest, const char *text, const char *folder)
{
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(digest->mention, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);

        for (guint i = 0; i <= digest->include_folders->len; i++) {
            g_autofree char *path = g_canonicalize_filename(
                name, i > 0 ? digest->include_folders->pdata[i - 1] : folder);

            add_file(digest, path, true);
        }
    }
}

static void add_file(Digest *digest, const char *path, bool follows_includes)
{
    g_autofree char *contents = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat info;
    size_t length = 0;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        !g_hash_table_add(digest->seen, paths_absolute(path))) {
        return;
    }
    add_text(digest, path);
    if (info.st_size > MAX_READ_BYTES || !g_file_get_contents(path, &contents, &length, NULL)) {
        const gint64 facts[] = { info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec,
                                 info.st_ctim.tv_sec, info.st_ctim.tv_nsec };

        g_checksum_update(digest->sum, (const guchar *)facts, sizeof facts);
        return;
    }
    g_checksum_update(digest->sum, (const guchar *)contents, (gssize)length);
    if (follows_includes) {
        add_includes(digest, contents, folder);
    }
}

static void add_tree(Digest *digest, const char *path)
{
    g_autoptr(GPtrArray) names = paths_list(path);

    add_file(digest, path, false);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        if (!g_file_test(inner, G_FILE_TEST_IS_SYMLINK) ||
            !g_file_test(inner, G_FILE_TEST_IS_DIR)) {
            add_tree(digest, inner);
        }
    }
}

static void add_depends(Digest *digest, const Recipe *recipe, const Bindings *bindings)
{
    g_auto(GStrv) patterns = template_fill_command(recipe->manifest->depends, bindings);
    g_autofree char *manifest_dir = g_path_get_dirname(recipe->manifest->path);

    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        g_autofree char *absolute = g_canonicalize_filename(*pattern, manifest_dir);
        g_autoptr(GPtrArray) found = paths_glob(absolute);

        for (guint i = 0; i < found->len; i++) {
            add_tree(digest, found->pdata[i]);
        }
    }
}

static void add_tools(Digest *digest, const Recipe *recipe, const Bindings *bindings)
{
    g_auto(GStrv) names = template_fill_command(recipe->manifest->required, bindings);

    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = recipe_find_tool(recipe, bindings, *name);

        add_file(digest, path != NULL ? path : "", false);
    }
    if (*recipe->manifest->rewrites != NULL) {
        g_autofree char *rewriter =
            g_build_filename(recipe->manifest->prefix, "bin", "breakeven", NULL);

        add_file(digest, rewriter, false);
    }
}

/* A library that is linked statically becomes part of what is built. */
static void add_libraries(Digest *digest, const SourceOptions *options)
{
    for (char **folder = options->library_folders; folder != NULL && *folder != NULL; folder++) {
        for (char **name = options->libraries; name != NULL && *name != NULL; name++) {
            g_autofree char *path = g_strdup_printf("%s/lib%s.a", *folder, *name);

            add_file(digest, path, false);
        }
    }
}

/* Returns the words of all commands, in order, with "" after each command. */
static GPtrArray *all_words(const Recipe *recipe, const Bindings *bindings)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

    for (Step step = 0; step < N_STEPS; step++) {
        g_autoptr(GPtrArray) commands = recipe_commands(recipe, step, bindings);

        for (guint i = 0; i < commands->len; i++) {
            for (char **word = commands->pdata[i]; *word != NULL; word++) {
                g_ptr_array_add(words, g_strdup(*word));
            }
            g_ptr_array_add(words, g_strdup(""));
        }
    }
    return words;
}

static void add_commands(Digest *digest, const GPtrArray *words)
{
    for (guint i = 0; i + 1 < words->len; i++) {
        const char *word = words->pdata[i];

        if (g_str_has_prefix(word, "-I")) {
            g_ptr_array_add(
                digest->include_folders,
                g_canonicalize_filename(word[2] ? word + 2 : words->pdata[i + 1], NO_FOLDER));
        }
    }
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        const char *path = strchr(word, '/'); /* also in --config=/some/file */

        add_text(digest, word);
        add_file(digest, path != NULL ? path : "", true);
    }
}

static void add_environment(Digest *digest, const Recipe *recipe, const Bindings *bindings)
{
    static const char *const inherited[] = { "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH" };

    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        const char *value = g_environ_getenv((char **)recipe->environment, inherited[i]);

        add_text(digest, value != NULL ? value : "");
    }
    for (guint i = 0; i < recipe->manifest->environment->len; i++) {
        const Setting *variable = recipe->manifest->environment->pdata[i];
        g_autofree char *value = template_fill(variable->value, bindings);

        add_text(digest, value);
    }
}

static void add_sources(Digest *digest, const Recipe *recipe)
{
    g_autofree char *original = g_canonicalize_filename(recipe->path, NULL);
    g_autofree char *folder = g_path_get_dirname(original);

    add_text(digest, recipe->path); /* reasons name it */
    for (guint i = 0; i < recipe->files->len; i++) {
        const Setting *file = recipe->files->pdata[i];

        add_text(digest, file->key);
        add_text(digest, file->value);
        add_includes(digest, file->value, folder);
    }
    for (guint i = 0; recipe->includes != NULL && i < recipe->includes->len; i++) {
        add_file(digest, recipe->includes->pdata[i], false);
    }
}

char *fingerprint_recipe(const Recipe *recipe)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) include_folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) mention = g_regex_new(
        "(?|#\\s*include\\s*[\"<]([^\">\\n]+)|\"([^\"\\s]+\\.cl)\")", G_REGEX_RAW, 0, NULL);
    g_autoptr(Bindings) bindings = recipe_bind(recipe, NO_FOLDER);
    g_autoptr(GPtrArray) words = all_words(recipe, bindings);
    Digest digest = { sum, seen, include_folders, mention };

    add_text(&digest, machine_cpu_name());
    add_text(&digest, machine_cpu_features());
    add_file(&digest, recipe->manifest->path, false);
    add_commands(&digest, words);
    add_environment(&digest, recipe, bindings);
    add_sources(&digest, recipe);
    add_tools(&digest, recipe, bindings);
    add_depends(&digest, recipe, bindings);
    add_libraries(&digest, recipe->options);
    return g_strndup(g_checksum_get_string(sum), 32);
}

/* A folder's digest covers the names within it, but not its own place. */
static bool add_contents(GChecksum *sum, const char *path)
{
    g_autoptr(GPtrArray) names = g_file_test(path, G_FILE_TEST_IS_DIR) ? paths_list(path) : NULL;
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        g_checksum_update(sum, names->pdata[i], -1);
        if (!g_file_test(inner, G_FILE_TEST_IS_SYMLINK) ||
            !g_file_test(inner, G_FILE_TEST_IS_DIR)) {
            add_contents(sum, inner);
        }
    }
    if (file != NULL && g_mapped_file_get_length(file) > 0) {
        g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
    }
    return names != NULL || file != NULL;
}

char *fingerprint_file(const char *path)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    return add_contents(sum, path) ? g_strdup(g_checksum_get_string(sum)) : NULL;
}
