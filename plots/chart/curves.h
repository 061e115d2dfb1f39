/* curves.h: a chart of small panels, each with a few series of points over its own axes. */
#pragma once

#include "plots/chart/axis.h"

/* The series of the grey lines that data is read against. */
#define SERIES_GUIDE G_MAXUINT

typedef struct {
    double x;
    double y;
    double low; /* of y's interval, or NAN */
    double high;
} Dot;

typedef struct {
    guint series;
    const char *name; /* a guide's stands at its right end */
    GArray *dots;
    GPtrArray *dot_names; /* for the data file; each may be NULL */
} Trace;

/* Something that happens at `x`. */
typedef struct {
    enum { EVENT_CROSSING, EVENT_FAILURE, EVENT_NAME } kind;
    guint series;
    double x;
    double low; /* of a crossing's range */
    double high;
    double y; /* up to which a name's leader reaches */
    const char *name;
} Event;

typedef struct {
    const char *title;
    const char *x_title;
    Axis x;
    Axis y;
    GArray *traces;
    GArray *events;
    GPtrArray *notes; /* lines of small print under the title */
} CurvePanel;

typedef struct {
    const char *y_title;
    bool has_lines;
    GString *caption;
    GArray *legend; /* of LegendEntry */
    GPtrArray *panels;
    GStringChunk *texts;
} CurveChart;

/* The caller frees the result with curve_chart_free(). All texts are borrowed, but for notes. */
CurveChart *curve_chart_new(const char *y_title);

/* Returns a text that lasts as long as the chart. */
const char *curve_chart_text(CurveChart *chart, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a series to the legend, unless it is there. */
void curve_chart_name(CurveChart *chart, guint series, const char *name);

/* The panel belongs to the chart. */
CurvePanel *curve_chart_panel(CurveChart *chart, const char *title, const char *x_title, Axis x,
                              Axis y);

/* Starts a trace, to which curve_panel_add() adds, in ascending `x`. A NAN `y` breaks the line. */
void curve_panel_trace(CurvePanel *panel, guint series, const char *name);
void curve_panel_add(CurvePanel *panel, Dot dot);
void curve_panel_add_named(CurvePanel *panel, Dot dot, const char *name);

void curve_panel_event(CurvePanel *panel, Event event);
void curve_panel_note(CurvePanel *panel, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the Figures. */
GPtrArray *curve_chart_draw(CurveChart *chart, double width_pt);

void curve_chart_free(CurveChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CurveChart, curve_chart_free)
