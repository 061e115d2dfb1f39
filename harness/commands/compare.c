/* breakeven compare. */
#include "harness/base/error.h"
#include "harness/commands/commands.h"
#include "harness/present/view.h"
#include "results/grid/comparison.h"
#include "results/text/code.h"

#include <stdio.h>

static char *compare_folders(char *const *folders, const ViewOptions *options, GError **error)
{
    g_autoptr(View) before = view_open(folders[0], options, OPEN_BESIDE, error);
    g_autoptr(View) after =
        before != NULL ? view_open(folders[1], options, OPEN_BESIDE, error) : NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

    if (after == NULL) {
        return NULL;
    }
    g_autoptr(GPtrArray) before_cells = grid_cells(before->grid);
    g_autoptr(GPtrArray) after_cells = grid_cells(after->grid);
    if (before_cells->len + after_cells->len == 0) {
        harness_fail(error, "neither folder has a cell of that --workload and --variant");
        return NULL;
    }
    char *text = comparison_of_folders(before->grid, after->grid, warnings);
    print_warnings(warnings);
    return text;
}

static char *compare_variants(char *const *words, ViewOptions *options, bool shows_code,
                              GError **error)
{
    if (words[1] != NULL && options->variant_texts == NULL) {
        options->variant_texts = g_strdupv((char **)words + 1);
    } else if (words[1] != NULL) {
        harness_fail(error, "name the two variants after the folder or with --variant, not both");
        return NULL;
    }
    g_autoptr(View) view = view_open(words[0], options, OPEN_ALONE, error);
    if (view != NULL && (view->variants == NULL || view->variants->len != 2)) {
        harness_fail(error, "with one folder, name two variants, as in 'compare DIR threads omp'");
        return NULL;
    }
    if (view == NULL) {
        return NULL;
    }
    char *const *names = (char *const *)view->variants->pdata;
    g_autoptr(Grid) runs = grid_prefer(view->grid, PART_RUNS);
    g_autofree char *times = comparison_of_variants(runs, names[0], names[1]);
    g_autofree char *code =
        shows_code ? code_side_by_side(words[0], runs, names[0], names[1]) : NULL;

    return g_strconcat(times, code, NULL);
}

ExitStatus cmd_compare(Invocation *invocation, GError **error)
{
    g_auto(ViewOptions) options = { 0 };
    gboolean shows_code = FALSE;
    const GOptionEntry entries[] = {
        { "code", 0, 0, G_OPTION_ARG_NONE, &shows_code,
          "Set two variants' generated code side by side, with their launches and bytes", NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    view_options_register(&options, VIEW_SELECTION, invocation);
    if (!invocation_parse(invocation, 1, 3, error)) {
        return EXIT_USAGE;
    }
    if (shows_code && g_strv_length(invocation->words) == 2) {
        harness_fail(
            error, "--code is for two variants of one folder, as in 'compare DIR omp poly --code'");
        return EXIT_USAGE;
    }
    g_autofree char *text = g_strv_length(invocation->words) == 2
                                ? compare_folders(invocation->words, &options, error)
                                : compare_variants(invocation->words, &options, shows_code, error);
    return text != NULL && fputs(text, stdout) >= 0 ? EXIT_FINE : EXIT_USAGE;
}
