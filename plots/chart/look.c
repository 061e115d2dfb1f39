/* The palette, text, legends and captions. They are laid out here, so every format looks the same.
 */
#include "plots/chart/look.h"

#include <math.h>
#include <string.h>

#define SWATCH_PT 6.0
#define LEGEND_LINE_PT 9.5

const char *look_label(const Look *look, const char *variant)
{
    const char *label = look->labels != NULL ? g_hash_table_lookup(look->labels, variant) : NULL;

    return label != NULL ? label : variant;
}

guint look_series(const Look *look, const char *name)
{
    guint series = look->series->len;

    if (!g_ptr_array_find(look->series, g_intern_string(name), &series)) {
        g_ptr_array_add(look->series, (char *)g_intern_string(name));
    }
    return series;
}

bool look_is_wide(double width_pt)
{
    return width_pt >= 400;
}

const char *series_colour(guint series)
{
    static const char *const colours[N_COLOURS] = { "#31205c", "#e69f00", "#0072b2", "#a5d6f7",
                                                    "#8c2d04", "#009e73", "#f9ef86" };

    return colours[series % N_COLOURS];
}

void series_append_fill(GString *script, guint series)
{
    if (series < N_COLOURS) {
        g_string_append_printf(script,
                               " fillcolor rgb '%s' fillstyle solid border linecolor rgb '" INK "'",
                               series_colour(series));
    } else {
        g_string_append_printf(
            script, " fillcolor rgb '%s' fillstyle pattern %u border linecolor rgb '" INK "'",
            series_colour(series), 4 + (series / N_COLOURS - 1) % 4);
    }
    g_string_append(script, " linewidth 0.4");
}

void series_append_line(GString *script, guint series)
{
    g_string_append_printf(script, " linecolor rgb '%s' linewidth 1.8 dashtype %u",
                           series_colour(series), 1 + series / N_COLOURS % 5);
}

int series_point(guint series)
{
    static const int types[] = { 7, 5, 9, 13, 11, 15 };

    return types[series % G_N_ELEMENTS(types)];
}

double text_width_pt(const char *text, double size_pt)
{
    double ems = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);

        if (letter >= 128) {
            ems += g_unichar_iswide(letter) ? 1.05 : 0.7;
        } else {
            ems += strchr(" fijlrt.,:;'|()/-I", *text) != NULL ? 0.37
                   : strchr("mwMW@%=<>+#", *text) != NULL      ? 0.95
                   : g_ascii_isupper(*text)                    ? 0.73
                                                               : 0.65;
        }
    }
    return ems * size_pt;
}

GPtrArray *text_wrap(const char *text, double size_pt, double room_pt)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);

    for (char **word = words; *word != NULL; word++) {
        char *longer =
            lines->len > 0 ? g_strjoin(" ", lines->pdata[lines->len - 1], *word, NULL) : NULL;

        if (longer != NULL && text_width_pt(longer, size_pt) <= room_pt) {
            g_ptr_array_remove_index(lines, lines->len - 1);
            g_ptr_array_add(lines, longer);
        } else {
            g_ptr_array_add(lines, g_strdup(*word));
            g_free(longer);
        }
    }
    return lines;
}

void figure_text(Figure *figure, double x_pt, double y_pt, const char *text, Pen pen)
{
    double size_pt =
        pen.room_pt > 0 ? fmin(pen.size_pt, pen.room_pt / text_width_pt(text, 1)) : pen.size_pt;

    if (*text == '\0') {
        return;
    }
    g_string_append(figure->script, "set label ");
    gnuplot_append_string(figure->script, text);
    g_string_append_printf(figure->script,
                           " at screen X(%.1f), Y(%.1f) %s front font ',%.1f' textcolor rgb '%s'\n",
                           x_pt, y_pt, pen.placing, fmax(size_pt, 1), pen.ink);
}

