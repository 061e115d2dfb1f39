/* Puts each variant's kernels into the report, beside the source that they came from; and those of
 * two variants beside each other. */
#include "results/text/code.h"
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

static void append_pair(GString *page, const char *folder, const Result *const cells[2])
{
    g_string_append(page, "<details>\n");
    html_element(page, "summary", "%s, %s beside %s", cells[0]->workload, cells[0]->variant,
                 cells[1]->variant);
    g_string_append(page, "<div class=\"beside\">");
    for (int i = 0; i < 2; i++) {
        g_autofree char *traffic = code_describe_traffic(cells[i]);
        g_autofree char *size = result_size_text(cells[i]);
        g_autofree char *code = code_generated(folder, cells[i]);

        g_string_append(page, "<div>\n");
        html_element(page, "p", "%s: %s (%s)", cells[i]->variant, traffic, size);
        html_element(page, "pre tabindex=\"0\"", "%s", code);
        g_string_append(page, "</div>");
    }
    g_string_append(page, "</div></details>\n");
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
    g_autoptr(Groups) by_workload = groups_new();

    for (guint i = 0; i < shown->len; i++) {
        groups_add(by_workload, ((const Result *)shown->pdata[i])->workload, shown->pdata[i]);
    }
    for (guint i = 0; i < shown->len; i++) {
        if (page->len - start > MAX_BYTES) {
            html_element(page, "p",
                         "%u more are left out; --workload and --variant choose which to show.",
                         shown->len - i);
            return;
        }
        const GPtrArray *rivals =
            groups_find(by_workload, ((const Result *)shown->pdata[i])->workload);

        append_files(page, source->folder, shown->pdata[i]);
        if (rivals->len == 2 && rivals->pdata[1] == shown->pdata[i]) {
            append_pair(page, source->folder, (const Result *const *)rivals->pdata);
        }
    }
}
