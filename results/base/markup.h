/* markup.h: tables for other programs to read. Whatever a cell holds stays text in each. */
#pragma once

#include "results/base/columns.h"

#define LATEX_NEEDS "% Needs \\usepackage{booktabs}.\n"

/* Each appends to `out`. */
void markdown_append_text(GString *out, const char *text);
void markdown_append_table(GString *out, const Columns *columns);

void latex_append_text(GString *out, const char *text);

/* `note` stands below the table. It needs booktabs. */
void latex_append_table(GString *out, const Columns *columns, const char *note);

/* Unlike the others, it keeps columns that are empty. */
void csv_append_table(GString *out, const Columns *columns);

/* For XML and HTML, in an element or an attribute. */
void xml_append_text(GString *out, const char *text);
