/* Writes a figure's data and script side by side, and has gnuplot draw it. */
#include "plots/gnuplot.h"

#include <string.h>

#define PIXELS_PER_INCH 96
#define PNG_SCALE 2

G_DEFINE_QUARK(breakeven - plots - error, plots_error)

const char *const figure_formats[] = { "svg", "pdf", "png", NULL };

Figure *figure_new(const char *name)
{
    Figure *figure = g_new0(Figure, 1);

    figure->name = name;
    figure->data = g_string_new(NULL);
    figure->script = g_string_new(NULL);
    return figure;
}

void figure_free(Figure *figure)
{
    if (figure == NULL) {
        return;
    }
    g_string_free(figure->data, TRUE);
    g_string_free(figure->script, TRUE);
    g_free(figure);
}

/* Single quotes cannot hold every text, and double quotes run backquotes and macros. */
void gnuplot_append_string(GString *script, const char *text)
{
    g_string_append_c(script, '"');
    for (; *text != '\0'; text++) {
        if (g_ascii_iscntrl(*text)) {
            g_string_append_c(script, ' ');
        } else if (strchr("`@\"\\'", *text) != NULL) {
            g_string_append_printf(script, "\\%03o", (unsigned)*text);
        } else {
            g_string_append_c(script, *text);
        }
    }
    g_string_append_c(script, '"');
}

/* A grey, then Okabe and Ito's colours for readers with colour blindness. */
const char *gnuplot_colour(unsigned index)
{
    static const char *const colours[] = { "#bbbbbb", "#0072b2", "#e69f00", "#009e73",
                                           "#f0e442", "#d55e00", "#56b4e9", "#cc79a7" };

    return colours[index % G_N_ELEMENTS(colours)];
}

static void append_terminal(GString *script, const Figure *figure, const char *format)
{
    double width = figure->width_in * PIXELS_PER_INCH;
    double height = figure->height_in * PIXELS_PER_INCH;

    if (g_str_equal(format, "svg")) {
        g_string_append_printf(script, "set terminal svg size %.0f,%.0f font 'sans-serif,12'",
                               width, height);
    } else if (g_str_equal(format, "pdf")) {
        g_string_append_printf(script, "set terminal pdfcairo size %.2fin,%.2fin font 'sans,12'",
                               figure->width_in, figure->height_in);
    } else {
        g_string_append_printf(script,
                               "set terminal pngcairo size %.0f,%.0f font 'sans,9' fontscale %d "
                               "linewidth %d",
                               width * PNG_SCALE, height * PNG_SCALE, PNG_SCALE, PNG_SCALE);
    }
    g_string_append(script, " noenhanced background '#ffffff'\n");
}

static bool write_file(const char *folder, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

static bool run_gnuplot(const char *folder, const char *script_name, GError **error)
{
    const char *argv[] = { "gnuplot", "--default-settings", script_name, NULL };
    g_autofree char *complaint = NULL;
    int status = 0;

    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &complaint, &status, NULL)) {
        g_set_error(error, PLOTS_ERROR, 0,
                    "cannot run gnuplot; install the package gnuplot-nox. The figure's data and "
                    "its script '%s' are in '%s'",
                    script_name, folder);
        return false;
    }
    if (status != 0) {
        g_set_error(error, PLOTS_ERROR, 0, "gnuplot failed on '%s' in '%s':\n%s", script_name,
                    folder, g_strstrip(complaint));
    }
    return status == 0;
}

char *figure_write(const Figure *figure, const char *folder, const char *format, GError **error)
{
    g_autofree char *data_name = g_strconcat(figure->name, ".dat", NULL);
    g_autofree char *script_name = g_strconcat(figure->name, ".gp", NULL);
    g_autofree char *picture_name = g_strconcat(figure->name, ".", format, NULL);
    g_autoptr(GString) script = g_string_new(NULL);

    g_string_printf(script, "# Redraw, in this folder, with: gnuplot %s\nset encoding utf8\n",
                    script_name);
    append_terminal(script, figure, format);
    g_string_append_printf(script, "set output '%s'\ndata = '%s'\n%s", picture_name, data_name,
                           figure->script->str);
    if (!write_file(folder, data_name, figure->data, error) ||
        !write_file(folder, script_name, script, error) ||
        !run_gnuplot(folder, script_name, error)) {
        return NULL;
    }
    return g_build_filename(folder, picture_name, NULL);
}
