/* scop.h: a range of a C file that is worth handing to the optimiser, lowered to the IR. */
#pragma once

#include "translators/c/program/program.h"

/* Statements that follow one another, from a loop to a loop. */
typedef struct {
    Construct *construct;
    const HostCode *code; /* the construct's */
    unsigned start;       /* it can be put in braces from this offset to the construct's end */
    GHashTable *labels;   /* the user's name for each Var that has one */
    GHashTable *sizes;    /* the Vars that its loops and subscripts depend on */
    char *afterwards;     /* C for what the host still has to do once the code has run */
} Scop;

/* A loop that stays as it is. */
typedef struct {
    CXCursor loop;
    CXSourceLocation location;
    char *reason;
    bool holds_scops; /* or calls a function that does */
    bool is_trifle;   /* so nothing is lost */
} Leftover;

/* On failure it returns NULL, and fills in where and why. */
Scop *scop_lower(const Program *program, CXCursor function, const GArray *statements,
                 Leftover *refusal);

/* Frees its construct too, unless that has been taken. */
void scop_free(Scop *scop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scop, scop_free)

/* Returns "file:line". The caller frees it. */
char *scop_place(const Source *source, const Scop *scop);
