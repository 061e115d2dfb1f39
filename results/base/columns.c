/* Holds a table of text, and aligns it for a terminal. */
#include "results/base/columns.h"

#include <math.h>

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->text);
}

static void add_entry(Columns *columns, const char *text, double value)
{
    Entry entry = { g_utf8_make_valid(text, -1), value };

    for (char *at = entry.text; *at != '\0'; at++) {
        if (g_ascii_iscntrl(*at)) {
            *at = ' ';
        }
    }
    g_array_append_val(columns->entries, entry);
}

Columns *columns_new(const char *alignments, const char *titles)
{
    g_auto(GStrv) parts = g_strsplit(titles, "|", -1);
    Columns *columns = g_new0(Columns, 1);

    columns->alignments = g_string_new(alignments);
    columns->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(columns->entries, entry_clear);
    for (char **part = parts; *part != NULL; part++) {
        columns_add(columns, *part);
    }
    g_assert(columns->entries->len == columns->alignments->len);
    return columns;
}

void columns_widen(Columns *columns, char alignment, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *title = g_strdup_vprintf(format, args);
    va_end(args);
    g_string_append_c(columns->alignments, alignment);
    columns_add(columns, title);
}

void columns_add(Columns *columns, const char *text)
{
    add_entry(columns, text, NAN);
}

void columns_addf(Columns *columns, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    columns_add(columns, text);
}

void columns_add_quantity(Columns *columns, Quantity quantity)
{
    add_entry(columns, quantity.text, quantity.value);
}

guint columns_rows(const Columns *columns)
{
    return columns->entries->len / (guint)columns->alignments->len;
}

const Entry *columns_at(const Columns *columns, guint row, guint column)
{
    return &g_array_index(columns->entries, Entry, row * columns->alignments->len + column);
}

GArray *columns_shown(const Columns *columns)
{
    GArray *shown = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint column = 0; column < columns->alignments->len; column++) {
        guint row = 1;

        while (row < columns_rows(columns) && *columns_at(columns, row, column)->text == '\0') {
            row++;
        }
        if (row < columns_rows(columns)) {
            g_array_append_val(shown, column);
        }
    }
    return shown;
}

int display_width(const char *text)
{
    int width = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);

        width += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

void columns_render(const Columns *columns, GString *out)
{
    g_autoptr(GArray) shown = columns_shown(columns);
    g_autofree int *widths = g_new0(int, columns->alignments->len);
    g_autoptr(GString) line = g_string_new(NULL);

    for (guint i = 0; i < columns->entries->len; i++) {
        int *width = &widths[i % columns->alignments->len];

        *width = MAX(*width, display_width(g_array_index(columns->entries, Entry, i).text));
    }
    for (guint row = 0; row < columns_rows(columns); row++) {
        g_string_truncate(line, 0);
        for (guint i = 0; i < shown->len; i++) {
            guint column = g_array_index(shown, guint, i);
            const char *text = columns_at(columns, row, column)->text;
            int padding = widths[column] - display_width(text);
            bool is_right = columns->alignments->str[column] == 'r';

            g_string_append_printf(line, "%*s%s%*s  ", is_right ? padding : 0, "", text,
                                   is_right ? 0 : padding, "");
        }
        g_string_append_printf(out, "%s\n", g_strchomp(line->str));
    }
}

void columns_free(Columns *columns)
{
    g_array_unref(columns->entries);
    g_string_free(columns->alignments, TRUE);
    g_free(columns);
}
