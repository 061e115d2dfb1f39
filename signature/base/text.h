/* text.h: text as people write it: files from any editor, and misspelt names. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define TEXT_MAX_BYTES (64 << 20)

/*
 * Reads the file at `path`, dropping a byte-order mark, converting UTF-16 to UTF-8 and ending
 * every line, the last too, with LF. The caller frees the result with g_free().
 */
char *text_load(const char *path, GError **error);

/*
 * Returns what to append to a complaint about `name`: "; did you mean 'x'?" if one of the strings
 * in `known` is near, and otherwise a list of them. The caller frees the result with g_free().
 */
char *text_suggest(const char *name, const GPtrArray *known);

/* Joins the strings in `words`. The caller frees the result with g_free(). */
char *text_join(const GPtrArray *words, const char *separator);

/* Replaces a plain file in one step. A link or a device is written through, so that it stays one.
 */
bool text_save(const char *path, const char *text, size_t length, GError **error);
