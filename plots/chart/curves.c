/* Lays a chart of small panels out in rows and pages, and writes each as a gnuplot script. */
#include "plots/chart/curves.h"

#include <math.h>

#define LEFT_PT 39.0
#define RIGHT_PT 10.0
#define TITLE_PT 11.0
#define AXIS_PT 24.0
#define NAMES_PT 52.0   /* above a panel that has EVENT_NAMEs */
#define MAX_OUTLINED 40 /* markers on a line: the outlines of more would hide its colour */

typedef struct {
    double left_pt;
    double top_pt;
    double width_pt;
    double height_pt;
} Frame;

static void trace_clear(void *trace)
{
    g_array_unref(((Trace *)trace)->dots);
    g_ptr_array_unref(((Trace *)trace)->dot_names);
}

static void panel_free(void *data)
{
    CurvePanel *panel = data;

    g_array_unref(panel->traces);
    g_array_unref(panel->events);
    g_ptr_array_unref(panel->notes);
    g_free(panel);
}

CurveChart *curve_chart_new(const char *y_title)
{
    CurveChart *chart = g_new0(CurveChart, 1);

    chart->y_title = y_title;
    chart->has_lines = true;
    chart->caption = g_string_new(NULL);
    chart->legend = g_array_new(FALSE, FALSE, sizeof(LegendEntry));
    chart->panels = g_ptr_array_new_with_free_func(panel_free);
    chart->texts = g_string_chunk_new(1024);
    return chart;
}

void curve_chart_free(CurveChart *chart)
{
    g_string_chunk_free(chart->texts);
    g_ptr_array_unref(chart->panels);
    g_array_unref(chart->legend);
    g_string_free(chart->caption, TRUE);
    g_free(chart);
}

const char *curve_chart_text(CurveChart *chart, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert_const(chart->texts, text);
}

void curve_chart_name(CurveChart *chart, guint series, const char *name)
{
    LegendEntry entry = { name, SWATCH_POINT, series, NULL };
    guint place = 0;

    while (place < chart->legend->len &&
           g_array_index(chart->legend, LegendEntry, place).series < series) {
        place++;
    }
    if (place == chart->legend->len ||
        g_array_index(chart->legend, LegendEntry, place).series != series) {
        g_array_insert_val(chart->legend, place, entry);
    }
}

CurvePanel *curve_chart_panel(CurveChart *chart, const char *title, const char *x_title, Axis x,
                              Axis y)
{
    CurvePanel *panel = g_new0(CurvePanel, 1);

    *panel = (CurvePanel){ title,
                           x_title,
                           x,
                           y,
                           g_array_new(FALSE, FALSE, sizeof(Trace)),
                           g_array_new(FALSE, FALSE, sizeof(Event)),
                           g_ptr_array_new_with_free_func(g_free) };
    g_array_set_clear_func(panel->traces, trace_clear);
    g_ptr_array_add(chart->panels, panel);
    return panel;
}

void curve_panel_trace(CurvePanel *panel, guint series, const char *name)
{
    Trace trace = { series, name, g_array_new(FALSE, FALSE, sizeof(Dot)), g_ptr_array_new() };

    g_array_append_val(panel->traces, trace);
}

void curve_panel_add(CurvePanel *panel, Dot dot)
{
    curve_panel_add_named(panel, dot, NULL);
}

void curve_panel_add_named(CurvePanel *panel, Dot dot, const char *name)
{
    const Trace *trace = &g_array_index(panel->traces, Trace, panel->traces->len - 1);

    axis_include(&panel->x, dot.x);
    axis_include(&panel->y, dot.y);
    axis_include(&panel->y, dot.low);
    axis_include(&panel->y, dot.high);
    g_array_append_val(trace->dots, dot);
    g_ptr_array_add(trace->dot_names, (char *)name);
}

void curve_panel_event(CurvePanel *panel, Event event)
{
    axis_include(&panel->x, event.x);
    g_array_append_val(panel->events, event);
}

void curve_panel_note(CurvePanel *panel, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(panel->notes, g_strdup_vprintf(format, args));
    va_end(args);
}

static int compare_events(const void *a, const void *b)
{
    return (((const Event *)a)->x > ((const Event *)b)->x) -
           (((const Event *)a)->x < ((const Event *)b)->x);
}

static guint count_names(const CurvePanel *panel)
{
    guint count = 0;

    for (guint i = 0; i < panel->events->len; i++) {
        count += g_array_index(panel->events, Event, i).kind == EVENT_NAME;
    }
    return count;
}

static void add_crossing(GString *script, const Event *event)
{
    g_string_append_printf(script,
                           "set object rectangle from first %.8g, graph 0 to first %.8g, graph 1 "
                           "behind fillcolor rgb '%s' fillstyle transparent solid 0.15 noborder\n"
                           "set arrow from first %.8g, graph 0 to first %.8g, graph 1 nohead back "
                           "linecolor rgb '%s' linewidth 1.4 dashtype (4,4)\n",
                           event->low, event->high, series_colour(event->series), event->x,
                           event->x, series_colour(event->series));
}

