/* atomic_updates.h: the statements of a loop that `#pragma omp atomic` could stand before. */
#pragma once

#include "translators/clang/source.h"

/* Returns them as CXCursors, or NULL if the loop uses the array `variable` in any other way. */
GArray *atomic_updates_find(const Source *source, CXCursor loop, CXCursor variable);
