/* liveness.h: whether code may read the value that a scalar or a pointer has. It errs towards
 * yes. */
#pragma once

#include "translators/clang/scopes.h"

/* Whether `statement` may read the variable before it has assigned it. */
bool liveness_reads_first(Scopes *scopes, CXCursor statement, CXCursor variable);

/* Whether anything may read the value that the variable has after `statement`, in `function`. */
bool liveness_is_live_after(Scopes *scopes, CXCursor function, CXCursor statement,
                            CXCursor variable);

/* Likewise, but only what `function` itself reads before it returns counts. */
bool liveness_is_read_later(Scopes *scopes, CXCursor function, CXCursor statement,
                            CXCursor variable);
