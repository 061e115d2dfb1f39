/* breakeven report. */
#include "plots/report/report.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/commands/commands.h"
#include "harness/present/view.h"

#include <stdio.h>

static bool report(const char *folder, const ViewOptions *options, const char *output,
                   GError **error)
{
    g_autoptr(View) view = view_open(folder, options, OPEN_ALONE, error);
    g_autoptr(TemporaryFolder) scratch = view != NULL ? temporary_folder_new(error) : NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path =
        output != NULL ? g_strdup(output) : g_build_filename(folder, "report.html", NULL);

    if (scratch == NULL) {
        return false;
    }
    g_autoptr(GString) page =
        report_write(&(ReportSource){ view->grid, &view->look, folder, scratch, warnings });
    print_warnings(warnings);
    return paths_write(path, page->str, error) && puts(path) >= 0;
}

ExitStatus cmd_report(Invocation *invocation, GError **error)
{
    g_auto(ViewOptions) options = { 0 };
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&output,
          "Write the page here (DIR/report.html)", "FILE" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    view_options_register(&options, VIEW_SELECTION | VIEW_BASELINE | VIEW_LABELS, invocation);
    invocation_add_flags(invocation, entries);
    return invocation_parse(invocation, 1, 1, error) &&
                   report(invocation->words[0], &options, output, error)
               ? EXIT_FINE
               : EXIT_USAGE;
}
