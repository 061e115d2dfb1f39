/* Writes each figure and table of a paper, and a page that sets them beside its claims. */
#include "harness/paper/replica.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/options/options.h"
#include "harness/present/view.h"
#include "plots/report/html.h"
#include "results/base/markup.h"
#include "results/export/export.h"
#include "results/text/table.h"

typedef struct {
    const Replica *replica;
    const Exhibit *exhibit;
    const char *scratch;
    GString *page;
    GPtrArray *series; /* as in a Look; all of a paper's figures share it */
} Section;

static GStrv split_or_null(const char *list, const char *separator)
{
    GStrv items = *list != '\0' ? g_strsplit(list, separator, -1) : NULL;

    for (char **item = items; item != NULL && *item != NULL; item++) {
        g_strstrip(*item);
    }
    return items;
}

static const char *choose_baseline(const Exhibit *exhibit, const Results *results)
{
    g_autoptr(GPtrArray) wanted = options_split((char *[]){ (char *)exhibit->baselines, NULL });
    g_autoptr(Grid) all = grid_new(results);

    for (guint i = 0; i < wanted->len; i++) {
        if (grid_coverage(all, wanted->pdata[i]) > 0) {
            return g_intern_string(wanted->pdata[i]);
        }
    }
    return results_baseline(results);
}

static View *open_view(const Section *section, GError **error)
{
    const Exhibit *exhibit = section->exhibit;
    const char *failure = g_hash_table_lookup(section->replica->failures, exhibit->experiment);
    g_autofree char *folder = replica_results_folder(section->replica, exhibit->experiment);
    g_auto(ViewOptions) options = { NULL, split_or_null(exhibit->variants, ";"),
                                    split_or_null(exhibit->workloads, ";"),
                                    split_or_null(exhibit->labels, ";") };
    View *view = failure == NULL || harness_fail(error, "%s", failure)
                     ? view_open(folder, &options, OPEN_ALONE, error)
                     : NULL;

    if (view != NULL) {
        view->look.baseline = choose_baseline(exhibit, view->results);
        g_ptr_array_unref(view->look.series);
        view->look.series = g_ptr_array_ref(section->series);
    }
    return view;
}

static void open_comparison(const Section *section)
{
    const Paper *paper = section->replica->paper;
    GString *page = section->page;

    html_element(page, "h2", "%s", section->exhibit->title);
    g_string_append(page, "<div class=\"beside\"><div>\n");
    if (*section->exhibit->claim != '\0') {
        html_element(page, "h3", "The paper");
        html_element(page, "p", "%s", section->exhibit->claim);
        html_element(page, "p class=\"faint\"", "%s", paper->hardware);
    }
    g_string_append(page, "</div><div>\n");
    html_element(page, "h3", "Here");
}

static void close_comparison(const Section *section)
{
    html_element(section->page, "p", "%s", section->exhibit->note);
    g_string_append(section->page, "</div></div>\n");
}

static bool write_latex(const Section *section, const char *suffix, const GString *tables,
                        GError **error)
{
    g_autofree char *path =
        g_strconcat(section->replica->folder, "/", section->exhibit->name, suffix, ".tex", NULL);

    return paths_write(path, tables->str, error) && puts(path) >= 0;
}

static bool add_summary(const Section *section, const View *view, const Summary *summary,
                        GError **error)
{
    g_autoptr(GPtrArray) parts = grid_split(view->grid);
    g_autoptr(GString) latex = g_string_new(LATEX_NEEDS);
    g_autofree char *suffix = g_strconcat("-", summary->name, NULL);
    const char *baseline = view->look.baseline;

    for (guint i = 0; i < parts->len; i++) {
        const Grid *part = parts->pdata[i];
        g_autoptr(Columns) columns = summary->make(part, baseline);
        g_autoptr(GString) caption = g_string_new(summary->caption);
        g_autofree char *conditions = grid_describe_conditions(part, part->conditions->pdata[0]);

        summary_rename_variants(columns, view->look.labels);
        g_string_replace(caption, "the baseline", look_label(&view->look, baseline), 0);
        html_element(section->page, "p", "%s:", caption->str);
        html_table(section->page, columns);
        g_string_append_printf(caption, "; %s", conditions);
        grid_append_other_devices(part, caption);
        g_strdelimit(caption->str, "\n", ' ');
        latex_append_table(latex, columns, caption->str);
    }
    if (summary->make == summary_of_times) {
        export_latex(
            g_string_truncate(latex, 0),
            &(Export){ .grid = view->grid, .baseline = baseline, .names = view->look.labels });
    }
    return write_latex(section, suffix, latex, error);
}

