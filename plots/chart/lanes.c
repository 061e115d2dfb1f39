/* Holds a chart of horizontal lanes while it is being filled. */
#include "plots/chart/lanes.h"

#include <math.h>

static void group_clear(void *group)
{
    g_array_unref(((LaneGroup *)group)->lanes);
}

LaneChart *lane_chart_new(LaneStyle style, Axis axis, char *axis_title)
{
    LaneChart *chart = g_new0(LaneChart, 1);

    chart->style = style;
    chart->axis = axis;
    chart->axis_title = axis_title;
    chart->caption = g_string_new(NULL);
    chart->legend = g_array_new(FALSE, FALSE, sizeof(LegendEntry));
    chart->groups = g_array_new(FALSE, FALSE, sizeof(LaneGroup));
    g_array_set_clear_func(chart->groups, group_clear);
    return chart;
}

void lane_chart_free(LaneChart *chart)
{
    g_array_unref(chart->groups);
    g_array_unref(chart->legend);
    g_string_free(chart->caption, TRUE);
    g_free(chart->axis_title);
    g_free(chart);
}

Lane lane_new(guint series, const char *name)
{
    return (Lane){
        .series = series, .name = name, .value = NAN, .low = NAN, .high = NAN, .other = NAN
    };
}

void lane_chart_group(LaneChart *chart, const char *title, const char *subtitle, bool is_summary)
{
    LaneGroup group = { title, subtitle, g_array_new(FALSE, FALSE, sizeof(Lane)), is_summary };

    g_array_append_val(chart->groups, group);
}

void lane_chart_add(LaneChart *chart, Lane lane)
{
    const double values[] = { lane.value, lane.low, lane.high, lane.other };

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        axis_include(&chart->axis,
                     chart->cap > 0 && values[i] > chart->cap ? chart->cap : values[i]);
    }
    lane.needs_note |= chart->cap > 0 && lane.value > chart->cap;
    g_array_append_val(g_array_index(chart->groups, LaneGroup, chart->groups->len - 1).lanes, lane);
}
