/* Writes a figure's data and script side by side, and has gnuplot draw it. */
#include "plots/chart/gnuplot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* An SVG is shown at this many pixels to the point, so that small print can be read on a screen. */
#define SVG_SCALE 2
#define PNG_SCALE 3

/* Cairo's terminals take a font's size to be at 96 dots to the inch. */
#define CAIRO_FONT_SCALE 0.75

#define TAIL_BYTES 32

const char *const figure_formats[] = { "svg", "pdf", "png", NULL };

Figure *figure_new(double width_pt)
{
    Figure *figure = g_new0(Figure, 1);

    figure->data = g_string_new(NULL);
    figure->script = g_string_new(NULL);
    figure->width_pt = width_pt;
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

GPtrArray *pages_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
}

/*
 * Single quotes cannot hold every text, and double quotes run backquotes and macros. gnuplot reads
 * four digits after a backslash if the first is 0, so those escapes are written in full.
 */
void gnuplot_append_string(GString *script, const char *text)
{
    g_string_append_c(script, '"');
    for (; *text != '\0'; text++) {
        if (g_ascii_iscntrl(*text)) {
            g_string_append_c(script, ' ');
        } else if (strchr("`@\"\\'", *text) != NULL) {
            g_string_append_printf(script, "\\%0*o", *text < 0100 ? 4 : 3, (unsigned)*text);
        } else {
            g_string_append_c(script, *text);
        }
    }
    g_string_append_c(script, '"');
}

void gnuplot_append_number(GString *data, double value)
{
    if (isfinite(value)) {
        g_string_append_printf(data, " %.6g", value);
    } else {
        g_string_append(data, " NaN");
    }
}

/* On each, a line of width 1 is half a point wide, and a point of size `dot` is as large. */
static void append_terminal(GString *script, const char *format)
{
    if (g_str_equal(format, "svg")) {
        g_string_append_printf(
            script,
            "dot = %g\nset terminal svg size %d*width,%d*height dynamic fontscale %d linewidth %g",
            SVG_SCALE * 1.15, SVG_SCALE, SVG_SCALE, SVG_SCALE, SVG_SCALE / 2.0);
    } else if (g_str_equal(format, "pdf")) {
        g_string_append_printf(
            script, "dot = 1\nset terminal pdfcairo size width/%d,height/%d fontscale %g",
            POINTS_PER_INCH, POINTS_PER_INCH, CAIRO_FONT_SCALE);
    } else {
        g_string_append_printf(
            script,
            "dot = %d\nset terminal pngcairo size %d*width,%d*height fontscale %g linewidth %g",
            PNG_SCALE, PNG_SCALE, PNG_SCALE, PNG_SCALE * CAIRO_FONT_SCALE, PNG_SCALE / 2.0);
    }
    g_string_append(script, " font 'sans-serif,7' noenhanced background '#ffffff'\n");
}

static void append_file(GString *script, const char *command, const char *stem, const char *suffix)
{
    g_autofree char *base = g_path_get_basename(stem);
    g_autofree char *name =
        g_strconcat("./", base, ".", suffix, NULL); /* a '|' or '<' would be a pipe */

    g_string_append(script, command);
    gnuplot_append_string(script, name);
    g_string_append_c(script, '\n');
}

static bool write_file(const char *stem, const char *suffix, const GString *text, GError **error)
{
    g_autofree char *path = g_strconcat(stem, suffix, NULL);

    return g_file_set_contents_full(path, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

bool figure_write(const Figure *figure, const char *stem, const char *format, GError **error)
{
    g_autoptr(GString) script =
        g_string_new("# Run gnuplot on this file, in its folder, to redraw the figure.\n");

    g_string_append_printf(script,
                           "set encoding utf8\nwidth = %.1f\nheight = %.1f\nX(pt) = pt / "
                           "width\nY(pt) = 1 - pt / height\n",
                           figure->width_pt, ceil(figure->height_pt));
    append_terminal(script, format);
    append_file(script, "set output ", stem, format);
    append_file(script, "data = ", stem, "dat");
    g_string_append_printf(script, "unset key\nset multiplot\n%sunset multiplot\n",
                           figure->script->str);
    return write_file(stem, ".dat", figure->data, error) && write_file(stem, ".gp", script, error);
}

/* gnuplot does not notice a write that fails, but each format closes with a mark. */
static bool is_whole(const char *path, const char *format)
{
    const char *mark = g_str_equal(format, "svg")   ? "</svg>"
                       : g_str_equal(format, "pdf") ? "%%EOF"
                                                    : "IEND";
    g_autofree char *contents = NULL;
    size_t length = 0;

    return g_file_get_contents(path, &contents, &length, NULL) && length > TAIL_BYTES &&
           memmem(contents + length - TAIL_BYTES, TAIL_BYTES, mark, strlen(mark)) != NULL;
}

bool figure_draw(const char *stem, const char *format, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(stem);
    g_autofree char *base = g_path_get_basename(stem);
    g_autofree char *script = g_strconcat("./", base, ".gp", NULL);
    const char *argv[] = { "gnuplot", "--default-settings", script, NULL };
    g_autofree char *complaint = NULL;
    g_autofree char *picture = g_strconcat(stem, ".", format, NULL);
    int status = 0;

    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &complaint, &status, NULL)) {
        return plots_fail(error, "cannot run gnuplot; install the package gnuplot-nox");
    }
    if (status == 0 && is_whole(picture, format)) {
        return true;
    }
    remove(picture);
    return status == 0
               ? plots_fail(error, "gnuplot could not write all of '%s'; is the disk full?",
                            picture)
               : plots_fail(error, "gnuplot failed on '%s.gp':\n%s", stem, g_strstrip(complaint));
}

char *figure_page_stem(const char *stem, guint page)
{
    return page == 0 ? g_strdup(stem) : g_strdup_printf("%s-%u", stem, page + 1);
}
