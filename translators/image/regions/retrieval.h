/*
 * retrieval.h: the paper's delayed retrieval. An image stays on the device, from one loop to the
 * next and across calls, until the host may touch a pixel; and one that dies there never comes
 * back.
 */
#pragma once

#include "translators/frontend/analysis/mod_ref.h"
#include "translators/image/regions/candidates.h"

typedef enum {
    HOOK_SCOPE,    /* at the start of a function's body */
    HOOK_RETRIEVE, /* before a statement */
    HOOK_LEND,     /* around a call */
    HOOK_ENDING,   /* after a declaration */
} HookKind;

typedef struct {
    HookKind kind;
    const Routine *routine;
    CXCursor statement;
    bool needs_braces;
    char *name;   /* HOOK_ENDING: of the variable */
    char *ending; /* and how it ends, as the members of a breakeven::Ending */
    int64_t offset;
} Hook;

/* Returns the Hooks, once for all instances of a template, in order within each function. */
GPtrArray *retrieval_plan(const Candidates *candidates);

/* aliases.c: what the host's code may do to pixels, as the types of its lvalues tell. */
typedef struct {
    Classes *classes;
    unsigned types; /* a bit for each Type that some region has an array of */
} Pixels;

/* It fills in `pixels`, which has to outlive the result. */
ModRefAnalysis *pixels_mod_ref(const Candidates *candidates, Pixels *pixels);

/* Whether it may read, write or free memory that the device has. What it declares dies later. */
bool may_access_pixels(ModRefAnalysis *analysis, CXCursor code);
