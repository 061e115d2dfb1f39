/* macros.h: what the preprocessor's record says of macros, and of the pragmas that they make. */
#pragma once

#include "signature/clang/cursor.h"
#include "signature/clang/unit.h"

typedef struct Macros Macros;

/* The caller frees the result with macros_free(). */
Macros *macros_new(const Unit *unit);
void macros_free(Macros *macros);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Macros, macros_free)

/* Whether some word of `text` is a macro's name. */
bool macros_are_in(const Macros *macros, const char *text);

/* Whether `_Pragma` is used in `span`, be it through macros. */
bool macros_make_pragmas(const Macros *macros, Span span);

/*
 * Adds to the Pragmas of the main file, in order, each use of `_Pragma` or of a macro that makes
 * one pragma of OpenMP's and nothing else. Its text is just "omp".
 */
void macros_add_pragmas(const Macros *macros, GArray *pragmas);
