/* Fills panels and pages with a chart's tracks, and writes each page as a gnuplot script. */
#include "plots/chart/tracks_layout.h"

#include <math.h>

#define AXIS_PT 22.0
#define SIGN_ABSENT "\xc3\x97"

/* The groups from `first` up to `end`, and where they are drawn. */
typedef struct {
    guint index;
    guint first;
    guint end;
    double left_pt;
    double top_pt;
    double width_pt;
    double height_pt;
} Panel;

static void add_titles(Figure *figure, const Layout *layout, const Panel *panel,
                       const TrackGroup *group, double middle_pt)
{
    g_autoptr(GPtrArray) lines = layout_subtitle(layout, group);
    double x_pt = panel->left_pt - layout->names_pt - PADDING_PT;
    double y_pt = middle_pt - lines->len * TEXT_TRACK_PT / 2;
    double room_pt = layout->titles_pt - 2 * PADDING_PT;

    figure_text(figure, x_pt, y_pt, group->title, (Pen){ TEXT_PT, INK, "right", room_pt });
    for (guint i = 0; i < lines->len; i++) {
        figure_text(figure, x_pt, y_pt + (i + 1) * TEXT_TRACK_PT, lines->pdata[i],
                    (Pen){ SMALL_TEXT_PT, FAINT_INK, "right", room_pt });
    }
}

/* A mark names its variant, since it has no colour; it stands on the roomier side of the origin. */
static void add_mark(Figure *figure, const Layout *layout, const Panel *panel, const Track *track,
                     double y_pt)
{
    const TrackChart *chart = layout->chart;
    double fraction = chart->style == TRACKS_BARS ? axis_fraction(&chart->axis, chart->rule) : 0;
    g_autofree char *text = chart->style == TRACKS_STACKS
                                ? g_strdup(track->mark)
                                : g_strdup_printf("%s: %s", track->name, track->mark);
    Pen pen = { SMALL_TEXT_PT, track->is_failure ? FAILURE_INK : FAINT_INK,
                fraction > 0.5 ? "right" : "left", panel->width_pt * fmax(fraction, 1 - fraction) };

    double x_pt = panel->left_pt + fraction * panel->width_pt + (fraction > 0.5 ? -3 : 3);

    if (layout_track_pt(layout, track) < TEXT_TRACK_PT) {
        figure_text(figure, x_pt, y_pt, SIGN_ABSENT, (Pen){ 5, INK, pen.placing, 0 });
    } else {
        figure_text(figure, x_pt, y_pt, text, pen);
    }
}

