/*
 * candidates.h: the loops of a C++ file, and what becomes of each.
 *
 * A stub has to stand in text that all instances of a template share, and so says which one it is
 * in, by their arguments. Where that cannot be done, as for a lambda's type, the stub takes the
 * place of the call instead.
 */
#pragma once

#include "translators/clang/ast/syntax.h"
#include "translators/image/regions/region.h"

/* A loop, or a call that has one. */
typedef struct {
    CXCursor statement;
    Region *region; /* NULL if it stays on the host */
    char *place;
    char *reason;  /* why it does */
    bool is_quiet; /* nobody would expect it to leave */
    bool
        is_callers; /* no stub can stand before it, so it goes where a call that leads to it does */
} Site;

/* A function, or one instance of a template. */
typedef struct {
    CXCursor definition;
    Span text;     /* of its body */
    char *key;     /* C++ for the end of the file; NULL if no stub can stand in it */
    char *own_key; /* the same, for within it */
    GPtrArray *sites;
    GPtrArray *callees; /* of Routine; but for those that have been inlined into a region */
    bool has_region;    /* it or a callee */
    bool is_stranded;   /* it has a loop that might leave the host if the caller were known */
    bool is_reached;
} Routine;

typedef struct {
    const Source *source;
    const Settings *settings;
    GPtrArray *routines; /* callees first */
    GHashTable *by_definition;
} Candidates;

/* The caller frees the result with candidates_free(). */
Candidates *candidates_new(const Source *source, const Settings *settings);
void candidates_free(Candidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidates, candidates_free)

/* Returns the Routine that `call` surely calls, or NULL. */
Routine *candidates_callee(const Candidates *candidates, CXCursor call);

/* Returns the region that takes the place of `statement`, or NULL. */
const Region *routine_region_at(const Routine *routine, CXCursor statement);

bool is_same_place(Span a, Span b);

/* calls.c: returns the definitions that these call, at any depth, and tells `classes` of
 * bases. */
GHashTable *calls_scan(Classes *classes, const GArray *definitions);

/* Returns a null cursor unless it is a call of a function that the user defines. */
CXCursor definition_called(CXCursor call);
bool cursor_is_users(CXCursor cursor);

/* Whether it is a loop, other than a macro's `do ... while (0)`. */
bool cursor_repeats(CXCursor cursor);
bool call_leads_to_loop(CXCursor call);

/* Whether `child` is a whole statement of `parent`, and no condition or the like. */
bool is_statement_of(CXCursor parent, CXCursor child);

/* stubs.c */

/* Whether text can be put in just before `statement`, which is a child of `parent`. */
bool can_insert_before(CXCursor parent, CXCursor statement);

/* pragmas.c: returns where, which is before the pragmas that are about it. */
unsigned insertion_point(const Unit *unit, CXCursor statement);

/* Whether an OpenMP directive may stand within the span, or on the statement. */
bool has_openmp(const Unit *unit, Span span);
bool has_openmp_before(const Unit *unit, CXCursor statement);
