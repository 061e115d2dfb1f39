/* breakeven history. */
#include "harness/base/error.h"
#include "harness/commands/commands.h"
#include "harness/present/drawing.h"
#include "harness/present/view.h"
#include "plots/kinds/trend.h"

#include <stdio.h>

static bool has_values(const History *history)
{
    for (guint i = 0; i < history->tracks->len; i++) {
        for (guint s = 0; s < history->stages->len; s++) {
            if (((const Track *)history->tracks->pdata[i])->values[s].value > 0) {
                return true;
            }
        }
    }
    return false;
}

static void print_changes(const History *history)
{
    g_autoptr(Columns) table = history_table(history);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(
        text, "%s in %u runs%s\n", columns_rows(table) > 1 ? "change points" : "no change point",
        history->stages->len,
        columns_rows(table) > 1 ? " (advisory; 'gate --base-ref' can confirm one):" : "");
    columns_render(table, text);
    puts(g_strchomp(text->str));
}

static bool follow(char *const *folders, const ViewOptions *options, Drawing *drawing,
                   GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    g_autoptr(GPtrArray) grids = g_ptr_array_new();
    Look look = { 0 };

    for (char *const *folder = folders; *folder != NULL; folder++) {
        View *view = view_open(*folder, options, OPEN_IN_SERIES, error);

        if (view == NULL) {
            return false;
        }
        g_ptr_array_add(views, view);
        g_ptr_array_add(grids, view->grid);
        look = view->look;
    }
    g_autoptr(History) history = history_new(grids, folders, options->baseline);
    if (!has_values(history)) {
        return harness_fail(
            error, "those folders have no timing of that --workload, --variant and --baseline");
    }
    print_changes(history);
    g_autoptr(GPtrArray) pages =
        draw_trend(history, &(Look){ .labels = look.labels, .width_pt = drawing->width_pt });
    return drawing_write(drawing, pages, "out", "history", error) && drawing_finish(drawing, error);
}

ExitStatus cmd_history(Invocation *invocation, GError **error)
{
    g_auto(ViewOptions) options = { 0 };
    g_auto(Drawing) drawing = { 0 };
    const GOptionEntry entries[] = {
        { "baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.baseline,
          "Divide each run's times by this variant's, to cancel the machine's moods", "VARIANT" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    view_options_register(&options, VIEW_SELECTION | VIEW_LABELS, invocation);
    drawing_register(&drawing, invocation);
    return invocation_parse(invocation, 1, G_MAXUINT, error) && drawing_resolve(&drawing, error) &&
                   follow(invocation->words, &options, &drawing, error)
               ? EXIT_FINE
               : EXIT_USAGE;
}
