/* library.h: what the functions of the C and C++ libraries do to a program's memory. */
#pragma once

#include "signature/clang/cursor.h"

typedef enum {
    LIBRARY_UNKNOWN,  /* it may do anything, and let other threads see it */
    LIBRARY_HARMLESS, /* it uses what its arguments point to, and keeps no pointer */
    LIBRARY_IO,       /* likewise, but another process may act on it */
    LIBRARY_CLOCK,    /* likewise, but it should not be read while work is pending */
    LIBRARY_ALLOCATES,
    LIBRARY_FREES,
} LibraryKind;

/* A function that the file defines is unknown here, whatever its name. */
LibraryKind library_kind(CXCursor call);

/* Whether nobody can tell how many threads have made the call, each on memory of its own. */
bool library_is_repeatable(CXCursor call);

/* Whether it is a volatile or atomic access, or assembly, through which threads may meet. */
bool cursor_may_synchronise(CXCursor cursor);

/* Whether an argument of a known function points to memory that a region might use too. */
bool library_takes_data(CXCursor argument);

/* Whether a known function may write through that argument. */
bool library_writes(CXCursor call, int index);

/* Returns the call in `T *p = malloc(...)` and its like, or a null cursor. */
CXCursor library_allocation_of(CXCursor variable);

/* Returns the definition of the function that `call` names, if it is the user's, or a null cursor.
 */
CXCursor call_definition(CXCursor call);

/* Whether it hands the program's memory to a FILE. */
bool library_gives_buffer(CXCursor call);
