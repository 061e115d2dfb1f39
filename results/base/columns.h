/* columns.h: a table of text, whose first row holds the titles, and its layout for a terminal. */
#pragma once

#include "results/base/quantity.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *text;   /* on one line */
    double value; /* what it sorts by, or NAN for plain text */
} Entry;

typedef struct {
    GString *alignments; /* an 'l' or an 'r' for each column */
    GArray *entries;
} Columns;

/* `titles` are parted by '|'. The caller ends with columns_free(). */
Columns *columns_new(const char *alignments, const char *titles);

/* Adds one more column, before any row. */
void columns_widen(Columns *columns, char alignment, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each fills the next entry, left to right and then downwards. */
void columns_add(Columns *columns, const char *text);
void columns_addf(Columns *columns, const char *format, ...) G_GNUC_PRINTF(2, 3);
void columns_add_quantity(Columns *columns, Quantity quantity);

guint columns_rows(const Columns *columns);
const Entry *columns_at(const Columns *columns, guint row, guint column);

/* Returns, as guints, the columns that have anything below their title. */
GArray *columns_shown(const Columns *columns);

/* Appends those columns to `out`, aligned. */
void columns_render(const Columns *columns, GString *out);

void columns_free(Columns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)

/* Counts the places that `text` takes in a terminal. */
int display_width(const char *text);
