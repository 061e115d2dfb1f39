/* Finds OpenCL loaders, and puts one before the others. */
#include "harness/platform/loader.h"

#include "harness/base/libraries.h"
#include "harness/base/paths.h"

#include <string.h>

#define LOADER_NAME "libOpenCL.so.1"

GPtrArray *loader_list(void)
{
    g_autofree char *bundled = paths_installed("lib");
    GPtrArray *loaders = libraries_find(LOADER_NAME);

    libraries_add(loaders, bundled, LOADER_NAME);
    libraries_add(loaders, BREAKEVEN_LOADER_DIR, LOADER_NAME);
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
