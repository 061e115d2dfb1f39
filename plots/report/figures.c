/* Puts the figures into the report: each at two widths, for a desk and for a phone. */
#include "plots/kinds/kinds.h"
#include "plots/report/html.h"
#include "plots/report/report.h"

/* The tables hold everything. These keep the page's size, and the time to draw it, bounded. */
#define MAX_PAGES 3
#define MAX_VARIANTS (2 * N_COLOURS)

static void leave_scripts(GString *page, const ReportSource *source, const Kind *kind,
                          const GPtrArray *pages, const GError *cause)
{
    g_autofree char *stem = g_build_filename(source->folder, kind->name, NULL);
    bool is_written = true;

    for (guint i = 0; i < MIN(pages->len, MAX_PAGES); i++) {
        g_autofree char *page_stem = figure_page_stem(stem, i);

        is_written = is_written && figure_write(pages->pdata[i], page_stem, "svg", NULL);
    }
    html_element(page, "p class=\"bad\"", "Not drawn: %s.", cause->message);
    if (is_written) {
        html_element(page, "p", "Its data and script are %s.dat and %s.gp in the results folder.",
                     kind->name, kind->name);
    }
    if (!texts_contain(source->warnings, cause->message)) {
        g_ptr_array_add(source->warnings, g_strdup(cause->message));
    }
}

static void append_kind(GString *page, const ReportSource *source, const Grid *grid,
                        const Kind *kind)
{
    static const double widths_pt[] = { TWO_COLUMNS_PT, ONE_COLUMN_PT };
    g_autoptr(GError) error = NULL;
    Look look = *source->look;

    for (size_t w = 0; w < G_N_ELEMENTS(widths_pt) && error == NULL; w++) {
        look.width_pt = widths_pt[w];
        g_autoptr(GPtrArray) pages = kind_draw(kind, grid, &look, NULL);

        if (pages == NULL) {
            return;
        }
        if (w == 0) {
            html_element(page, "h3", "%s", kind->summary);
            g_string_append(page, "<figure>\n");
        }
        for (guint i = 0; i < MIN(pages->len, MAX_PAGES) &&
                          html_figure(page, w == 0 ? "wide" : "narrow", kind->summary,
                                      pages->pdata[i], source->scratch, &error);
             i++) {
        }
        if (error != NULL) {
            leave_scripts(page, source, kind, pages, error);
        } else if (pages->len > MAX_PAGES) {
            html_element(page, w == 0 ? "p class=\"faint wide\"" : "p class=\"faint narrow\"",
                         "These are %d of %u pages; 'breakeven plot --kind %s' draws all.",
                         MAX_PAGES, pages->len, kind->name);
        }
    }
    g_string_append(page, "</figure>\n");
}

void report_append_figures(GString *page, const ReportSource *source)
{
    const GPtrArray *variants = source->grid->variants;
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    Selection selection = source->grid->selection;

    if (variants->len > MAX_VARIANTS) {
        for (guint v = 0; v < MAX_VARIANTS; v++) {
            g_ptr_array_add(first, variants->pdata[v]);
        }
        selection.variants = first;
        html_element(page, "p", "The figures show %d of the %u variants; --variant chooses others.",
                     MAX_VARIANTS, variants->len);
    }
    g_autoptr(Grid) grid = grid_select(source->grid->results, selection);
    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        if (kind_suits(kind, grid)) {
            append_kind(page, source, grid, kind);
        }
    }
}
