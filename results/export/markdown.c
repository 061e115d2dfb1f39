/* Exports a table of cases by variants, as Markdown. */
#include "results/base/markup.h"
#include "results/export/export.h"
#include "results/text/summary.h"

static char *make_caption(const Grid *grid, const Export *export)
{
    g_autofree char *conditions = grid_describe_conditions(grid, grid->conditions->pdata[0]);

    if (grid_coverage(grid, export->baseline) == 0) {
        return g_strdup(conditions);
    }
    return g_strdup_printf("Time of a call, and speedup over %s; %s",
                           export_name(export, export->baseline), conditions);
}

void export_markdown(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) parts = grid_split(export->grid);

    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(Columns) columns = summary_of_times(parts->pdata[i], export->baseline);
        g_autofree char *caption = make_caption(parts->pdata[i], export);

        summary_rename_variants(columns, export->names);
        g_string_append(out, i > 0 ? "\n" : "");
        markdown_append_text(out, caption);
        g_string_append(out, "\n\n");
        markdown_append_table(out, columns);
    }
}
