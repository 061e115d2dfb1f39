/*
 * scopes.h: which declaration a name means, and which statements of a block name a variable. Each
 * function and block is gone through once, so a question costs the same however long they are.
 */
#pragma once

#include "signature/clang/cursor.h"

typedef struct Scopes Scopes;

/* The caller frees the result with scopes_free(). */
Scopes *scopes_new(void);
void scopes_free(Scopes *scopes);

/* Returns the variable or enumerator that `name` means just before `statement` in `function`. */
CXCursor scopes_resolve(Scopes *scopes, CXCursor function, CXCursor statement, const char *name);

/* Returns the definition of a variable, be it only a tentative one; or a null cursor. */
CXCursor scopes_definition(Scopes *scopes, CXCursor variable);

/* Whether its name means `variable` there. */
bool scopes_can_name(Scopes *scopes, CXCursor function, CXCursor statement, CXCursor variable);

/* The children of a statement. */
typedef struct {
    GArray *cursors;
    guint first_leaving;  /* the first that holds a `break` or `continue`, or else their number */
    bool has_labels;      /* or handlers, which control may reach from anywhere */
    GHashTable *mentions; /* by variable: the indices of those that name it, in order */
} Parts;

/* The result belongs to `scopes`. */
const Parts *scopes_parts(Scopes *scopes, CXCursor statement);

/* Returns the first index from `first` on whose child names `variable`, or else their number. */
guint parts_next_mention(const Parts *parts, CXCursor variable, guint first);
