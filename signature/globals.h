/* globals.h: the variables that outlive a call, as a function and all that it may call use them. */
#pragma once

#include "signature/clang/cursor.h"

typedef struct {
    CXCursor variable; /* canonical */
    bool is_written;   /* or may be, through its address */
} Global;

/*
 * Returns the Globals, in order of first use, that the CXCursors in `roots` name: functions, with
 * those that they name, and variables, with their initialisers. It leaves out the C library's. To
 * `undefined`, unless that is NULL, it adds the names of the functions that it could not follow.
 */
GArray *globals_used(const GArray *roots, GPtrArray *undefined);

/* Returns the CXCursors of the functions whose addresses the unit takes. */
GArray *globals_addressed_functions(CXCursor unit);

/* Returns a variable that `entry` reads, and that only code beyond it and `init` can fill; or a
 * null cursor. */
CXCursor globals_find_unfilled(CXCursor entry, CXCursor init);

bool global_is_constant(CXCursor variable);
