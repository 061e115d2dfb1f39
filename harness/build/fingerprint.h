/* fingerprint.h: the key under which a recipe's outcome is cached. */
#pragma once

#include "harness/build/recipe.h"

/*
 * Covers the commands, the manifest's environment, the CPU, the tools, the files written into the
 * folder, those that the commands and `depends` name, and all that any of them include. The caller
 * frees the result with g_free().
 */
char *fingerprint_recipe(const Recipe *recipe);

/* Returns the SHA-256 of the file, or a digest of the folder, at `path`, or NULL if it cannot be
 * read. */
char *fingerprint_file(const char *path);
