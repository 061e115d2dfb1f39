/* mod_ref.h: what a piece of host code may do to memory that may be on the device, by alias class.
 */
#pragma once

#include "translators/clang/source.h"

#define NO_ALIAS_CLASS (-1)

typedef struct {
    GTree *alias_classes; /* USE_READS and USE_WRITES, of plan.h, for each */
    bool is_opaque;       /* it may do anything, or let another thread do so */
    bool reads_clock;
    bool does_io;       /* and another process may then look at memory that is on the device */
    const void *callee; /* a planned function that it calls last of all, or NULL */
    CXCursor
        call_out; /* or else such a call of another file's function; all zeros if there is none */
} ModRef;

/* What a translator knows of a function that host code calls. */
typedef struct {
    bool is_followed;     /* its code tells what it does */
    const void *offloads; /* the translator's record of it, if it has regions; else NULL */
    bool is_planned;
    bool is_elsewhere; /* another file defines it, and may have planned it */
} Callee;

/* A translator's alias analysis: by points-to sets for C, and by types for C++. */
typedef struct {
    const void *context;
    /* Each returns NO_ALIAS_CLASS for what cannot be on the device. `function` holds the lvalue,
     * or is a null cursor in the code that was asked about. */
    int (*class_of_place)(const void *context, CXCursor function, CXCursor lvalue, bool is_written);
    int (*class_of_target)(const void *context, CXCursor pointer);
    Callee (*callee_of)(const void *context, CXCursor call);
    bool has_foreign;  /* memory on the device may be mapped from a file */
    bool has_streamed; /* or be the buffer of a FILE */
} Aliases;

/* Finds them in the code of one file, and remembers those of its functions. */
typedef struct ModRefAnalysis ModRefAnalysis;

ModRefAnalysis *mod_ref_analysis_new(const Source *source, Aliases aliases);
void mod_ref_analysis_free(ModRefAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModRefAnalysis, mod_ref_analysis_free)

ModRef mod_ref_new(void);
void mod_ref_clear(ModRef *mod_ref);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModRef, mod_ref_clear)
void mod_ref_add_alias_class(ModRef *mod_ref, int alias_class, unsigned uses);

/*
 * Adds those of a statement or an expression, but not of the destructors of what that declares. In
 * a team of one thread, a lock is no matter.
 */
void mod_ref_add(ModRefAnalysis *analysis, ModRef *mod_ref, CXCursor code, bool in_team);

bool mod_ref_are_none(const ModRef *mod_ref);

/* Whether it has a `callee` or a `call_out`. */
bool mod_ref_lends(const ModRef *mod_ref);
