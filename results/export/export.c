/* The table of export formats. */
#include "results/export/export.h"

const ExportFormat export_formats[] = {
    { "csv", "A row for each cell, with every number", export_csv, false },
    { "markdown", "A table of cases by variants", export_markdown, false },
    { "latex", "The same table, for the package booktabs", export_latex, false },
    { "gbench", "Google Benchmark's JSON, for its compare.py", export_gbench, true },
    { "github", "For github-action-benchmark's customSmallerIsBetter", export_github, true },
    { "bencher", "Bencher Metric Format", export_bencher, true },
    { "junit", "JUnit XML, with a test for each cell", export_junit, false },
    { NULL, NULL, NULL, false },
};

void export_visit(const Grid *grid, VisitCell visit, void *context)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        for (guint v = 0; v < grid->variants->len; v++) {
            const Result *cell = grid_cell(grid->rows->pdata[r], grid->variants->pdata[v]);

            if (cell != NULL) {
                visit(grid->rows->pdata[r], cell, context);
            }
        }
    }
}

const char *export_name(const Export *export, const char *variant)
{
    const char *name = export->names != NULL ? g_hash_table_lookup(export->names, variant) : NULL;

    return name != NULL ? name : variant;
}
