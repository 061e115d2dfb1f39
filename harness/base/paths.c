/* Finds the installed tree and the cache, and looks after temporary folders. */
#include "harness/base/paths.h"

#include "devices/base/protocol.h"
#include "signature/base/text.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *paths_absolute(const char *path)
{
    char *resolved = realpath(path, NULL); /* GLib allocates with malloc() too */

    return resolved != NULL ? resolved : g_canonicalize_filename(path, NULL);
}

char *paths_installed(const char *relative)
{
    /* It is read once, since a gate's --prepare may build this very program anew. */
    static char *program;

    if (g_once_init_enter(&program)) {
        g_once_init_leave(&program, paths_absolute("/proc/self/exe"));
    }
    g_autofree char *path = g_build_filename(program, "..", "..", relative, NULL);
    g_autofree char *plain = g_canonicalize_filename(path, NULL);

    return paths_absolute(plain);
}

char *paths_cache(void)
{
    const char *chosen = g_getenv(ENV_CACHE_DIR);

    if (chosen != NULL && *chosen != '\0') {
        return g_canonicalize_filename(chosen, NULL);
    }
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "breakeven", NULL);
    return g_canonicalize_filename(path, NULL);
}

char *paths_git_root(const char *folder)
{
    g_autofree char *here = paths_absolute(folder);
    g_autofree char *git = g_build_filename(here, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(here);

    if (g_file_test(git, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&here);
    }
    return g_str_equal(here, parent) ? NULL : paths_git_root(parent);
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void paths_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

TemporaryFolder *temporary_folder_new(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("breakeven-XXXXXX", error);

    return folder != NULL ? paths_absolute(folder) : NULL;
}

void temporary_folder_free(TemporaryFolder *folder)
{
    paths_remove_tree(folder);
    g_free(folder);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *paths_list(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *name = NULL;

    while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

char *paths_new_dated_folder(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *base = g_date_time_format(now, "out/%Y-%m-%d_%H-%M-%S");
    char *folder = g_strdup(base);

    g_mkdir_with_parents("out", 0777);
    for (int attempt = 2; mkdir(folder, 0777) != 0 && errno == EEXIST; attempt++) {
        g_free(folder);
        folder = g_strdup_printf("%s_%d", base, attempt);
    }
    return folder;
}

bool paths_write(const char *path, const char *text, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);

    g_mkdir_with_parents(parent, 0777);
    return text_save(path, text, strlen(text), error);
}

GPtrArray *paths_glob(const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found = { 0 };

    if (g_file_test(pattern, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(paths, g_strdup(pattern));
    }
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!g_str_equal(found.gl_pathv[i], pattern)) {
            g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
        }
    }
    globfree(&found);
    return paths;
}
