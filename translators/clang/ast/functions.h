/* functions.h: the functions that a C or C++ file defines outside system headers. */
#pragma once

#include "signature/clang/cursor.h"
#include "signature/clang/unit.h"

/* Each returns their CXCursors. These are as they are written, in order, with templates. */
GArray *functions_as_written(const Unit *unit);

/* These are what can run: no templates, but last the instances of them that the others name. */
GArray *functions_that_run(const Unit *unit);

/* Whether it is an instance of a template, or a member of one, so that others share its text. */
bool function_is_instance(CXCursor function);

/* keys.c: whether it is `constexpr`, so that no call of ours can stand in it. */
bool function_is_constant(CXCursor definition);

/* C++ for a value that tells an instance from the others with its text. */
typedef struct {
    char *outside; /* for the end of the file; NULL if no call can stand in the function */
    char *inside;  /* the same, for within it */
} Keys;

/* keys.c: the caller frees both. They are "nullptr" for what is no instance. */
Keys function_keys(CXCursor definition);
