/*
 * tracks.h: a chart with a group of horizontal tracks for each case. Lying down, it keeps names
 * readable however many cases there are; it runs on into a second panel, and then further pages.
 */
#pragma once

#include "plots/chart/axis.h"
#include "results/grid/grid.h"

typedef enum {
    TRACKS_BARS,   /* from `origin` to the value, with the interval as a whisker */
    TRACKS_SPANS,  /* a circle at the value, joined to a diamond at `other` */
    TRACKS_STACKS, /* the parts end to end, in the colours of the phases */
} TrackStyle;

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
    char note[64];   /* for the right margin, where the track is tall enough */
    bool needs_note; /* make it so */
} Track;

typedef struct {
    const char *title;
    const char *subtitle;
    GArray *tracks;
    bool is_summary;
} TrackGroup;

typedef struct {
    TrackStyle style;
    Axis axis;
    double origin;
    double rule; /* where a line runs down through the bars */
    double cap;  /* if not 0, longer bars are cut off here, and have their value beside them */
    char *axis_title;
    GString *caption;
    GArray *legend; /* of LegendEntry */
    GArray *groups; /* of TrackGroup */
} TrackChart;

/* It takes over `axis_title`. The caller frees the result with track_chart_free(). */
TrackChart *track_chart_new(TrackStyle style, Axis axis, char *axis_title);

/* Starts a group, to which track_chart_add() adds. The strings are borrowed. */
void track_chart_group(TrackChart *chart, const char *title, const char *subtitle, bool is_summary);
void track_chart_add(TrackChart *chart, Track track);

/* Makes the axis hold every track. It first raises `cap`, so that only outliers are cut off. */
void track_chart_fit_axis(TrackChart *chart);

/* Returns a track in which nothing is known. */
Track track_new(guint series, const char *name);

/* Returns the Figures. */
GPtrArray *track_chart_draw(TrackChart *chart, double width_pt);

void track_chart_free(TrackChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackChart, track_chart_free)