/* Names stand upright above the panel, as near to their places as leaves room for all. */
static void add_events(Figure *figure, const CurvePanel *panel, const Frame *frame)
{
    guint n_left = count_names(panel);
    double pitch_pt = fmin(SMALL_TEXT_PT + 0.5, frame->width_pt / MAX(n_left, 1));
    double name_pt = -INFINITY;

    g_array_sort(panel->events, compare_events);
    for (guint i = 0; i < panel->events->len; i++) {
        const Event *event = &g_array_index(panel->events, Event, i);
        double x_pt = frame->left_pt + axis_fraction(&panel->x, event->x) * frame->width_pt;

        if (event->kind == EVENT_CROSSING) {
            add_crossing(figure->script, event);
        } else if (event->kind == EVENT_FAILURE) {
            figure_text(figure, x_pt, frame->top_pt + 4, "\xc3\x97",
                        (Pen){ 9, FAILURE_INK, "center", 0 });
        } else {
            n_left--;
            name_pt = fmin(fmax(x_pt, name_pt + pitch_pt),
                           frame->left_pt + frame->width_pt - n_left * pitch_pt);
            figure_text(
                figure, name_pt, frame->top_pt - 9, event->name,
                (Pen){ fmin(SMALL_TEXT_PT, pitch_pt), INK, "left rotate by 90", NAMES_PT - 10 });
            g_string_append_printf(figure->script,
                                   "set arrow from screen X(%.1f), Y(%.1f) to first %.8g, graph 1 "
                                   "nohead back linewidth 0.5 linecolor rgb '#aaaaaa'\n"
                                   "set arrow from first %.8g, graph 1 to first %.8g, %.8g nohead "
                                   "back linewidth 0.5 linecolor rgb '#aaaaaa'\n",
                                   name_pt, frame->top_pt - 8, event->x, event->x, event->x,
                                   event->y);
        }
    }
}

static void add_data(GString *data, const CurvePanel *panel, const Trace *trace)
{
    g_string_append(data, "# ");
    gnuplot_append_string(data, panel->title);
    g_string_append_c(data, ' ');
    gnuplot_append_string(data, trace->name);
    g_string_append(data, "\n# x y low high\n");
    for (guint i = 0; i < MAX(trace->dots->len, 1); i++) {
        Dot dot =
            i < trace->dots->len ? g_array_index(trace->dots, Dot, i) : (Dot){ NAN, NAN, NAN, NAN };
        const double values[] = { dot.x, dot.y, dot.low, dot.high };

        for (size_t k = 0; k < G_N_ELEMENTS(values); k++) {
            gnuplot_append_number(data, values[k]);
        }
        if (i < trace->dots->len && trace->dot_names->pdata[i] != NULL) {
            g_string_append_c(data, ' ');
            gnuplot_append_string(data, trace->dot_names->pdata[i]);
        }
        g_string_append_c(data, '\n');
    }
    g_string_append(data, "\n\n");
}

static void append_trace(GString *script, const CurveChart *chart, const Trace *trace, guint block)
{
    g_autofree char *source = g_strdup_printf(", \\\n  data index %u using 1:", block);

    if (trace->series == SERIES_GUIDE) {
        g_string_append_printf(script, "%s2 with lines linewidth 1.2 linecolor rgb '#777777'",
                               source);
        return;
    }
    if (chart->has_lines) {
        g_string_append_printf(script, "%s2 with lines", source);
        series_append_line(script, trace->series);
    }
    g_string_append_printf(
        script, "%s3:(0):($4-$3) with vectors nohead linewidth 0.8 linecolor rgb '" INK "'",
        source);
    bool is_dense = chart->has_lines && trace->dots->len > MAX_OUTLINED;
    double size = is_dense ? 0.2 : chart->has_lines ? 0.4 : 0.55;

    for (int is_outline = 0; is_outline <= !is_dense; is_outline++) {
        g_string_append_printf(
            script,
            "%s2 with points pointtype %d pointsize %g*dot linewidth 0.5 linecolor rgb '%s'",
            source, series_point(trace->series) - is_outline, size,
            is_outline ? INK : series_colour(trace->series));
    }
}

static void name_guide(Figure *figure, const CurvePanel *panel, const Frame *frame,
                       const Trace *trace)
{
    const Dot *last = &g_array_index(trace->dots, Dot, trace->dots->len - 1);

    figure_text(figure, frame->left_pt + axis_fraction(&panel->x, last->x) * frame->width_pt,
                frame->top_pt + (1 - axis_fraction(&panel->y, last->y)) * frame->height_pt - 4,
                trace->name, (Pen){ SMALL_TEXT_PT, FAINT_INK, "right", frame->width_pt });
}