static void append_conditions(const Section *section, const View *view)
{
    g_autoptr(GPtrArray) cells = grid_cells(view->grid);
    g_autoptr(GString) conditions = g_string_new(NULL);
    const json_t *run = ((const GridRow *)view->grid->rows->pdata[0])->origin->run;
    bool has_cpu_device = false;

    for (guint i = 0; i < cells->len; i++) {
        has_cpu_device |= g_str_equal(((const Result *)cells->pdata[i])->device_kind, "cpu");
    }
    caption_append_conditions(conditions, view->grid);
    html_element(section->page, "p class=\"faint\"", "%s; %s",
                 json_text_at(json_object_get(run, "machine"), "cpu"), conditions->str);
    if (has_cpu_device) {
        html_element(section->page, "p class=\"bad\"", "The device here is a CPU. %s",
                     section->exhibit->on_cpu);
    }
}

static void append_method(const Section *section, const View *view)
{
    g_autoptr(GString) notes =
        g_string_new(json_text_at(json_array_get(view->results->runs, 0), "command"));

    table_append_notes(g_string_append_c(notes, '\n'), view->grid, NULL);
    g_string_append(section->page,
                    "<details><summary>The command, and notes on its cells</summary>\n");
    html_element(section->page, "pre class=\"wrap\"", "%s", notes->str);
    g_string_append(section->page, "</details>\n");
}

static bool add_pictures(const Section *section, View *view, GError **error)
{
    const Exhibit *exhibit = section->exhibit;
    Drawing *drawing = section->replica->drawing;

    view->look.width_pt = drawing->width_pt;
    g_autoptr(GPtrArray) pages = kind_draw(exhibit->kind, view->grid, &view->look, error);

    if (pages == NULL ||
        !drawing_write(drawing, pages, section->replica->folder, exhibit->name, error)) {
        return false;
    }
    g_string_append(section->page, "<figure>\n");
    for (guint i = 0; drawing->trouble == NULL && i < pages->len; i++) {
        html_figure(section->page, "", exhibit->title, pages->pdata[i], section->scratch,
                    &drawing->trouble);
    }
    g_string_append(section->page, "</figure>\n");
    return true;
}

static bool add_figure(const Section *section, GError **error)
{
    const GPtrArray *wanted = section->exhibit->summaries;
    g_autoptr(View) view = open_view(section, error);
    bool ok =
        view != NULL && (view->grid->rows->len > 0 || harness_fail(error, "it selects no cell"));

    open_comparison(section);
    ok = ok && (wanted->len == 0 || add_summary(section, view, wanted->pdata[0], error));
    if (ok) {
        append_conditions(section, view);
    }
    close_comparison(section);
    if (ok) {
        append_method(section, view);
    }
    ok = ok && add_pictures(section, view, error);
    for (guint i = 1; ok && i < wanted->len; i++) {
        ok = add_summary(section, view, wanted->pdata[i], error);
    }
    return ok;
}

static bool add_accesses(const Section *section, GError **error)
{
    g_autoptr(Columns) columns = accesses_tabulate(section->exhibit->workloads, error);
    g_autoptr(GString) latex = g_string_new(LATEX_NEEDS);

    open_comparison(section);
    close_comparison(section);
    if (columns == NULL) {
        return false;
    }
    html_table(section->page, columns);
    latex_append_table(latex, columns, "Access descriptions, derived from the code");
    return write_latex(section, "", latex, error);
}

ExitStatus replica_write(const Replica *replica, GError **error)
{
    const Paper *paper = replica->paper;
    g_autoptr(TemporaryFolder) scratch = temporary_folder_new(error);
    g_autoptr(GString) page = g_string_new(NULL);
    g_autofree char *path = g_build_filename(replica->folder, "report.html", NULL);
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    ExitStatus status = EXIT_FINE;

    html_open(page, paper->title);
    html_element(page, "h1", "%s", paper->title);
    html_element(page, "p class=\"faint\"", "%s", paper->authors);
    if (replica->is_quick) {
        html_element(
            page, "p",
            "This is a quick run, of smaller sizes and fewer calls, so read its ratios as rough.");
    }
    for (guint i = 0; scratch != NULL && i < paper->exhibits->len; i++) {
        const Section section = { replica, paper->exhibits->pdata[i], scratch, page, series };
        g_autoptr(GError) cause = NULL;

        if (!(section.exhibit->experiment != NULL ? add_figure : add_accesses)(&section, &cause)) {
            html_element(page, "p class=\"bad\"", "Not made: %s.", cause->message);
            print_warning("'%s' is not made: %s", section.exhibit->name, cause->message);
            status = EXIT_USAGE;
        }
    }
    html_close(page);
    return scratch != NULL && paths_write(path, page->str, error) && puts(path) >= 0 ? status
                                                                                     : EXIT_USAGE;
}
