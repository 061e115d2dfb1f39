/* libraries.h: shared libraries, as the dynamic linker would find them, and search paths. */
#pragma once

#include <glib.h>

/* Returns the real paths of the libraries called `name`, each once, in the linker's order. */
GPtrArray *libraries_find(const char *name);

/* Adds the library of that name in `folder`, if there is one and `paths` lacks it. */
void libraries_add(GPtrArray *paths, const char *folder, const char *name);

/* Returns a list such as PATH, which may be NULL, with `folder` in it. The caller frees it. */
char *search_path_append(const char *list, const char *folder);

/* Lets compilers and commands find what a bundle, or conda-forge's packages, brought along. */
void libraries_publish_own(void);
