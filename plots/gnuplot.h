/* gnuplot.h: writes a figure's data and script side by side, and has gnuplot draw it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PLOTS_ERROR (plots_error_quark())
GQuark plots_error_quark(void);

typedef struct {
    const char *name; /* of its files: NAME.dat, NAME.gp and the picture */
    GString *data;
    GString *script; /* without terminal and output; it finds the data in the variable `data` */
    double width_in;
    double height_in;
} Figure;

/* The formats that figure_write() takes. Ends with NULL. */
extern const char *const figure_formats[];

/* The caller frees the result with figure_free(). */
Figure *figure_new(const char *name);

void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/*
 * Writes the data and the script into `folder`, and then the picture, whose path it returns. The
 * first two are there even if gnuplot is not. The caller frees the path with g_free().
 */
char *figure_write(const Figure *figure, const char *folder, const char *format, GError **error);

/* Appends `text` as a gnuplot string that shows it literally and runs nothing. */
void gnuplot_append_string(GString *script, const char *text);

/* Returns the colour of the `index`th series, as "#rrggbb". */
const char *gnuplot_colour(unsigned index);
