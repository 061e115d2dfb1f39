/* Exports a table of cases by variants, as papers and pull requests show one. */
#include "results/export/export.h"
#include "results/markup.h"

#include <math.h>

static void add_cell(Columns *columns, const GridRow *row, const char *variant,
                     const char *baseline)
{
    const Result *cell = grid_cell(row, variant);
    double time_ns = grid_time_ns(row, variant);
    double speedup = g_str_equal(variant, baseline) ? NAN : grid_time_ns(row, baseline) / time_ns;

    if (isnan(time_ns)) {
        columns_add(columns, cell != NULL ? status_name(cell->status) : "not run");
    } else if (isnan(speedup)) {
        columns_add_quantity(columns, quantity_time(time_ns));
    } else {
        columns_addf(columns, "%s (%s)", quantity_time(time_ns).text, quantity_ratio(speedup).text);
    }
}

static bool has_means(const Grid *grid, const char *baseline)
{
    return grid->n_common > 1 && grid_coverage(grid, baseline) > 0;
}

static Columns *make_matrix(const Grid *grid, const char *baseline)
{
    Columns *columns = columns_new("lll", "workload|size|where");

    for (guint v = 0; v < grid->variants->len; v++) {
        columns_widen(columns, 'r', "%s", (const char *)grid->variants->pdata[v]);
    }
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        columns_add(columns, row->workload);
        columns_add(columns, row->size);
        columns_add(columns, row->where);
        for (guint v = 0; v < grid->variants->len; v++) {
            add_cell(columns, row, grid->variants->pdata[v], baseline);
        }
    }
    if (has_means(grid, baseline)) {
        columns_add(columns, "geometric mean");
        columns_addf(columns, "%u of %u cases", grid->n_common, grid->rows->len);
        columns_add(columns, "");
        for (guint v = 0; v < grid->variants->len; v++) {
            columns_add_quantity(
                columns,
                quantity_ratio(grid_mean_speedup(grid, grid->variants->pdata[v], baseline).mean));
        }
    }
    return columns;
}

static char *make_caption(const Grid *grid, const char *baseline)
{
    const char *conditions = grid->conditions->pdata[0];

    if (grid_coverage(grid, baseline) == 0) {
        return g_strdup(conditions);
    }
    return g_strdup_printf("Time of a call, and speedup over %s; %s", baseline, conditions);
}

void export_markdown(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) parts = grid_split(export->grid);

    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Columns) columns = make_matrix(parts->pdata[i], export->baseline);
        g_autofree char *caption = make_caption(parts->pdata[i], export->baseline);

        g_string_append(out, i > 0 ? "\n" : "");
        markdown_append_text(out, caption);
        g_string_append(out, "\n\n");
        markdown_append_table(out, columns);
    }
}

void export_latex(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) parts = grid_split(export->grid);

    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Columns) columns = make_matrix(parts->pdata[i], export->baseline);
        g_autofree char *caption = make_caption(parts->pdata[i], export->baseline);

        g_string_append(out, i > 0 ? "\n" : "% Needs \\usepackage{booktabs}.\n");
        latex_append_table(out, columns, has_means(parts->pdata[i], export->baseline), caption);
    }
}
