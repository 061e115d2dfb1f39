/* Lays a chart of horizontal lanes out in panels and pages, and writes each as a gnuplot script. */
#include "plots/lanes.h"

#include <math.h>

#define THIN_LANE_PT 2.5
#define TEXT_LANE_PT 7.0 /* has room for small print */
#define GROUP_GAP_PT 3.0
#define GOOD_PANEL_PT 280.0
#define AXIS_PT 22.0
#define SIGN_ABSENT "\xc3\x97"

typedef struct {
    const LaneChart *chart;
    guint n_panels; /* side by side */
    double lane_pt;
    double panel_pt; /* a panel's width, with the margins below */
    double titles_pt;
    double names_pt;
    double notes_pt;
} Layout;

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

static const LaneGroup *group_at(const Layout *layout, guint index)
{
    return &g_array_index(layout->chart->groups, LaneGroup, index);
}

static double lane_height_pt(const Layout *layout, const Lane *lane)
{
    return lane->is_failure || lane->needs_note ? fmax(layout->lane_pt, TEXT_LANE_PT)
                                                : layout->lane_pt;
}

static double lanes_height_pt(const Layout *layout, const LaneGroup *group)
{
    double height_pt = 0;

    for (guint i = 0; i < group->lanes->len; i++) {
        height_pt += lane_height_pt(layout, &g_array_index(group->lanes, Lane, i));
    }
    return height_pt;
}

static GPtrArray *subtitle_lines(const Layout *layout, const LaneGroup *group)
{
    return text_wrap(group->subtitle, SMALL_TEXT_PT, layout->titles_pt - 2 * PADDING_PT);
}

static double group_height_pt(const Layout *layout, const LaneGroup *group)
{
    g_autoptr(GPtrArray) lines = subtitle_lines(layout, group);

    return fmax(lanes_height_pt(layout, group), (1 + lines->len) * TEXT_LANE_PT) +
           GROUP_GAP_PT * (group->is_summary ? 2 : 1);
}

static void measure_margins(Layout *layout)
{
    for (guint g = 0; g < layout->chart->groups->len; g++) {
        const LaneGroup *group = group_at(layout, g);

        layout->titles_pt =
            fmax(layout->titles_pt, fmax(text_width_pt(group->title, TEXT_PT),
                                         text_width_pt(group->subtitle, SMALL_TEXT_PT)));
        for (guint i = 0; i < group->lanes->len; i++) {
            const Lane *lane = &g_array_index(group->lanes, Lane, i);

            if (layout->chart->style == LANES_STACKS) {
                layout->names_pt =
                    fmax(layout->names_pt, text_width_pt(lane->name, SMALL_TEXT_PT) + PADDING_PT);
            }
            if (lane_height_pt(layout, lane) >= TEXT_LANE_PT) {
                layout->notes_pt = fmax(layout->notes_pt, text_width_pt(lane->note, SMALL_TEXT_PT));
            }
        }
    }
    layout->titles_pt = fmin(layout->titles_pt + 2 * PADDING_PT, layout->panel_pt * 0.33);
    layout->names_pt = fmin(layout->names_pt, layout->panel_pt * 0.27);
    layout->notes_pt = fmax(layout->notes_pt, 7) + 2 * PADDING_PT;
}

