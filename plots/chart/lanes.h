/*
 * lanes.h: a chart with a group of horizontal lanes for each case. Lying down, it keeps names
 * readable however many cases there are; it runs on into a second panel, and then further pages.
 */
#pragma once

#include "plots/chart/axis.h"
#include "results/grid/grid.h"

typedef enum {
    LANES_BARS,   /* from `origin` to the value, with the interval as a whisker */
    LANES_SPANS,  /* a circle at the value, joined to a diamond at `other` */
    LANES_STACKS, /* the parts end to end, in the colours of the phases */
} LaneStyle;

typedef struct {
    guint series;
    const char *name;
    const char *mark; /* if not NULL, it stands in place of the values */
    bool is_failure;
    double value;
    double low;
    double high;
    double other;
    double parts[N_PHASES];
    char note[64];   /* for the right margin, where the lane is tall enough */
    bool needs_note; /* make it so */
} Lane;

typedef struct {
    const char *title;
    const char *subtitle;
    GArray *lanes;
    bool is_summary;
} LaneGroup;

typedef struct {
    LaneStyle style;
    Axis axis;
    double origin;
    double rule; /* where a line runs down through the bars */
    double cap;  /* if not 0, longer bars are cut off here, and have their value beside them */
    char *axis_title;
    GString *caption;
    GArray *legend; /* of LegendEntry */
    GArray *groups; /* of LaneGroup */
} LaneChart;

/* It takes over `axis_title`. The caller frees the result with lane_chart_free(). */
LaneChart *lane_chart_new(LaneStyle style, Axis axis, char *axis_title);

/* Starts a group, to which lane_chart_add() adds. The strings are borrowed. */
void lane_chart_group(LaneChart *chart, const char *title, const char *subtitle, bool is_summary);
void lane_chart_add(LaneChart *chart, Lane lane);

/* Returns a lane in which nothing is known. */
Lane lane_new(guint series, const char *name);

/* Returns the Figures. */
GPtrArray *lane_chart_draw(LaneChart *chart, double width_pt);

void lane_chart_free(LaneChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaneChart, lane_chart_free)
