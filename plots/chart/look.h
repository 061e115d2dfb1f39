/* look.h: what all figures share: the user's choices, the palette, text, the legend and the
 * caption. */
#pragma once

#include "plots/chart/gnuplot.h"

#define ONE_COLUMN_PT 240.0
#define TWO_COLUMNS_PT 504.0

/* With its legend and caption, a panel this tall still fits on a page. */
#define MAX_PANEL_PT 600.0

#define PADDING_PT 3.0
#define TEXT_PT 7.0
#define SMALL_TEXT_PT 6.0
#define LINE_PT 7.5

#define INK "#000000"
#define FAINT_INK "#555555"
#define FAILURE_INK "#b00020"

#define N_COLOURS 7

typedef struct {
    const char *baseline;
    GHashTable *labels; /* what to call a variant; may be NULL */
    GPtrArray *series;  /* the names that have a colour, in the palette's order; interned */
    double width_pt;
} Look;

const char *look_label(const Look *look, const char *variant);

/* Returns the series of a variant, or of any other name, which gets the next one if it is new. */
guint look_series(const Look *look, const char *name);

/* Whether there is room for panels side by side. */
bool look_is_wide(double width_pt);

/* Returns "#rrggbb". The colours differ in lightness, so they survive greyscale and colour
 * blindness. */
const char *series_colour(guint series);

/* Each appends the style of a series. After the colours run out, fills are hatched. */
void series_append_fill(GString *script, guint series);
void series_append_line(GString *script, guint series);

/* Returns a filled point type. The one below it is its outline. */
int series_point(guint series);

typedef struct {
    double size_pt;
    const char *ink;
    const char *placing; /* gnuplot's words, as in "right" or "left rotate by 90" */
    double room_pt;      /* if not 0, longer text is set smaller to fit */
} Pen;

/* Estimates generously, from the widest common sans-serif font. */
double text_width_pt(const char *text, double size_pt);

/* Breaks `text` at spaces into lines that fit, as far as its words do. */
GPtrArray *text_wrap(const char *text, double size_pt, double room_pt);

/* Sets one line of text, centred on `y_pt`. It is drawn by the next plot command. */
void figure_text(Figure *figure, double x_pt, double y_pt, const char *text, Pen pen);

typedef enum { SWATCH_BOX, SWATCH_POINT, SWATCH_CIRCLE, SWATCH_DIAMOND } Swatch;

typedef struct {
    const char *text;
    Swatch swatch;
    guint series;
    const char *colour; /* for a box, in place of the series' */
} LegendEntry;

/* Each adds to the bottom of the figure, which grows. `entries` are LegendEntries. */
void figure_add_legend(Figure *figure, const GArray *entries);
void figure_add_caption(Figure *figure, const char *caption);

/* Makes the next plot command fill that rectangle, with nothing left of the last one's settings. */
void figure_place_panel(Figure *figure, double left_pt, double top_pt, double width_pt,
                        double height_pt);

/* Clears what a plot command has drawn, so that the next does not draw it again. */
void figure_end_panel(Figure *figure);
