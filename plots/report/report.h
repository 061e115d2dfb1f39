/* report.h: a results folder as one HTML page. */
#pragma once

#include "plots/chart/look.h"
#include "results/grid/grid.h"

typedef struct {
    const Grid *grid;
    const Look *look;
    const char
        *folder; /* the results'; it holds the code, and gets the scripts that cannot be drawn */
    const char *scratch; /* an empty folder to draw in */
    GPtrArray *warnings; /* gets, and owns, what the page lacks and why */
} ReportSource;

/* The caller frees the result with g_string_free(). */
GString *report_write(const ReportSource *source);

/* The sections that have a file of their own. */
void report_append_figures(GString *page, const ReportSource *source);
void report_append_code(GString *page, const ReportSource *source);
void report_append_method(GString *page, const ReportSource *source);
