/* candidates.h: the scops of a C file, and the loops that are left over. */
#pragma once

#include "translators/c/program/scop.h"

typedef struct {
    const Source *source;
    Program *program; /* which owns the constructs */
    GPtrArray *scops;
    GPtrArray *leftovers;
} Candidates;

/* candidates.c: looks at `entry` and what it calls or, if that is NULL, at all that other files can
 * reach. */
Candidates *candidates_new(const Source *source, const char *entry);
void candidates_free(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_free)

/* write.c and explain.c: the caller frees each result. `settings` is from settings_to_text(). */
char *candidates_write(const Candidates *candidates, const char *settings);
char *candidates_explain(const Candidates *candidates, const char *settings);
