/* references.h: each place where a block uses an element, with its subscripts written out. */
#pragma once

#include "translators/core/ir/ir.h"

/* What a reference does that would fall outside its array. */
typedef enum {
    BORDER_IGNORE,
    BORDER_RING,
    BORDER_NEXT_DIMENSION,
    BORDER_REPEAT_LAST,
    BORDER_FIXED
} Border;

typedef struct {
    const Var *array;
    bool is_write;
    const Expr
        *element;     /* without scalars that only carry a value; NULL if a helper gets the array */
    GPtrArray *loops; /* around it, outermost first */
    bool is_by_data;  /* whether it happens depends on some element */

    /* If it is one side of a choice: the test, and the other side. Else NULL. */
    const Expr *test;
    const Expr *otherwise;
} Reference;

/* Returns the References, which belong to the module. */
GPtrArray *references_find(Module *module, const Block *block);

/* Whether the value of `expr` comes from an array, or from a helper. */
bool expr_is_data(const Expr *expr);
