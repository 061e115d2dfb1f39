/* Makes tracks as tall as lets the chart stay a good size, and margins as wide as their texts. */
#include "plots/chart/tracks_layout.h"

#include <math.h>

#define THIN_TRACK_PT 2.5
#define GROUP_GAP_PT 3.0
#define GOOD_PANEL_PT 280.0

const TrackGroup *layout_group(const Layout *layout, guint index)
{
    return &g_array_index(layout->chart->groups, TrackGroup, index);
}

double layout_track_pt(const Layout *layout, const Track *track)
{
    return track->is_failure || track->needs_note ? fmax(layout->track_pt, TEXT_TRACK_PT)
                                                  : layout->track_pt;
}

double layout_tracks_pt(const Layout *layout, const TrackGroup *group)
{
    double height_pt = 0;

    for (guint i = 0; i < group->tracks->len; i++) {
        height_pt += layout_track_pt(layout, &g_array_index(group->tracks, Track, i));
    }
    return height_pt;
}

GPtrArray *layout_subtitle(const Layout *layout, const TrackGroup *group)
{
    return text_wrap(group->subtitle, SMALL_TEXT_PT, layout->titles_pt - 2 * PADDING_PT);
}

double layout_group_pt(const Layout *layout, const TrackGroup *group)
{
    g_autoptr(GPtrArray) lines = layout_subtitle(layout, group);

    return fmax(layout_tracks_pt(layout, group), (1 + lines->len) * TEXT_TRACK_PT) +
           GROUP_GAP_PT * (group->is_summary ? 2 : 1);
}

static void measure_margins(Layout *layout)
{
    for (guint g = 0; g < layout->chart->groups->len; g++) {
        const TrackGroup *group = layout_group(layout, g);

        layout->titles_pt =
            fmax(layout->titles_pt, fmax(text_width_pt(group->title, TEXT_PT),
                                         text_width_pt(group->subtitle, SMALL_TEXT_PT)));
        for (guint i = 0; i < group->tracks->len; i++) {
            const Track *track = &g_array_index(group->tracks, Track, i);

            if (layout->chart->style == TRACKS_STACKS) {
                layout->names_pt =
                    fmax(layout->names_pt, text_width_pt(track->name, SMALL_TEXT_PT) + PADDING_PT);
            }
            if (layout_track_pt(layout, track) >= TEXT_TRACK_PT) {
                layout->notes_pt =
                    fmax(layout->notes_pt, text_width_pt(track->note, SMALL_TEXT_PT));
            }
        }
    }
    layout->titles_pt = fmin(layout->titles_pt + 2 * PADDING_PT, layout->panel_pt * 0.33);
    layout->names_pt = fmin(layout->names_pt, layout->panel_pt * 0.27);
    layout->notes_pt = fmax(layout->notes_pt, 7) + 2 * PADDING_PT;
}

Layout layout_choose(const TrackChart *chart, double width_pt)
{
    double thinnest_pt = chart->style == TRACKS_BARS    ? THIN_TRACK_PT
                         : chart->style == TRACKS_SPANS ? 4
                                                        : TEXT_TRACK_PT;
    double gaps_pt = chart->groups->len * GROUP_GAP_PT;
    Layout layout = { .chart = chart };
    double n_tracks = 0;

    for (guint g = 0; g < chart->groups->len; g++) {
        n_tracks += layout_group(&layout, g)->tracks->len;
    }
    layout.n_panels = look_is_wide(width_pt) && chart->groups->len > 1 &&
                              n_tracks * TEXT_TRACK_PT + gaps_pt > GOOD_PANEL_PT * 0.7
                          ? 2
                          : 1;
    layout.track_pt = fmin(
        fmax((GOOD_PANEL_PT * layout.n_panels - gaps_pt) / n_tracks, thinnest_pt), TEXT_TRACK_PT);
    layout.panel_pt = width_pt / layout.n_panels;
    measure_margins(&layout);
    return layout;
}
