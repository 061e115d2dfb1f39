/* lines.h: the lines of a text grid, and how they are cut into cells. docs/data.md has the rules.
 */
#pragma once

#include "signature/signature.h"

typedef struct {
    unsigned number;
    char *text;    /* within the file's text */
    char *outline; /* the same without quotes, and with no separator between those */
} Line;

typedef struct {
    GArray *lines; /* of Line: those that hold cells, without comments and drawn rules */
    GString *text;
    char *outlines;
    char separator;    /* ',', ';' or a tab; ' ' for any run of blanks; 0 for a cell a character */
    bool has_trailing; /* every line ends with the separator */
} Lines;

/* Fails if there are none, or if they can be read in two ways. The caller ends with lines_free().
 */
Lines *lines_load(const char *path, const Param *param, GError **error);

void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

/* Replaces the strings in `cells`, which frees them, with those of one line. */
bool lines_cut(const Lines *lines, guint index, GPtrArray *cells, GError **error);

bool param_is_list(const Param *param);
bool param_is_square(const Param *param);
