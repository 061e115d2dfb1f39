/* tracks_layout.h: how tall a chart's tracks and groups are, and how wide its margins. */
#pragma once

#include "plots/chart/tracks.h"

/* A track this tall has room for small print. */
#define TEXT_TRACK_PT 7.0

typedef struct {
    const TrackChart *chart;
    guint n_panels; /* side by side */
    double track_pt;
    double panel_pt; /* a panel's width, with the margins below */
    double titles_pt;
    double names_pt;
    double notes_pt;
} Layout;

Layout layout_choose(const TrackChart *chart, double width_pt);

const TrackGroup *layout_group(const Layout *layout, guint index);

/* The heights of a track, of a group's tracks, and of the whole group with its titles and gap. */
double layout_track_pt(const Layout *layout, const Track *track);
double layout_tracks_pt(const Layout *layout, const TrackGroup *group);
double layout_group_pt(const Layout *layout, const TrackGroup *group);

/* Returns the lines of a group's subtitle. */
GPtrArray *layout_subtitle(const Layout *layout, const TrackGroup *group);
