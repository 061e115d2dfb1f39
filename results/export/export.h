/* export.h: results in other tools' formats. `export` and its help read this one table. */
#pragma once

#include "results/grid/grid.h"

typedef struct {
    const Grid *grid;
    const char *baseline;
    const GPtrArray *columns; /* of a CSV file; empty for all */
    GHashTable *names;        /* what to call a variant; may be NULL */
    const char *caption;      /* of a LaTeX table, or NULL */
    const char *label;        /* likewise */
} Export;

typedef struct {
    const char *name;
    const char *summary;
    void (*write)(GString *out, const Export *export);
    bool holds_only_timings; /* so cells without one are left out */
} ExportFormat;

/* Ends with a NULL name. */
extern const ExportFormat export_formats[];

/* Returns the names of the columns that a CSV file can have. */
GPtrArray *csv_column_names(void);

/* The rest is for the formats themselves. */
void export_csv(GString *out, const Export *export);
void export_markdown(GString *out, const Export *export);
void export_latex(GString *out, const Export *export);
void export_gbench(GString *out, const Export *export);
void export_github(GString *out, const Export *export);
void export_bencher(GString *out, const Export *export);
void export_junit(GString *out, const Export *export);

const char *export_name(const Export *export, const char *variant);

typedef void (*VisitCell)(const GridRow *row, const Result *cell, void *context);

void export_visit(const Grid *grid, VisitCell visit, void *context);
