/* Finds OpenCL loaders, and puts one before the others. */
#include "harness/loader.h"

#include "harness/paths.h"
#include "harness/process.h"
#include "results/groups.h"

#include <string.h>

#define LOADER_NAME "libOpenCL.so.1"
#define LDCONFIG_TIMEOUT_S 10

static void add_loader(GPtrArray *loaders, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOADER_NAME, NULL);
    g_autofree char *real = paths_absolute(path);

    if (g_file_test(real, G_FILE_TEST_IS_REGULAR) && !texts_contain(loaders, real)) {
        g_ptr_array_add(loaders, g_steal_pointer(&real));
    }
}

GPtrArray *loader_list(void)
{
    const char *search_path = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(search_path != NULL ? search_path : "", ":", -1);
    g_autoptr(Outcome) cache = process_run(&(Launch){
        .argv = (char *[]){ "/sbin/ldconfig", "-p", NULL }, .timeout_s = LDCONFIG_TIMEOUT_S });
    g_autoptr(GRegex) entry =
        g_regex_new("=> (.*)/\\Q" LOADER_NAME "\\E$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *loaders = g_ptr_array_new_with_free_func(g_free);

    for (char **folder = folders; *folder != NULL; folder++) {
        add_loader(loaders, *folder);
    }
    for (g_regex_match(entry, cache->out, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *folder = g_match_info_fetch(match, 1);

        add_loader(loaders, folder);
    }
    add_loader(loaders, BREAKEVEN_LOADER_DIR);
    return loaders;
}

/* It comes last, so that what the user preloads can still wrap it. The list cannot quote a blank.
 */
GStrv loader_preload(GStrv environment, const char *loader)
{
    const char *given = g_environ_getenv(environment, "LD_PRELOAD");
    g_auto(GStrv) libraries = g_strsplit_set(given != NULL ? given : "", " :", -1);
    g_autoptr(GString) list = g_string_new(NULL);

    if (loader == NULL || strpbrk(loader, " :") != NULL) {
        return environment;
    }
    for (char **library = libraries; *library != NULL; library++) {
        if (**library != '\0' && strstr(*library, "libOpenCL.") == NULL) {
            g_string_append_printf(list, "%s:", *library);
        }
    }
    return g_environ_setenv(environment, "LD_PRELOAD", g_string_append(list, loader)->str, TRUE);
}
