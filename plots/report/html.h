/* html.h: the parts of a page that needs no other file. Every text is escaped. */
#pragma once

#include "plots/chart/gnuplot.h"
#include "results/base/columns.h"

/* The page runs only its own script, and may fetch nothing. */
void html_open(GString *page, const char *title);
void html_close(GString *page);

/* Appends an element that holds a text. `tag` may go on with attributes. */
void html_element(GString *page, const char *tag, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A click on a title sorts by that column. */
void html_table(GString *page, const Columns *columns);

/* Draws it in the folder `scratch`, and embeds the picture. */
bool html_figure(GString *page, const char *class, const char *description, const Figure *figure,
                 const char *scratch, GError **error);
