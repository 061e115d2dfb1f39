/* entry.h: finds the function that a file is a workload for. */
#pragma once

#include "signature/clang/unit.h"

/* Returns the definition of the function called `name`, or a null cursor. */
CXCursor entry_lookup(const Unit *unit, const char *name);

/*
 * Finds the function that `wanted`, a name or a pattern, matches; or, if that is NULL, the one
 * named like the file, or else the only external one apart from `main` and the `_init` functions.
 */
bool entry_find(const Unit *unit, const char *wanted, CXCursor *entry, GError **error);

/* Returns the file's name without folder and suffix. The caller frees it with g_free(). */
char *entry_stem(const char *path);

/* Whether the suffix is one that compilers take for C++. */
bool path_is_cpp(const char *path);
