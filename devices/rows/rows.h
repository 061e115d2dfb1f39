/* rows.h: the inside of a BeRows. */
#pragma once

#include "devices/base/ranges.h"
#include "devices/include/breakeven.h"

typedef struct {
    size_t index;    /* of its item in the table */
    uintptr_t start; /* what that points to */
    Range used;      /* in whole items from there */
} Row;

/* Memory that holds one row or more, and its place in the array of all. */
typedef struct {
    Range host;
    size_t at;
} Stretch;

typedef struct {
    GArray *rows;      /* of Row, in the table's order; but for null pointers */
    Ranges *memory;    /* that they use */
    Range block;       /* of the heap, if one holds it all */
    bool is_readable;  /* all of `memory` is known to be */
    GArray *stretches; /* NULL until they are laid out */
    long long *starts;
    char *copy; /* NULL if they are used in place */
    char *twin;
} RowState;

/* find.c: reads the table, and fills in the first four. Returns NULL, or why it cannot. */
const char *rows_find(BeRows *rows, const BeRows *parent);
