/* Asks tools for their versions, and digests them, each once in a run. */
#include "harness/build/tools.h"

#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/build/fingerprint.h"

#include <string.h>

#define VERSION_TIMEOUT_S 3
#define VERSION_FLAG "--version"
#define MAX_VERSION_BYTES 200

/* A script that does not know the flag would take it for a file, and set to work. */
static bool may_be_asked(const char *path)
{
    bool is_program = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                      g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && strstr(path, ".so") == NULL;
    g_autoptr(GMappedFile) file = is_program ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t length = file != NULL ? g_mapped_file_get_length(file) : 0;
    const char *start = length > 4 ? g_mapped_file_get_contents(file) : NULL;

    return start != NULL && (memcmp(start, "\177ELF", 4) == 0 ||
                             memmem(start, length, VERSION_FLAG, strlen(VERSION_FLAG)) != NULL);
}

/* The first line with a digit in it; LLVM's tools start with a line that has none. */
static json_t *ask_version(const char *path)
{
    g_autoptr(TemporaryFolder) folder = may_be_asked(path) ? temporary_folder_new(NULL) : NULL;

    if (folder == NULL) {
        return json_null();
    }
    g_autoptr(Outcome) outcome =
        process_run(&(Launch){ .argv = (char *[]){ (char *)path, VERSION_FLAG, NULL },
                               .folder = folder,
                               .timeout_s = VERSION_TIMEOUT_S });
    g_auto(GStrv) lines = g_strsplit(*outcome->out != '\0' ? outcome->out : outcome->err, "\n", -1);

    for (char **line = lines; outcome_succeeded(outcome) && *line != NULL; line++) {
        if (strpbrk(*line, "0123456789") != NULL) {
            g_autofree char *version = g_strndup(g_strstrip(*line), MAX_VERSION_BYTES);

            return json_from_text(version);
        }
    }
    return json_null();
}

static json_t *describe(const char *path)
{
    g_autofree char *installed = paths_installed("libexec");
    g_autofree char *digest = fingerprint_file(path);
    json_t *version = g_str_has_prefix(path, installed)
                          ? json_string("breakeven " BREAKEVEN_VERSION)
                          : ask_version(path);

    return json_pack("{so so so}", "path", json_from_text(path), "version", version, "sha256",
                     digest != NULL ? json_string(digest) : json_null());
}

json_t *tools_describe(const GPtrArray *paths)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    json_t *tools = json_array();

    known = known != NULL ? known : g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_contains(known, paths->pdata[i])) {
            g_hash_table_insert(known, g_strdup(paths->pdata[i]), describe(paths->pdata[i]));
        }
        json_array_append_new(tools, json_deep_copy(g_hash_table_lookup(known, paths->pdata[i])));
    }
    return tools;
}
