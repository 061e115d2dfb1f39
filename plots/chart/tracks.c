/* Holds a chart of horizontal tracks while it is being filled. */
#include "plots/chart/tracks.h"

#include "results/stats/stats.h"

#include <math.h>

#define CAP_OVER_MEDIAN 3

static void group_clear(void *group)
{
    g_array_unref(((TrackGroup *)group)->tracks);
}

TrackChart *track_chart_new(TrackStyle style, Axis axis, char *axis_title)
{
    TrackChart *chart = g_new0(TrackChart, 1);

    chart->style = style;
    chart->axis = axis;
    chart->axis_title = axis_title;
    chart->caption = g_string_new(NULL);
    chart->legend = g_array_new(FALSE, FALSE, sizeof(LegendEntry));
    chart->groups = g_array_new(FALSE, FALSE, sizeof(TrackGroup));
    g_array_set_clear_func(chart->groups, group_clear);
    return chart;
}

void track_chart_free(TrackChart *chart)
{
    g_array_unref(chart->groups);
    g_array_unref(chart->legend);
    g_string_free(chart->caption, TRUE);
    g_free(chart->axis_title);
    g_free(chart);
}

Track track_new(guint series, const char *name)
{
    return (Track){
        .series = series, .name = name, .value = NAN, .low = NAN, .high = NAN, .other = NAN
    };
}

void track_chart_group(TrackChart *chart, const char *title, const char *subtitle, bool is_summary)
{
    TrackGroup group = { title, subtitle, g_array_new(FALSE, FALSE, sizeof(Track)), is_summary };

    g_array_append_val(chart->groups, group);
}

void track_chart_add(TrackChart *chart, Track track)
{
    track.needs_note |= chart->cap > 0 && track.value > chart->cap;
    g_array_append_val(g_array_index(chart->groups, TrackGroup, chart->groups->len - 1).tracks,
                       track);
}

static double median_value(const GArray *tracks)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint i = 0; i < tracks->len; i++) {
        double value = g_array_index(tracks, Track, i).value;

        if (isfinite(value)) {
            g_array_append_val(values, value);
        }
    }
    return values->len > 0 ? stats_median((const double *)values->data, values->len) : 0;
}

void track_chart_fit_axis(TrackChart *chart)
{
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(Track));

    for (guint g = 0; g < chart->groups->len; g++) {
        const GArray *of_group = g_array_index(chart->groups, TrackGroup, g).tracks;

        g_array_append_vals(tracks, of_group->data, of_group->len);
    }
    if (chart->cap > 0) {
        chart->cap = fmax(chart->cap, CAP_OVER_MEDIAN * median_value(tracks));
    }
    for (guint t = 0; t < tracks->len; t++) {
        const Track *track = &g_array_index(tracks, Track, t);
        const double values[] = { track->value, track->low, track->high, track->other };

        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            axis_include(&chart->axis,
                         chart->cap > 0 && values[i] > chart->cap ? chart->cap : values[i]);
        }
    }
}
