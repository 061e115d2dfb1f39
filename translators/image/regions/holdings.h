/* holdings.h: memory that an object frees, unread, as it dies. */
#pragma once

#include "translators/clang/ast/classes.h"

typedef struct {
    const char *kind; /* of a breakeven::Ending */
    int64_t offset;
} Holding;

/* Returns the Holdings of such an object, or NULL if its destructor may do more. */
GArray *holdings_of(Classes *classes, CXType type);
