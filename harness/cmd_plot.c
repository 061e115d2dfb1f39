/* breakeven plot. */
#include "harness/command.h"
#include "harness/error.h"
#include "plots/normalised.h"

#include <stdio.h>

static bool draw(const char *folder, const char *baseline, const char *format, GError **error)
{
    g_autoptr(Results) results = results_load(folder, error);

    if (results == NULL) {
        return false;
    }
    g_autoptr(Grid) grid = grid_new(results);
    if (results->warning != NULL) {
        fprintf(stderr, "breakeven: warning: %s\n", results->warning);
    }
    if (grid->n_replaced > 0) {
        fprintf(stderr, "breakeven: warning: %u cells were measured again; the last are drawn\n",
                grid->n_replaced);
    }
    g_autoptr(Figure) figure = plot_normalised(grid, baseline, error);
    g_autofree char *path = figure != NULL ? figure_write(figure, folder, format, error) : NULL;
    return path != NULL && puts(path) >= 0;
}

ExitStatus cmd_plot(Invocation *invocation, GError **error)
{
    g_autofree char *baseline = NULL;
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        { "baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&baseline,
          "Divide times by this variant's (serial)", "VARIANT" },
        { "format", 0, 0, G_OPTION_ARG_FILENAME, (void *)&format, "The picture's format (svg)",
          "svg|pdf|png" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    g_option_context_add_main_entries(invocation->context, entries, NULL);
    return invocation_parse(invocation, 1, 1, error) &&
                   harness_check_choice("format", format, figure_formats, error) &&
                   draw(invocation->words[0], baseline != NULL ? baseline : "serial",
                        format != NULL ? format : figure_formats[0], error)
               ? EXIT_FINE
               : EXIT_USAGE;
}
