/* Aligns text for a terminal, and prints quantities in units that people read. */
#include "results/columns.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

struct Columns {
    const char *alignments;
    GPtrArray *cells;
};

Columns *columns_new(const char *alignments)
{
    Columns *columns = g_new0(Columns, 1);

    columns->alignments = alignments;
    columns->cells = g_ptr_array_new_with_free_func(g_free);
    return columns;
}

void columns_add(Columns *columns, const char *text)
{
    g_ptr_array_add(columns->cells, g_strdelimit(g_utf8_make_valid(text, -1), "\n\r\t\033", ' '));
}

void columns_addf(Columns *columns, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    columns_add(columns, text);
}

void columns_add_titles(Columns *columns, const char *titles)
{
    g_auto(GStrv) parts = g_strsplit(titles, "|", -1);

    for (char **part = parts; *part != NULL; part++) {
        columns_add(columns, *part);
    }
}

static int display_width(const char *text)
{
    int width = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);

        width += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

/* Returns 0 for a column that is to be left out. */
static int column_width(const Columns *columns, size_t column)
{
    int width = 0;

    for (size_t i = column + strlen(columns->alignments); i < columns->cells->len;
         i += strlen(columns->alignments)) {
        width = MAX(width, display_width(columns->cells->pdata[i]));
    }
    return width > 0 ? MAX(width, display_width(columns->cells->pdata[column])) : 0;
}

void columns_render(const Columns *columns, GString *out)
{
    size_t n_columns = strlen(columns->alignments);
    g_autofree int *widths = g_new0(int, n_columns);
    g_autoptr(GString) line = g_string_new(NULL);

    for (size_t column = 0; column < n_columns; column++) {
        widths[column] = column_width(columns, column);
    }
    for (size_t first = 0; first + n_columns <= columns->cells->len; first += n_columns) {
        g_string_truncate(line, 0);
        for (size_t column = 0; column < n_columns; column++) {
            const char *text = columns->cells->pdata[first + column];
            int padding = widths[column] - display_width(text);
            bool is_right = columns->alignments[column] == 'r';

            if (widths[column] > 0) {
                g_string_append_printf(line, "%*s%s%*s  ", is_right ? padding : 0, "", text,
                                       is_right ? 0 : padding, "");
            }
        }
        g_string_append_printf(out, "%s\n", g_strchomp(line->str));
    }
}

void columns_free(Columns *columns)
{
    g_ptr_array_unref(columns->cells);
    g_free(columns);
}

/* Divides by `step` for each of the NULL-terminated `units` until three digits are left. */
static Quantity scaled(double value, double step, const char *const *units)
{
    Quantity quantity = { "" };

    while (value >= 999.5 && units[1] != NULL) {
        value /= step;
        units++;
    }
    if (!isnan(value)) {
        int decimals = value > 0 ? 2 - (int)floor(log10(value * 1.0005)) : 0;

        g_snprintf(quantity.text, sizeof quantity.text, "%.*f%s", CLAMP(decimals, 0, 6), value,
                   *units);
    }
    return quantity;
}

Quantity quantity_time(double ns)
{
    return scaled(ns, 1000, (const char *const[]){ " ns", " us", " ms", " s", NULL });
}

Quantity quantity_bytes(double bytes)
{
    return scaled(bytes, 1024,
                  (const char *const[]){ " B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL });
}

Quantity quantity_ratio(double ratio)
{
    return scaled(ratio, 1, (const char *const[]){ "x", NULL });
}
