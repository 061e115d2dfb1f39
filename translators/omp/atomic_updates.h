/* atomic_updates.h: the statements of a loop that `#pragma omp atomic` could stand before. */
#pragma once

#include "signature/clang/edits.h"
#include "translators/clang/source.h"

/* Returns them as CXCursors, or NULL if the loop uses the array `variable` in any other way. */
GArray *atomic_updates_find(const Source *source, CXCursor loop, CXCursor variable);

/* Makes those atomic. `sentinel` is "omp" or "acc". */
void atomic_updates_mark(const Source *source, CXCursor loop, CXCursor variable,
                         const char *sentinel, Edits *edits);

/* If the file's directives have the other sentinel, gives this one to the loop's atomic updates,
 * and removes the rest. */
void atomic_updates_respell(const Source *source, CXCursor loop, const char *sentinel,
                            Edits *edits);