/* `n_blocks` counts the blocks that the data file has. */
static void draw_panel(Figure *figure, const CurveChart *chart, CurvePanel *panel,
                       const Frame *frame, guint *n_blocks)
{
    g_autoptr(GString) plot = g_string_new("plot NaN");

    axis_choose_tics(&panel->x);
    axis_choose_tics(&panel->y);
    figure_place_panel(figure, frame->left_pt, frame->top_pt, frame->width_pt, frame->height_pt);
    g_string_append(figure->script, "set border 3 linewidth 0.8\n");
    axis_append(figure->script, 'x', &panel->x, frame->width_pt);
    axis_append(figure->script, 'y', &panel->y, frame->height_pt);
    figure_text(figure, frame->left_pt + frame->width_pt / 2,
                frame->top_pt + frame->height_pt + AXIS_PT - 7, panel->x_title,
                (Pen){ TEXT_PT, INK, "center", frame->width_pt });
    figure_text(figure, frame->left_pt - LEFT_PT + 6, frame->top_pt + frame->height_pt / 2,
                chart->y_title,
                (Pen){ TEXT_PT, INK, "center rotate by 90", frame->height_pt + 20 });
    add_events(figure, panel, frame);
    for (guint i = 0; i < panel->traces->len; i++) {
        const Trace *trace = &g_array_index(panel->traces, Trace, i);

        add_data(figure->data, panel, trace);
        append_trace(plot, chart, trace, (*n_blocks)++);
        if (trace->series == SERIES_GUIDE && trace->dots->len > 0) {
            name_guide(figure, panel, frame, trace);
        }
    }
    g_string_append(figure->script, plot->str);
    figure_end_panel(figure);
}

/* Returns the height of a panel's title and notes, and sets them too unless `figure` is NULL. */
static double add_heading(Figure *figure, const CurvePanel *panel, double left_pt, double top_pt,
                          double room_pt)
{
    double height_pt = *panel->title != '\0' ? TITLE_PT : 0;

    if (figure != NULL) {
        figure_text(figure, left_pt, top_pt + TITLE_PT / 2, panel->title,
                    (Pen){ 8, INK, "left", room_pt });
    }
    for (guint n = 0; n < panel->notes->len; n++) {
        g_autoptr(GPtrArray) lines = text_wrap(panel->notes->pdata[n], SMALL_TEXT_PT, room_pt);

        for (guint i = 0; i < lines->len; i++) {
            height_pt += LINE_PT;
            if (figure != NULL) {
                figure_text(figure, left_pt, top_pt + height_pt - LINE_PT / 2, lines->pdata[i],
                            (Pen){ SMALL_TEXT_PT, INK, "left", room_pt });
            }
        }
    }
    return height_pt + PADDING_PT + (count_names(panel) > 0 ? NAMES_PT : 0);
}

static void draw_row(Figure *figure, const CurveChart *chart, guint first, guint n_across,
                     guint *n_blocks)
{
    double pitch_pt = figure->width_pt / n_across;
    double room_pt = pitch_pt - 2 * PADDING_PT;
    guint end = MIN(first + n_across, chart->panels->len);
    double top_pt = figure->height_pt;
    Frame frame = { .width_pt = pitch_pt - LEFT_PT - RIGHT_PT };

    frame.height_pt = fmin(fmax(frame.width_pt * 0.62, 100), 220);
    for (guint i = first; i < end; i++) {
        frame.top_pt =
            fmax(frame.top_pt, top_pt + add_heading(NULL, chart->panels->pdata[i], 0, 0, room_pt));
    }
    for (guint i = first; i < end; i++) {
        frame.left_pt = (i - first) * pitch_pt + LEFT_PT;
        add_heading(figure, chart->panels->pdata[i], (i - first) * pitch_pt + PADDING_PT, top_pt,
                    room_pt);
        draw_panel(figure, chart, chart->panels->pdata[i], &frame, n_blocks);
    }
    figure->height_pt = frame.top_pt + frame.height_pt + AXIS_PT;
}

GPtrArray *curve_chart_draw(CurveChart *chart, double width_pt)
{
    guint count = chart->panels->len;
    guint n_across = !look_is_wide(width_pt) || count == 1 ? 1 : count == 2 || count == 4 ? 2 : 3;
    GPtrArray *pages = pages_new();

    for (guint next = 0; next < count;) {
        Figure *figure = figure_new(width_pt);
        guint n_blocks = 0;

        figure_add_legend(figure, chart->legend);
        do {
            draw_row(figure, chart, next, n_across, &n_blocks);
            next += n_across;
        } while (next < count && figure->height_pt < MAX_PANEL_PT - 130);
        figure_add_caption(figure, chart->caption->str);
        g_string_append(figure->script,
                        "unset border; unset tics; unset grid\nplot NaN\n"); /* for the caption */
        g_ptr_array_add(pages, figure);
    }
    return pages;
}
