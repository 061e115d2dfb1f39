/* rewrite.h: puts a copy of a C file into the form that another tool needs. */
#pragma once

#include "harness/rewrite/steps.h"

/* Does those rewrites that `names` has, in an order of its own. The caller frees the new text. */
char *rewrite(const Rewriting *job, const char *text, char *const *names, GError **error);
