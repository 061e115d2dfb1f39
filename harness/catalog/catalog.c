/* Finds workloads, suites and manifests by name, at run time. */
#include "harness/catalog/catalog.h"

#include "harness/base/paths.h"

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

char *catalog_find_in(CatalogKind kind, const char *folder, const char *name)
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
        path = catalog_find_in(kind, folders->pdata[i], name);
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
            g_autofree char *path = catalog_find_in(kind, folders->pdata[i], name);
            if (path != NULL && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
                g_ptr_array_add(names, g_strdup(name));
            }
        }
    }
    return names;
}
