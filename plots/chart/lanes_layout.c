/* Makes lanes as tall as lets the chart stay a good size, and margins as wide as their texts. */
#include "plots/chart/lanes_layout.h"

#include <math.h>

#define THIN_LANE_PT 2.5
#define GROUP_GAP_PT 3.0
#define GOOD_PANEL_PT 280.0

const LaneGroup *layout_group(const Layout *layout, guint index)
{
    return &g_array_index(layout->chart->groups, LaneGroup, index);
}

double layout_lane_pt(const Layout *layout, const Lane *lane)
{
    return lane->is_failure || lane->needs_note ? fmax(layout->lane_pt, TEXT_LANE_PT)
                                                : layout->lane_pt;
}

double layout_lanes_pt(const Layout *layout, const LaneGroup *group)
{
    double height_pt = 0;

    for (guint i = 0; i < group->lanes->len; i++) {
        height_pt += layout_lane_pt(layout, &g_array_index(group->lanes, Lane, i));
    }
    return height_pt;
}

GPtrArray *layout_subtitle(const Layout *layout, const LaneGroup *group)
{
    return text_wrap(group->subtitle, SMALL_TEXT_PT, layout->titles_pt - 2 * PADDING_PT);
}

double layout_group_pt(const Layout *layout, const LaneGroup *group)
{
    g_autoptr(GPtrArray) lines = layout_subtitle(layout, group);

    return fmax(layout_lanes_pt(layout, group), (1 + lines->len) * TEXT_LANE_PT) +
           GROUP_GAP_PT * (group->is_summary ? 2 : 1);
}

static void measure_margins(Layout *layout)
{
    for (guint g = 0; g < layout->chart->groups->len; g++) {
        const LaneGroup *group = layout_group(layout, g);

        layout->titles_pt =
            fmax(layout->titles_pt, fmax(text_width_pt(group->title, TEXT_PT),
                                         text_width_pt(group->subtitle, SMALL_TEXT_PT)));
        for (guint i = 0; i < group->lanes->len; i++) {
            const Lane *lane = &g_array_index(group->lanes, Lane, i);

            if (layout->chart->style == LANES_STACKS) {
                layout->names_pt =
                    fmax(layout->names_pt, text_width_pt(lane->name, SMALL_TEXT_PT) + PADDING_PT);
            }
            if (layout_lane_pt(layout, lane) >= TEXT_LANE_PT) {
                layout->notes_pt = fmax(layout->notes_pt, text_width_pt(lane->note, SMALL_TEXT_PT));
            }
        }
    }
    layout->titles_pt = fmin(layout->titles_pt + 2 * PADDING_PT, layout->panel_pt * 0.33);
    layout->names_pt = fmin(layout->names_pt, layout->panel_pt * 0.27);
    layout->notes_pt = fmax(layout->notes_pt, 7) + 2 * PADDING_PT;
}

Layout layout_choose(const LaneChart *chart, double width_pt)
{
    double thinnest_pt = chart->style == LANES_BARS    ? THIN_LANE_PT
                         : chart->style == LANES_SPANS ? 4
                                                       : TEXT_LANE_PT;
    double gaps_pt = chart->groups->len * GROUP_GAP_PT;
    Layout layout = { .chart = chart };
    double n_lanes = 0;

    for (guint g = 0; g < chart->groups->len; g++) {
        n_lanes += layout_group(&layout, g)->lanes->len;
    }
    layout.n_panels = look_is_wide(width_pt) && chart->groups->len > 1 &&
                              n_lanes * TEXT_LANE_PT + gaps_pt > GOOD_PANEL_PT * 0.7
                          ? 2
                          : 1;
    layout.lane_pt = fmin(fmax((GOOD_PANEL_PT * layout.n_panels - gaps_pt) / n_lanes, thinnest_pt),
                          TEXT_LANE_PT);
    layout.panel_pt = width_pt / layout.n_panels;
    measure_margins(&layout);
    return layout;
}
