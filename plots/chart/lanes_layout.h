/* lanes_layout.h: how tall a chart's lanes and groups are, and how wide its margins. */
#pragma once

#include "plots/chart/lanes.h"

/* A lane this tall has room for small print. */
#define TEXT_LANE_PT 7.0

typedef struct {
    const LaneChart *chart;
    guint n_panels; /* side by side */
    double lane_pt;
    double panel_pt; /* a panel's width, with the margins below */
    double titles_pt;
    double names_pt;
    double notes_pt;
} Layout;

Layout layout_choose(const LaneChart *chart, double width_pt);

const LaneGroup *layout_group(const Layout *layout, guint index);

/* The heights of a lane, of a group's lanes, and of the whole group with its titles and gap. */
double layout_lane_pt(const Layout *layout, const Lane *lane);
double layout_lanes_pt(const Layout *layout, const LaneGroup *group);
double layout_group_pt(const Layout *layout, const LaneGroup *group);

/* Returns the lines of a group's subtitle. */
GPtrArray *layout_subtitle(const Layout *layout, const LaneGroup *group);
