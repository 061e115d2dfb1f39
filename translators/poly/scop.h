/* scop.h: the ranges of a C file that are worth handing to the optimiser, lowered to the IR. */
#pragma once

#include "translators/c/program/program.h"

/* Statements that follow one another, from a loop to a loop. */
typedef struct {
    Construct *construct;
    const HostCode *code; /* the construct's */
    unsigned start;       /* it can be put in braces from this offset to the construct's end */
    GHashTable *labels;   /* the user's name for each Var that has one */
    GHashTable *sizes;    /* the Vars that its loops and subscripts depend on */
} Scop;

/* A loop that stays as it is. */
typedef struct {
    CXCursor loop;
    CXSourceLocation location;
    char *reason;
    bool holds_scops; /* or calls a function that does */
    bool is_trifle;   /* so nothing is lost */
} Leftover;

typedef struct {
    const Source *source;
    Program *program; /* which owns the constructs */
    GPtrArray *scops;
    GPtrArray *leftovers;
} Candidates;

/* lower_scop.c: on failure it returns NULL, and fills in where and why. */
Scop *scop_lower(const Program *program, CXCursor function, const GArray *statements,
                 Leftover *refusal);

/* Frees its construct too, unless that has been taken. */
void scop_free(Scop *scop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scop, scop_free)

/* Returns "file:line". The caller frees it. */
char *scop_place(const Source *source, const Scop *scop);

/* candidates.c: looks at `entry` and what it calls or, if that is NULL, at all that other files can
 * reach. */
Candidates *candidates_new(const Source *source, const char *entry);
void candidates_free(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_free)

/* write.c and explain.c: the caller frees each result. `settings` is from settings_to_text(). */
char *candidates_write(const Candidates *candidates, const char *settings);
char *candidates_explain(const Candidates *candidates, const char *settings);
