/* Puts each variant's kernels into the report, beside the source that they came from. */
#include "plots/report/html.h"
#include "plots/report/report.h"
#include "results/record/listing.h"

#define MAX_BYTES (16 << 20)

static void append_files(GString *page, const char *folder, const Result *cell)
{
    const char *name = NULL;
    json_t *digest = NULL;
    guint count = 0;

    g_string_append(page, "<details>\n");
    html_element(page, "summary", "%s, %s", cell->workload, cell->variant);
    g_string_append(page, "<div class=\"beside\"><div>\n");
    json_object_foreach (cell->code, name, digest) {
        g_autofree char *text = listing_load(folder, json_string_value(digest));

        g_string_append(page, count++ == 1 ? "</div><div>\n" : "");
        html_element(page, "p class=\"faint\"", "%s", name);
        html_element(page, "pre tabindex=\"0\"", "%s",
                     text != NULL ? text : "(this file is missing from the results folder)");
    }
    g_string_append(page, "</div></div></details>\n");
}

void report_append_code(GString *page, const ReportSource *source)
{
    g_autoptr(GPtrArray) cells = grid_cells(source->grid);
    g_autoptr(Groups) builds = groups_new();
    size_t start = page->len;

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];
        g_autofree char *key = g_strjoin("\n", cell->workload, cell->variant, NULL);

        if (json_object_size(cell->code) > 0) {
            groups_add(builds, key, cell);
        }
    }
    g_autoptr(GPtrArray) shown = groups_lasts(builds);
    for (guint i = 0; i < shown->len; i++) {
        if (page->len - start > MAX_BYTES) {
            html_element(page, "p",
                         "%u more are left out; --workload and --variant choose which to show.",
                         shown->len - i);
            return;
        }
        append_files(page, source->folder, shown->pdata[i]);
    }
}
