/* Exports a table of cases by variants, as papers and pull requests show one. */
#include "results/base/markup.h"
#include "results/export/export.h"
#include "results/text/summary.h"

static char *make_caption(const Grid *grid, const char *baseline)
{
    g_autofree char *conditions = grid_describe_conditions(grid, grid->conditions->pdata[0]);

    if (grid_coverage(grid, baseline) == 0) {
        return g_strdup(conditions);
    }
    return g_strdup_printf("Time of a call, and speedup over %s; %s", baseline, conditions);
}

void export_markdown(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) parts = grid_split(export->grid);

    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Columns) columns = summary_of_times(parts->pdata[i], export->baseline);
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
        g_autoptr(Columns) columns = summary_of_times(parts->pdata[i], export->baseline);
        g_autofree char *caption = make_caption(parts->pdata[i], export->baseline);

        g_string_append(out, i > 0 ? "\n" : "% Needs \\usepackage{booktabs}.\n");
        latex_append_table(out, columns, summary_has_means(parts->pdata[i], export->baseline),
                           caption);
    }
}
