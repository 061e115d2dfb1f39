/* steps.h: the rewrites that work on the syntax tree, and what they share. */
#pragma once

#include "signature/clang/edits.h"

/* All is borrowed. */
typedef struct {
    const char *path;   /* of the original */
    const char *folder; /* for scratch files */
    const char *entry;  /* "" unless the harness calls it, and so gives it arrays that are apart */
    char *const *compiler;
    char *const *cppflags;
} Rewriting;

/* Each adds to `edits`. */
void scops_mark(const Rewriting *job, const Unit *unit, Edits *edits);
void declarations_hoist(const Rewriting *job, const Unit *unit, Edits *edits);
void heads_double_for_cpp(const Rewriting *job, const Unit *unit, Edits *edits);

/* Returns the Spans from each `#pragma scop` to the end of its `#pragma endscop`. */
GArray *scops_find(const Unit *unit);
