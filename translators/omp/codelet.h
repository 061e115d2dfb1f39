/* codelet.h: a loop's own text as a function, which is what HMPP offloads. */
#pragma once

#include "translators/c/program/program.h"

/* Returns why the loop would not mean the same outside its function, or NULL. The caller frees it.
 */
char *codelet_check(const Source *source, const Construct *construct);

/* Appends the function's definition, or a call of it. */
void codelet_append_definition(GString *out, const Source *source, const Construct *construct,
                               const char *name);
void codelet_append_call(GString *out, const Construct *construct, const char *name);

/* A scalar that the loop changes is passed in an array of one, whose name ends in this. */
#define CODELET_BOX_SUFFIX "_box"
