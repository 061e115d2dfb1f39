/* breakeven export. */
#include "results/export/export.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/commands/commands.h"
#include "harness/options/options.h"
#include "harness/present/view.h"
#include "results/text/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void describe_formats(Invocation *invocation)
{
    g_autoptr(GString) text = g_string_new("Formats:\n");

    for (const ExportFormat *format = export_formats; format->name != NULL; format++) {
        g_string_append_printf(text, "  %-12s%s\n", format->name, format->summary);
    }
    invocation_describe(invocation, text->str);
}

static const ExportFormat *find_format(const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (const ExportFormat *format = export_formats; format->name != NULL; format++) {
        if (g_str_equal(format->name, name)) {
            return format;
        }
        g_ptr_array_add(known, (char *)format->name);
    }
    harness_fail_unknown(error, "format", name, known);
    return NULL;
}

static bool check_columns(const ExportFormat *format, const GPtrArray *columns, GError **error)
{
    g_autoptr(GPtrArray) known = csv_column_names();

    for (guint i = 0; i < columns->len; i++) {
        if (!texts_contain(known, columns->pdata[i])) {
            return harness_fail_unknown(error, "column", columns->pdata[i], known);
        }
    }
    return columns->len == 0 || format->write == export_csv ||
           harness_fail(error, "--columns is for --format csv");
}

static bool check_timings(const ExportFormat *format, const Grid *grid, GError **error)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    guint n_untimed = 0;

    for (guint i = 0; format->holds_only_timings && i < cells->len; i++) {
        n_untimed += isnan(result_time_ns(cells->pdata[i], MODE_WARM)) ? 1 : 0;
    }
    if (n_untimed == cells->len) {
        return harness_fail(error, "there is no %s to export",
                            format->holds_only_timings ? "timing" : "cell");
    }
    if (n_untimed > 0) {
        print_warning("%u cells have no timing, and '%s' has no place for them", n_untimed,
                      format->name);
    }
    return true;
}

/* Takes the --label that names no variant out of `options`. */
static char *take_latex_label(ViewOptions *options)
{
    char **kept = options->label_texts;
    char *label = NULL;

    for (char **text = kept; text != NULL && *text != NULL; text++) {
        if (label == NULL && strchr(*text, '=') == NULL) {
            label = *text;
        } else {
            *kept++ = *text;
        }
    }
    if (kept != NULL) {
        *kept = NULL;
    }
    return label;
}

static bool check_latex(const ExportFormat *format, const char *caption, const char *label,
                        GError **error)
{
    if (format->write != export_latex && (caption != NULL || label != NULL)) {
        return harness_fail(error, "--caption, and a --label without '=', are for --format latex");
    }
    return label == NULL ||
           g_regex_match_simple("^[A-Za-z0-9:._/-]+$", label, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                                0) ||
           harness_fail(error,
                        "a table's --label may have letters, digits and any of :._/-, unlike '%s'",
                        label);
}

static char *export(const char *folder, ViewOptions *options, const char *name, const char *caption,
                    char *const *column_texts, GError **error)
{
    g_autoptr(GPtrArray) columns = options_split(column_texts);
    const ExportFormat *format = find_format(name, error);
    g_autofree char *label = take_latex_label(options);
    g_autoptr(View) view = format != NULL && check_latex(format, caption, label, error) &&
                                   check_columns(format, columns, error)
                               ? view_open(folder, options, OPEN_ALONE, error)
                               : NULL;

    if (view == NULL || !check_timings(format, view->grid, error)) {
        return NULL;
    }
    bool has_means = format->write == export_latex || format->write == export_markdown;
    g_autoptr(Grid) runs = grid_prefer(view->grid, PART_RUNS);
    g_autofree char *busy = has_means ? table_busy_warning(runs) : NULL;
    GString *out = g_string_new(NULL);

    if (busy != NULL) {
        print_warning("%s", busy);
    }
    format->write(out, &(Export){ has_means ? runs : view->grid, view->look.baseline, columns,
                                  view->look.labels, caption, label });
    return g_string_free(out, FALSE);
}

ExitStatus cmd_export(Invocation *invocation, GError **error)
{
    g_auto(ViewOptions) options = { 0 };
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    g_autofree char *caption = NULL;
    g_auto(GStrv) columns = NULL;
    const GOptionEntry entries[] = {
        { "format", 0, 0, G_OPTION_ARG_FILENAME, (void *)&format, "One of those below (csv)",
          "FORMAT" },
        { "columns", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&columns,
          "Keep only these columns of a CSV file, in this order", "LIST" },
        { "caption", 0, 0, G_OPTION_ARG_FILENAME, (void *)&caption,
          "Make a LaTeX table a float, with this caption; a --label without '=' is its key",
          "TEXT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&output,
          "Write to this file (standard output)", "FILE" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    view_options_register(&options, VIEW_SELECTION | VIEW_BASELINE | VIEW_LABELS, invocation);
    describe_formats(invocation);
    if (!invocation_parse(invocation, 1, 1, error)) {
        return EXIT_USAGE;
    }
    g_autofree char *text = export(invocation->words[0], &options, format != NULL ? format : "csv",
                                   caption, columns, error);
    return text != NULL &&
                   (output != NULL ? paths_write(output, text, error) : fputs(text, stdout) >= 0)
               ? EXIT_FINE
               : EXIT_USAGE;
}
