/* keys.h: the key files that describe variants and papers. The caller frees each result. */
#pragma once

#include <glib.h>

GKeyFile *keys_load(const char *path, GError **error);

/* Returns it raw, because a backslash in a command is for the word splitter. */
char *keys_text(GKeyFile *file, const char *group, const char *key, const char *otherwise);

/* Returns it without quotes around all of it, or a comment after it. */
char *keys_value(GKeyFile *file, const char *group, const char *key, const char *otherwise);
