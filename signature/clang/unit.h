/* unit.h: a C file parsed by libclang, and its pragmas, for which libclang has no cursors. */
#pragma once

#include "signature/base/scalar.h"

#include <clang-c/Index.h>
#include <glib.h>

typedef struct {
    char *path;
    char *text;
    char **flags;
    CXIndex index;
    CXTranslationUnit clang;
    CXFile file;
} Unit;

typedef struct {
    char *text;     /* what follows `#pragma`, on one line and without comments */
    unsigned line;  /* of the `#` */
    unsigned start; /* byte offsets of the `#`, and just past the last token */
    unsigned end;
    unsigned next; /* of the first token after it that is code */
} Pragma;

/*
 * Parses `text` as the contents of `path`, with the NULL-terminated compiler `flags`. The first
 * C error fails, with its place and source line. The caller frees the result with unit_free().
 */
Unit *unit_parse(const char *path, const char *text, const char *const *flags, GError **error);

/* Its two halves. After the first, the unit has all that clang could make out. */
Unit *unit_parse_leniently(const char *path, const char *text, const char *const *flags,
                           GError **error);
bool unit_check(const Unit *unit, GError **error);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

/* Returns the Pragmas of `file` that the preprocessor did not skip, in order. */
GArray *unit_pragmas(const Unit *unit, CXFile file);

/* Returns the paths of all files that the unit includes. */
GPtrArray *unit_includes(const Unit *unit);

/* Returns the CXCursors of the functions defined outside system headers, in order. */
GArray *unit_functions(const Unit *unit);

/* Evaluates `name` if it is a macro or constant at the end of the file. This parses again. */
bool unit_constant(const Unit *unit, const char *name, Number *value);

/*
 * Returns "path:line:column: severity: message" and, below it, the source line with a caret.
 * The caller frees the result with g_free().
 */
char *unit_diagnostic(const Unit *unit, CXSourceLocation location, const char *severity,
                      const char *message);
