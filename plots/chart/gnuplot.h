/* gnuplot.h: writes a figure's data and script side by side, and has gnuplot draw it. */
#pragma once

#include "plots/chart/error.h"

/* Lengths are in points throughout, as the figure will be printed. */
#define POINTS_PER_INCH 72

typedef struct {
    GString *data;
    /* It finds the data in the variable `data`. X() and Y() turn points from the top left corner
     * into screen coordinates. */
    GString *script;
    double width_pt;
    double height_pt;
} Figure;

/* The formats that figure_write() takes. Ends with NULL. */
extern const char *const figure_formats[];

/* The caller frees the result with figure_free(). */
Figure *figure_new(double width_pt);

void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/* Returns an empty array that owns its Figures: the pages of one figure. */
GPtrArray *pages_new(void);

/* Writes STEM.dat and STEM.gp, which draws STEM.FORMAT. `stem` is a path. */
bool figure_write(const Figure *figure, const char *stem, const char *format, GError **error);

/* Returns STEM for page 0, and then STEM-2 and so on. The caller frees it with g_free(). */
char *figure_page_stem(const char *stem, guint page);

/* Runs STEM.gp. */
bool figure_draw(const char *stem, const char *format, GError **error);

/* Appends `text` as a gnuplot string that shows it literally and runs nothing. */
void gnuplot_append_string(GString *script, const char *text);

/* Appends a space and the number, which may be NAN. */
void gnuplot_append_number(GString *data, double value);
