/* hooks.h: the calls that tell the run time what the host does between offloaded loops. */
#pragma once

#include "signature/clang/edits.h"
#include "translators/c/transfers/flow.h"

/* What is being put into a file. */
typedef struct {
    const Program *program;
    bool is_scheduled;
    bool splits; /* so it is not known beforehand what a device will need */
    ModRefAnalysis *analysis;
    Edits *edits;
    GString *prologue;    /* the functions that the edits call */
    GString *epilogue;    /* for the end of the file */
    GHashTable *in_scope; /* the Constructs that join their function's call */
    int allowance;        /* of pieces of host code that may yet get footprints */
} Hooks;

/*
 * If it `is_scheduled`, nothing is uploaded early. Nor does a function get a call where the device
 * can never pay: its teams then keep their threads, which could not share one.
 */
Hooks hooks_new(const Program *program, bool is_scheduled, bool splits);
void hooks_clear(Hooks *hooks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hooks, hooks_clear)

/* Adds those of a planned function. */
void hooks_write(Hooks *hooks, const Routine *routine);

/* Each is C for where a construct stands, after its function's hooks: its BeCall, and the call of
 * its region's function, which the caller frees. */
const char *hooks_call(const Hooks *hooks, const Construct *construct);
char *hooks_attempt(Hooks *hooks, const Construct *construct);

/* Returns why no such call can stand in a function, or NULL. */
const char *hooks_obstacle(CXCursor function);