static Layout choose_layout(const LaneChart *chart, double width_pt)
{
    double thinnest_pt = chart->style == LANES_BARS    ? THIN_LANE_PT
                         : chart->style == LANES_SPANS ? 4
                                                       : TEXT_LANE_PT;
    double gaps_pt = chart->groups->len * GROUP_GAP_PT;
    Layout layout = { .chart = chart };
    double n_lanes = 0;

    for (guint g = 0; g < chart->groups->len; g++) {
        n_lanes += group_at(&layout, g)->lanes->len;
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

static void add_titles(Figure *figure, const Layout *layout, const Panel *panel,
                       const LaneGroup *group, double middle_pt)
{
    g_autoptr(GPtrArray) lines = subtitle_lines(layout, group);
    double x_pt = panel->left_pt - layout->names_pt - PADDING_PT;
    double y_pt = middle_pt - lines->len * TEXT_LANE_PT / 2;
    double room_pt = layout->titles_pt - 2 * PADDING_PT;

    figure_text(figure, x_pt, y_pt, group->title, (Pen){ TEXT_PT, INK, "right", room_pt });
    for (guint i = 0; i < lines->len; i++) {
        figure_text(figure, x_pt, y_pt + (i + 1) * TEXT_LANE_PT, lines->pdata[i],
                    (Pen){ SMALL_TEXT_PT, FAINT_INK, "right", room_pt });
    }
}

/* A mark names its variant, since it has no colour; it stands on the roomier side of the origin. */
static void add_mark(Figure *figure, const Layout *layout, const Panel *panel, const Lane *lane,
                     double y_pt)
{
    const LaneChart *chart = layout->chart;
    double fraction = chart->style == LANES_BARS ? axis_fraction(&chart->axis, chart->rule) : 0;
    g_autofree char *text = chart->style == LANES_STACKS
                                ? g_strdup(lane->mark)
                                : g_strdup_printf("%s: %s", lane->name, lane->mark);
    Pen pen = { SMALL_TEXT_PT, lane->is_failure ? FAILURE_INK : FAINT_INK,
                fraction > 0.5 ? "right" : "left", panel->width_pt * fmax(fraction, 1 - fraction) };

    double x_pt = panel->left_pt + fraction * panel->width_pt + (fraction > 0.5 ? -3 : 3);

    if (lane_height_pt(layout, lane) < TEXT_LANE_PT) {
        figure_text(figure, x_pt, y_pt, SIGN_ABSENT, (Pen){ 5, INK, pen.placing, 0 });
    } else {
        figure_text(figure, x_pt, y_pt, text, pen);
    }
}

static void add_data(Figure *figure, const Layout *layout, const Panel *panel,
                     const LaneGroup *group, const Lane *lane, double y_pt)
{
    const double values[] = {
        panel->index,
        lane->series,
        y_pt - panel->top_pt,
        (group->is_summary ? lane_height_pt(layout, lane) : layout->lane_pt) / 2,
        lane->value,
        lane->low,
        lane->high,
        lane->other
    };
    const char *texts[] = { group->title, group->subtitle, lane->name,
                            lane->mark != NULL ? lane->mark : "ok" };

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        gnuplot_append_number(figure->data, values[i]);
    }
    for (int i = 0; layout->chart->style == LANES_STACKS && i < N_PHASES; i++) {
        gnuplot_append_number(figure->data, lane->mark != NULL ? NAN : lane->parts[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_append_c(figure->data, ' ');
        gnuplot_append_string(figure->data, texts[i]);
    }
    g_string_append_c(figure->data, '\n');
}

static void add_lanes(Figure *figure, const Layout *layout, const Panel *panel,
                      const LaneGroup *group, double top_pt)
{
    for (guint i = 0; i < group->lanes->len; i++) {
        const Lane *lane = &g_array_index(group->lanes, Lane, i);
        double y_pt = top_pt + lane_height_pt(layout, lane) / 2;

        add_data(figure, layout, panel, group, lane, y_pt);
        if (layout->chart->style == LANES_STACKS) {
            figure_text(figure, panel->left_pt - PADDING_PT, y_pt, lane->name,
                        (Pen){ SMALL_TEXT_PT, FAINT_INK, "right", layout->names_pt - PADDING_PT });
        }
        if (lane->mark != NULL) {
            add_mark(figure, layout, panel, lane, y_pt);
        } else if (lane_height_pt(layout, lane) >= TEXT_LANE_PT) {
            figure_text(figure, panel->left_pt + panel->width_pt + layout->notes_pt - PADDING_PT,
                        y_pt, lane->note, (Pen){ SMALL_TEXT_PT, INK, "right", 0 });
        }
        top_pt += lane_height_pt(layout, lane);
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

static void append_series(GString *script, const LaneChart *chart, guint panel, guint series)
{
    g_autofree char *source =
        g_strdup_printf(", \\\n  data using ($1 == %u && $2 == %u ?", panel, series);

    if (chart->style == LANES_BARS) {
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

static void append_plot(GString *script, const LaneChart *chart, guint panel)
{
    g_string_append(script, "plot NaN");
    if (chart->style == LANES_STACKS) {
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
    for (int i = 0; chart->style == LANES_BARS && i < 2; i++) {
        g_string_append_printf(script,
                               ", \\\n  data using ($1 == %u ? at($6) : NaN):3:(at($7)-at($6)):(0) "
                               "with vectors nohead linewidth %g linecolor rgb '%s'",
                               panel, i == 0 ? 1.8 : 0.9, i == 0 ? "#ffffff" : INK);
    }
}

static void draw_panel(Figure *figure, const Layout *layout, const Panel *panel)
{
    const LaneChart *chart = layout->chart;
    double top_pt = panel->top_pt;

    figure_place_panel(figure, panel->left_pt, top_pt, panel->width_pt, panel->height_pt);
    g_string_append_printf(figure->script, "set border 1 linewidth 0.8\nset yrange [%.2f:0]\n",
                           panel->height_pt);
    axis_append(figure->script, 'x', &chart->axis, panel->width_pt);
    if (chart->style == LANES_BARS) {
        g_string_append_printf(figure->script,
                               "set arrow from first at(%g), graph 0 to first at(%g), graph 1 "
                               "nohead front linewidth 0.8\n",
                               chart->rule, chart->rule);
    }
    for (guint g = panel->first; g < panel->end; g++) {
        const LaneGroup *group = group_at(layout, g);
        double height_pt = group_height_pt(layout, group);

        if (g > panel->first) {
            g_string_append_printf(figure->script,
                                   "set arrow from graph 0, screen Y(%.1f) to graph 1, screen "
                                   "Y(%.1f) nohead back linewidth 0.6 linecolor rgb '%s'\n",
                                   top_pt, top_pt, group->is_summary ? INK : "#dddddd");
        }
        add_titles(figure, layout, panel, group, top_pt + height_pt / 2);
        add_lanes(figure, layout, panel, group,
                  top_pt + (height_pt - lanes_height_pt(layout, group)) / 2);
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
        panel.height_pt += group_height_pt(layout, group_at(layout, panel.end++));
    }
    return panel;
}

/* Draws groups from `*next` on, and moves that past them. */
static Figure *draw_page(const Layout *layout, guint *next, double aim_pt)
{
    const LaneChart *chart = layout->chart;
    Figure *figure = figure_new(layout->panel_pt * layout->n_panels);
    Panel panels[2];
    guint count = 0;

    g_string_printf(
        figure->data,
        "# panel series y half_height value low high other%s case qualifier variant status\n",
        chart->style == LANES_STACKS ? " setup upload kernel download host" : "");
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

/* Says what the signs in lanes that are too thin for words stand for, and where bars are cut off.
 */
static void explain(LaneChart *chart, const Layout *layout)
{
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    bool is_cut = false;

    for (guint g = 0; g < chart->groups->len; g++) {
        for (guint i = 0; i < group_at(layout, g)->lanes->len; i++) {
            const Lane *lane = &g_array_index(group_at(layout, g)->lanes, Lane, i);

            is_cut |= chart->cap > 0 && lane->value > chart->cap;
            if (lane->mark != NULL && lane_height_pt(layout, lane) < TEXT_LANE_PT) {
                texts_add_once(marks, lane->mark);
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

GPtrArray *lane_chart_draw(LaneChart *chart, double width_pt)
{
    Layout layout = choose_layout(chart, width_pt);
    GPtrArray *pages = pages_new();
    double total_pt = 0;

    if (chart->style == LANES_BARS) {
        axis_include(&chart->axis, chart->origin);
        axis_include(&chart->axis, chart->rule);
    }
    axis_settle(&chart->axis);
    explain(chart, &layout);
    for (guint g = 0; g < chart->groups->len; g++) {
        total_pt += group_height_pt(&layout, group_at(&layout, g));
    }
    double n_panels = layout.n_panels * ceil(total_pt / (layout.n_panels * MAX_PANEL_PT));
    for (guint next = 0; next < chart->groups->len;) {
        g_ptr_array_add(pages, draw_page(&layout, &next, total_pt / n_panels));
    }
    return pages;
}