static void add_point(Figure *figure, double x_pt, double y_pt, int type, const char *colour)
{
    for (int is_outline = 0; is_outline <= 1; is_outline++) {
        g_string_append_printf(figure->script,
                               "set label '' at screen X(%.1f), Y(%.1f) front point pointtype %d "
                               "pointsize 0.6*dot linewidth 0.6 linecolor rgb '%s'\n",
                               x_pt, y_pt, type - is_outline, is_outline ? INK : colour);
    }
}

static void add_swatch(Figure *figure, double x_pt, double y_pt, const LegendEntry *entry)
{
    if (entry->swatch == SWATCH_POINT) {
        add_point(figure, x_pt + SWATCH_PT / 2, y_pt, series_point(entry->series),
                  series_colour(entry->series));
    } else if (entry->swatch != SWATCH_BOX) {
        add_point(figure, x_pt + SWATCH_PT / 2, y_pt, entry->swatch == SWATCH_CIRCLE ? 7 : 13,
                  "#ffffff");
    } else {
        g_string_append_printf(
            figure->script,
            "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) noclip",
            x_pt, y_pt + SWATCH_PT / 2, x_pt + SWATCH_PT, y_pt - SWATCH_PT / 2);
        if (entry->colour != NULL) {
            g_string_append_printf(
                figure->script, " fillcolor rgb '%s' fillstyle solid linewidth 0.4", entry->colour);
        } else {
            series_append_fill(figure->script, entry->series);
        }
        g_string_append_c(figure->script, '\n');
    }
}

void figure_add_legend(Figure *figure, const GArray *entries)
{
    double right_pt = figure->width_pt - PADDING_PT;
    double x_pt = PADDING_PT;

    figure->height_pt += PADDING_PT;
    for (guint i = 0; i < entries->len; i++) {
        const LegendEntry *entry = &g_array_index(entries, LegendEntry, i);
        double width_pt = 1.5 * SWATCH_PT + text_width_pt(entry->text, TEXT_PT);

        if (i == 0 || x_pt + width_pt > right_pt) {
            x_pt = PADDING_PT;
            figure->height_pt += LEGEND_LINE_PT;
        }
        double y_pt = figure->height_pt - LEGEND_LINE_PT / 2;
        add_swatch(figure, x_pt, y_pt, entry);
        figure_text(figure, x_pt + 1.5 * SWATCH_PT, y_pt, entry->text,
                    (Pen){ TEXT_PT, INK, "left", right_pt - x_pt - 1.5 * SWATCH_PT });
        x_pt += width_pt + SWATCH_PT;
    }
    figure->height_pt += PADDING_PT;
}

void figure_add_caption(Figure *figure, const char *caption)
{
    double room_pt = figure->width_pt - 2 * PADDING_PT;
    g_auto(GStrv) paragraphs = g_strsplit(caption, "\n", -1);

    for (char **paragraph = paragraphs; *paragraph != NULL; paragraph++) {
        g_autoptr(GPtrArray) lines = text_wrap(*paragraph, SMALL_TEXT_PT, room_pt);

        for (guint i = 0; i < lines->len; i++) {
            figure->height_pt += LINE_PT;
            figure_text(figure, PADDING_PT, figure->height_pt - LINE_PT / 2, lines->pdata[i],
                        (Pen){ SMALL_TEXT_PT, FAINT_INK, "left", room_pt });
        }
    }
    figure->height_pt += PADDING_PT;
}

void figure_place_panel(Figure *figure, double left_pt, double top_pt, double width_pt,
                        double height_pt)
{
    g_string_append_printf(figure->script,
                           "\nset lmargin at screen X(%.1f); set rmargin at screen X(%.1f)\n"
                           "set tmargin at screen Y(%.1f); set bmargin at screen Y(%.1f)\nunset "
                           "logscale; unset xtics; unset ytics; unset grid\n",
                           left_pt, left_pt + width_pt, top_pt, top_pt + height_pt);
}

void figure_end_panel(Figure *figure)
{
    g_string_append(figure->script, "\nunset label; unset object; unset arrow\n");
}