static void add_data(Figure *figure, const Layout *layout, const Panel *panel,
                     const TrackGroup *group, const Track *track, double y_pt)
{
    const double values[] = {
        panel->index,
        track->series,
        y_pt - panel->top_pt,
        (group->is_summary ? layout_track_pt(layout, track) : layout->track_pt) / 2,
        track->value,
        track->low,
        track->high,
        track->other
    };
    const char *texts[] = { group->title, group->subtitle, track->name,
                            track->mark != NULL ? track->mark : "ok" };

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        gnuplot_append_number(figure->data, values[i]);
    }
    for (int i = 0; layout->chart->style == TRACKS_STACKS && i < N_PHASES; i++) {
        gnuplot_append_number(figure->data, track->mark != NULL ? NAN : track->parts[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_append_c(figure->data, ' ');
        gnuplot_append_string(figure->data, texts[i]);
    }
    g_string_append_c(figure->data, '\n');
}

static void add_tracks(Figure *figure, const Layout *layout, const Panel *panel,
                       const TrackGroup *group, double top_pt)
{
    for (guint i = 0; i < group->tracks->len; i++) {
        const Track *track = &g_array_index(group->tracks, Track, i);
        double y_pt = top_pt + layout_track_pt(layout, track) / 2;

        add_data(figure, layout, panel, group, track, y_pt);
        if (layout->chart->style == TRACKS_STACKS) {
            figure_text(figure, panel->left_pt - PADDING_PT, y_pt, track->name,
                        (Pen){ SMALL_TEXT_PT, FAINT_INK, "right", layout->names_pt - PADDING_PT });
        }
        if (track->mark != NULL) {
            add_mark(figure, layout, panel, track, y_pt);
        } else if (layout_track_pt(layout, track) >= TEXT_TRACK_PT) {
            figure_text(figure, panel->left_pt + panel->width_pt + layout->notes_pt - PADDING_PT,
                        y_pt, track->note, (Pen){ SMALL_TEXT_PT, INK, "right", 0 });
        }
        top_pt += layout_track_pt(layout, track);
    }
}

static void append_stacks(GString *script, guint panel)
{
    for (guint i = 0; i < N_PHASES; i++) {
        g_string_append_printf(
            script,
            ", \\\n  data using ($1 == %u ? $5 : NaN):3:(sum [c=9:%u] column(c)):(sum [c=9:%u] "
            "column(c)):($3-0.9*$4):($3+0.9*$4) with boxxyerror",
            panel, 8 + i, 9 + i);
        series_append_fill(script, i);
    }
}

static void append_series(GString *script, const TrackChart *chart, guint panel, guint series)
{
    g_autofree char *source =
        g_strdup_printf(", \\\n  data using ($1 == %u && $2 == %u ?", panel, series);

    if (chart->style == TRACKS_BARS) {
        g_string_append_printf(
            script, "%s at($5) : NaN):3:(at(%g)):(at($5)):($3-$4):($3+$4) with boxxyerror", source,
            chart->origin);
        series_append_fill(script, series);
        return;
    }
    g_string_append_printf(script, "%s at($5) : NaN):3:(at($8)-at($5)):(0) with vectors nohead",
                           source);
    series_append_line(script, series);
    for (int i = 0; i < 4; i++) {
        g_string_append_printf(script,
                               "%s at($%d) : NaN):3 with points pointtype %d pointsize 0.55*dot "
                               "linewidth 0.5 linecolor rgb '%s'",
                               source, i < 2 ? 8 : 5, (i < 2 ? 13 : 7) - i % 2,
                               i % 2 ? INK : series_colour(series));
    }
}

static void append_plot(GString *script, const TrackChart *chart, guint panel)
{
    g_string_append(script, "plot NaN");
    if (chart->style == TRACKS_STACKS) {
        append_stacks(script, panel);
        return;
    }
    for (guint i = 0; i < chart->legend->len; i++) {
        const LegendEntry *entry = &g_array_index(chart->legend, LegendEntry, i);

        if (entry->swatch == SWATCH_BOX) {
            append_series(script, chart, panel, entry->series);
        }
    }
    /* A white edge keeps a whisker visible on a dark bar. */
    for (int i = 0; chart->style == TRACKS_BARS && i < 2; i++) {
        g_string_append_printf(script,
                               ", \\\n  data using ($1 == %u ? at($6) : NaN):3:(at($7)-at($6)):(0) "
                               "with vectors nohead linewidth %g linecolor rgb '%s'",
                               panel, i == 0 ? 1.8 : 0.9, i == 0 ? "#ffffff" : INK);
    }
}

static void draw_panel(Figure *figure, const Layout *layout, const Panel *panel)
{
    const TrackChart *chart = layout->chart;
    double top_pt = panel->top_pt;

    figure_place_panel(figure, panel->left_pt, top_pt, panel->width_pt, panel->height_pt);
    g_string_append_printf(figure->script, "set border 1 linewidth 0.8\nset yrange [%.2f:0]\n",
                           panel->height_pt);
    axis_append(figure->script, 'x', &chart->axis, panel->width_pt);
    if (chart->style == TRACKS_BARS) {
        g_string_append_printf(figure->script,
                               "set arrow from first at(%g), graph 0 to first at(%g), graph 1 "
                               "nohead front linewidth 0.8\n",
                               chart->rule, chart->rule);
    }
    for (guint g = panel->first; g < panel->end; g++) {
        const TrackGroup *group = layout_group(layout, g);
        double height_pt = layout_group_pt(layout, group);

        if (g > panel->first) {
            g_string_append_printf(figure->script,
                                   "set arrow from graph 0, screen Y(%.1f) to graph 1, screen "
                                   "Y(%.1f) nohead back linewidth 0.6 linecolor rgb '%s'\n",
                                   top_pt, top_pt, group->is_summary ? INK : "#dddddd");
        }
        add_titles(figure, layout, panel, group, top_pt + height_pt / 2);
        add_tracks(figure, layout, panel, group,
                   top_pt + (height_pt - layout_tracks_pt(layout, group)) / 2);
        top_pt += height_pt;
    }
    figure_text(figure, (panel->index + 1) * layout->panel_pt - PADDING_PT, top_pt + AXIS_PT - 5,
                chart->axis_title,
                (Pen){ TEXT_PT, INK, "right", layout->panel_pt - 2 * PADDING_PT });
    append_plot(figure->script, chart, panel->index);
    figure_end_panel(figure);
}

/* Takes groups from `first` on, up to about `aim_pt`. */
static Panel fill_panel(const Layout *layout, guint index, guint first, double top_pt,
                        double aim_pt)
{
    Panel panel = { .index = index,
                    .first = first,
                    .end = first,
                    .top_pt = top_pt,
                    .left_pt = index * layout->panel_pt + layout->titles_pt + layout->names_pt,
                    .width_pt = layout->panel_pt - layout->titles_pt - layout->names_pt -
                                layout->notes_pt };

    while (panel.end < layout->chart->groups->len && panel.height_pt < aim_pt - 0.01) {
        panel.height_pt += layout_group_pt(layout, layout_group(layout, panel.end++));
    }
    return panel;
}

/* Draws groups from `*next` on, and moves that past them. */
static Figure *draw_page(const Layout *layout, guint *next, double aim_pt)
{
    const TrackChart *chart = layout->chart;
    Figure *figure = figure_new(layout->panel_pt * layout->n_panels);
    Panel panels[2];
    guint count = 0;

    g_string_printf(
        figure->data,
        "# panel series y half_height value low high other%s case qualifier variant status\n",
        chart->style == TRACKS_STACKS ? " setup upload kernel download host" : "");
    g_string_printf(figure->script, "at(x) = x < %.8g ? %.8g : x > %.8g ? %.8g : x\n",
                    chart->axis.low, axis_clamp(&chart->axis, chart->axis.low), chart->axis.high,
                    chart->axis.high);
    figure_add_legend(figure, chart->legend);
    for (double top_pt = figure->height_pt; count < layout->n_panels && *next < chart->groups->len;
         count++) {
        panels[count] = fill_panel(layout, count, *next, top_pt, aim_pt);
        *next = panels[count].end;
        figure->height_pt = fmax(figure->height_pt, top_pt + panels[count].height_pt + AXIS_PT);
    }
    figure_add_caption(figure, chart->caption->str);
    for (guint i = 0; i < count; i++) {
        draw_panel(figure, layout, &panels[i]);
    }
    return figure;
}

/* Says what the signs in tracks that are too thin for words stand for, and where bars are cut off.
 */
static void explain(TrackChart *chart, const Layout *layout)
{
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    bool is_cut = false;

    for (guint g = 0; g < chart->groups->len; g++) {
        for (guint i = 0; i < layout_group(layout, g)->tracks->len; i++) {
            const Track *track = &g_array_index(layout_group(layout, g)->tracks, Track, i);

            is_cut |= chart->cap > 0 && track->value > chart->cap;
            if (track->mark != NULL && layout_track_pt(layout, track) < TEXT_TRACK_PT) {
                texts_add_once(marks, track->mark);
            }
        }
    }
    if (marks->len > 0) {
        g_ptr_array_add(marks, NULL);
        g_autofree char *list = g_strjoinv(" or ", (char **)marks->pdata);
        g_autofree char *text = g_strdup_printf(SIGN_ABSENT " stands for %s. ", list);
        g_string_prepend(chart->caption, text);
    }
    g_string_prepend(chart->caption, is_cut ? "The longest bars are cut off. " : "");
}

GPtrArray *track_chart_draw(TrackChart *chart, double width_pt)
{
    track_chart_fit_axis(chart);
    Layout layout = layout_choose(chart, width_pt);
    GPtrArray *pages = pages_new();
    double total_pt = 0;

    if (chart->style == TRACKS_BARS) {
        axis_include(&chart->axis, chart->origin);
        axis_include(&chart->axis, chart->rule);
    }
    axis_choose_tics(&chart->axis);
    explain(chart, &layout);
    for (guint g = 0; g < chart->groups->len; g++) {
        total_pt += layout_group_pt(&layout, layout_group(&layout, g));
    }
    double n_panels = layout.n_panels * ceil(total_pt / (layout.n_panels * MAX_PANEL_PT));
    for (guint next = 0; next < chart->groups->len;) {
        g_ptr_array_add(pages, draw_page(&layout, &next, total_pt / n_panels));
    }
    return pages;
}
