/* usage.h: what code does with its variables. */
#pragma once

#include "signature/clang/cursor.h"

typedef enum {
    USE_ASSIGNED = 1,  /* after its initialisation */
    USE_ADDRESSED = 2, /* with `&`, or by a reference */
    USE_LENT = 4,      /* to a reference to const, or a lambda, which may read it at any time */
} Usage;

GHashTable *usage_table_new(void);

/* Adds the uses in `root` to `table`. */
void usage_scan(GHashTable *table, CXCursor root);

/* For C++: also counts a scalar or a pointer as addressed if a reference may be bound to it. */
void usage_scan_references(GHashTable *table, CXCursor root);

/* Returns the Usages of a variable in a C++ function, but for those in `skipped`, unless that is a
 * null cursor. */
unsigned usage_in_cpp(CXCursor function, CXCursor skipped, CXCursor variable);

/* Returns a null cursor unless the variable is a reference to a fixed element of an array. */
CXCursor usage_array_aliased(CXCursor variable);

/* Whether a local array is there for one run of `statement` alone: all else at most gives its
 * elements names, and values beforehand. */
bool usage_is_array_of(CXCursor function, CXCursor statement, CXCursor array);

/* Whether it may be given another value after its first. */
bool usage_may_change(CXCursor function, CXCursor variable);

/* Returns the Usages of `variable`, or of a struct's member, in whichever struct. */
unsigned usage_of(GHashTable *table, CXCursor variable);

/* Returns the variable that `expression` names, in its canonical cursor, or else a null cursor. */
CXCursor usage_variable(CXCursor expression);

bool cursor_is_step(CXCursor cursor); /* ++ or -- */
bool cursor_is_assignment(CXCursor cursor);

/* Whether `function` names `variable` anywhere but in `statement`. */
bool usage_is_named_outside(CXCursor function, CXCursor statement, CXCursor variable);

/* Whether `cursor`, or anything in it, is of that kind. */
bool cursor_holds(CXCursor cursor, enum CXCursorKind kind);

/* Whether `inner` stands within the text of `outer`. */
bool cursor_contains(CXCursor outer, CXCursor inner);

bool function_is_main(CXCursor function);
