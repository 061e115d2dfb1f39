/* A results file, read and then shown in every table, export and figure. */
#include "plots/kinds/kinds.h"
#include "results/export/export.h"
#include "results/text/table.h"
#include "results/text/table_sweep.h"
#include "tests/parsers/target.h"

static void show(const Results *results)
{
    g_autoptr(Grid) grid = grid_new(results);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    const Look look = { results_baseline(results), NULL, series, TWO_COLUMNS_PT };

    g_free(table_of_timings(grid, look.baseline));
    g_free(table_of_checks(grid));
    g_free(table_of_sweep(grid));
    for (const ExportFormat *format = export_formats; format->name != NULL; format++) {
        format->write(out, &(Export){ grid, look.baseline, columns });
    }
    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        g_autoptr(GPtrArray) pages = kind_draw(kind, grid, &look, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    g_autofree char *folder = g_path_get_dirname(target_write(RESULTS_FILE, data, size_bytes));
    g_autoptr(Results) results = results_load(folder, NULL);

    if (results != NULL) {
        show(results);
    }
    return 0;
}
