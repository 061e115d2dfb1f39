/* arguments.h: what a file's calls promise about the arrays that its functions are given. */
#pragma once

#include "signature/clang/unit.h"

typedef struct Arguments Arguments;

/* `uses` is as in usage.h, and has to outlive the result, which arguments_free() frees. */
Arguments *arguments_new(const Unit *unit, GHashTable *uses);
void arguments_free(Arguments *arguments);

/* Returns the CXCursors of the calls of a function, or NULL if there may be others. */
const GArray *arguments_calls(const Arguments *arguments, CXCursor function);

/* Takes note that whoever calls its function allocates `param` as it is declared. */
void arguments_promise(Arguments *arguments, CXCursor param);

/*
 * Whether `param` is as long as it is declared. C does not say so, but it holds if no other file
 * can call the function, and each call passes an array of just that length.
 */
bool arguments_are_as_declared(Arguments *arguments, CXCursor param);
