/* columns.h: aligned text for a terminal, and quantities in units that people read. */
#pragma once

#include <glib.h>

typedef struct Columns Columns;

/* `alignments` has an 'l' or an 'r' for each column. The caller ends with columns_free(). */
Columns *columns_new(const char *alignments);

/* Fills the next cell, left to right and then downwards. */
void columns_add(Columns *columns, const char *text);
void columns_addf(Columns *columns, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fills a row from the parts of `titles` between '|'s. */
void columns_add_titles(Columns *columns, const char *titles);

/* Appends the rows to `out`. A column that is empty below the first row is left out. */
void columns_render(const Columns *columns, GString *out);

void columns_free(Columns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)

typedef struct {
    char text[32];
} Quantity;

/* Each gives three significant digits, as in "12.5 ms", "1.50 GiB" and "0.731x", or "" for NAN. */
Quantity quantity_time(double ns);
Quantity quantity_bytes(double bytes);
Quantity quantity_ratio(double ratio);
