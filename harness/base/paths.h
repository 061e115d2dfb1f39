/* paths.h: where things are. The caller frees each returned path with g_free(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns a path in the tree that this program is part of, such as "lib/libbreakeven.so". */
char *paths_installed(const char *relative);

/* Returns BREAKEVEN_CACHE_DIR, or else our folder in the user's cache. */
char *paths_cache(void);

/* Returns the top of the git tree that holds `folder`, or NULL. */
char *paths_git_root(const char *folder);

/* Makes `path` absolute, resolving links if it exists. */
char *paths_absolute(const char *path);

/* A new temporary folder's path. Freeing it removes the folder and all in it. */
typedef char TemporaryFolder;
TemporaryFolder *temporary_folder_new(GError **error);
void temporary_folder_free(TemporaryFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryFolder, temporary_folder_free)

/* Makes a folder under out/ that is named for the time, as far as it can. */
char *paths_new_dated_folder(void);

/* Writes a file that the user named, and the folders that lead to it. */
bool paths_write(const char *path, const char *text, GError **error);

/* Removes `path` and all below it, without following links. */
void paths_remove_tree(const char *path);

/* Returns the sorted names in `folder`, which are none if it cannot be read. */
GPtrArray *paths_list(const char *folder);

/* Returns what matches `pattern`, and the pattern itself if that is a path too. */
GPtrArray *paths_glob(const char *pattern);
