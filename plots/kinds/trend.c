/* Draws a panel for each workload and setting, with a line for each variant over the commits. */
#include "plots/kinds/trend.h"

#include "plots/chart/curves.h"

#include <math.h>

static void add_failures(CurvePanel *panel, const History *history, const Track *track,
                         const char *name)
{
    guint count = 0;

    for (guint s = 0; s < history->stages->len; s++) {
        const Result *cell = track->cells[s];

        if (cell == NULL || !status_is_failure(cell->status)) {
            continue;
        }
        curve_panel_event(panel, (Event){ .kind = EVENT_FAILURE, .x = s });
        if (count++ == 0) {
            curve_panel_note(panel, "%s: %s, first at %s", name, status_name(cell->status),
                             (const char *)history->stages->pdata[s]);
        }
    }
}

static void add_track(CurvePanel *panel, const History *history, const Track *track, guint series,
                      const char *name)
{
    curve_panel_trace(panel, series, name);
    for (guint s = 0; s < history->stages->len; s++) {
        Ratio value = track->values[s];

        if (track->cells[s] != NULL) {
            curve_panel_add_named(panel, (Dot){ s, value.value, value.low, value.high },
                                  history->stages->pdata[s]);
        }
    }
    for (guint k = 0; k < track->changes->len; k++) {
        const Change *change = &g_array_index(track->changes, Change, k);

        curve_panel_event(panel, (Event){ EVENT_CROSSING, series, change->index - 0.5,
                                          change->index - 1.0, change->index, 0, NULL });
        curve_panel_note(panel, "%s: %s from %s", name, quantity_change(change->ratio).text,
                         (const char *)history->stages->pdata[change->index]);
    }
    add_failures(panel, history, track, name);
}

static void add_panel(CurveChart *chart, const History *history, const Look *look,
                      const GPtrArray *tracks, GPtrArray *variants)
{
    const Track *first = tracks->pdata[0];
    Axis x = {
        .low = -0.5, .high = history->stages->len - 0.5, .is_exact = true, .names = history->stages
    };
    CurvePanel *panel =
        curve_chart_panel(chart, first->example->workload, "commit", x,
                          axis_new(history->baseline != NULL ? UNIT_NONE : UNIT_NS, true));

    curve_panel_note(panel, "%s", first->setting);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        const char *name = look_label(look, track->example->variant);
        guint series = 0;

        texts_add_once(variants, track->example->variant);
        g_ptr_array_find_with_equal_func(variants, track->example->variant, g_str_equal, &series);
        curve_chart_name(chart, series, name);
        add_track(panel, history, track, series, name);
    }
}

GPtrArray *draw_trend(const History *history, const Look *look)
{
    g_autoptr(CurveChart) chart = curve_chart_new("time of a warm call");
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_autoptr(Groups) panels = groups_new();

    if (history->baseline != NULL) {
        chart->y_title =
            curve_chart_text(chart, "time / time of %s", look_label(look, history->baseline));
    }
    for (guint i = 0; i < history->tracks->len; i++) {
        const Track *track = history->tracks->pdata[i];

        groups_add(panels,
                   curve_chart_text(chart, "%s\n%s", track->example->workload, track->setting),
                   track);
    }
    for (guint i = 0; i < panels->lists->len; i++) {
        add_panel(chart, history, look, panels->lists->pdata[i], variants);
    }
    g_string_assign(
        chart->caption,
        "A dashed line is a change point. It is advisory: the runs were made at different times.");
    return curve_chart_draw(chart, look->width_pt);
}
