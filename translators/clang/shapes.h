/* shapes.h: which function's parameter each `#pragma breakeven shape` is about. */
#pragma once

#include "translators/clang/source.h"

/* Returns the function's parameter of that name, or a null cursor. */
CXCursor shapes_param(CXCursor function, const char *name);

/* Returns the last shape that is about that parameter of `function`, or NULL. */
const Note *shapes_find(const Source *source, CXCursor function, const char *name);
