/* Finds shared libraries, and extends search paths. */
#include "harness/base/libraries.h"

#include "harness/base/paths.h"
#include "results/base/groups.h"

#include <string.h>

void libraries_add(GPtrArray *paths, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real = paths_absolute(path);

    if (g_file_test(real, G_FILE_TEST_IS_REGULAR) && !texts_contain(paths, real)) {
        g_ptr_array_add(paths, g_steal_pointer(&real));
    }
}

/* The linker's cache has more lines than process_run() keeps. */
static const char *linker_cache(void)
{
    static char *listing;

    if (g_once_init_enter(&listing)) {
        char *text = NULL;

        g_spawn_sync(NULL, (char *[]){ "/sbin/ldconfig", "-p", NULL }, NULL,
                     G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text, NULL, NULL, NULL);
        g_once_init_leave(&listing, text != NULL ? text : g_strdup(""));
    }
    return listing;
}

GPtrArray *libraries_find(const char *name)
{
    const char *search_path = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(search_path != NULL ? search_path : "", ":", -1);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("64[^)\\n]*\\) => (.*)/%s$", quoted);
    g_autoptr(GRegex) entry = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (char **folder = folders; *folder != NULL; folder++) {
        if (**folder != '\0') {
            libraries_add(paths, *folder, name);
        }
    }
    for (g_regex_match(entry, linker_cache(), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *folder = g_match_info_fetch(match, 1);

        libraries_add(paths, folder, name);
    }
    return paths;
}

char *search_path_append(const char *list, const char *folder)
{
    g_auto(GStrv) folders = g_strsplit(list != NULL ? list : "", ":", -1);

    if (*folders == NULL) {
        return g_strdup(folder);
    }
    return g_strv_contains((const char *const *)folders, folder)
               ? g_strdup(list)
               : g_strconcat(list, ":", folder, NULL);
}

static void publish(const char *variable, const char *relative)
{
    g_autofree char *folder = paths_installed(relative);
    g_autofree char *list = search_path_append(g_getenv(variable), folder);

    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && strchr(folder, ':') == NULL) {
        g_setenv(variable, list, TRUE);
    }
}

void libraries_publish_own(void)
{
    g_autofree char *bundled = paths_installed("lib/llvm");

    if (g_file_test(bundled, G_FILE_TEST_IS_DIR)) {
        publish("CPATH", "include");
        publish("LIBRARY_PATH", "lib");
    }
    publish("PATH", "conda/bin");
    publish("CPATH", "conda/include");
    publish("LIBRARY_PATH", "conda/lib");
}
