/* Writes the parts of a page that needs no other file. */
#include "plots/report/html.h"

#include "results/base/markup.h"

#include <math.h>
#include <string.h>

/* Defines a string that holds a file of the source tree. The Makefile knows of each. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                    \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                                      \
    extern const char(name)[]

EMBED(report_style, "plots/report/report.css");
EMBED(report_script, "plots/report/report.js");

void html_open(GString *page, const char *title)
{
    g_string_append(page,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    html_element(page, "title", "%s", title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n<body>\n", report_style);
}

void html_close(GString *page)
{
    g_string_append_printf(page, "<script>\n%s</script>\n</body>\n</html>\n", report_script);
}

void html_element(GString *page, const char *tag, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_string_append_printf(page, "<%s>", tag);
    xml_append_text(page, text);
    g_string_append_printf(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void append_entry(GString *page, const Entry *entry, bool is_title, bool is_right)
{
    g_string_append(page, is_title ? "<th scope=\"col\"" : "<td");
    g_string_append(page, is_right ? " class=\"r\"" : "");
    if (isfinite(entry->value)) {
        g_string_append_printf(page, " data-v=\"%.9g\"", entry->value);
    }
    g_string_append(page, is_title ? "><button>" : ">");
    xml_append_text(page, entry->text);
    g_string_append(page, is_title ? "</button></th>" : "</td>");
}

void html_table(GString *page, const Columns *columns)
{
    g_autoptr(GArray) shown = columns_shown(columns);

    if (shown->len == 0) {
        return;
    }
    g_string_append(page, "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead>");
    for (guint row = 0; row < columns_rows(columns); row++) {
        g_string_append(page, "<tr>");
        for (guint i = 0; i < shown->len; i++) {
            guint column = g_array_index(shown, guint, i);

            append_entry(page, columns_at(columns, row, column), row == 0,
                         columns->alignments->str[column] == 'r');
        }
        g_string_append(page, row == 0 ? "</tr></thead>\n<tbody>\n" : "</tr>\n");
    }
    g_string_append(page, "</tbody></table></div>\n");
}

static void append_image(GString *page, const char *class, const char *description, const char *svg)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)svg, strlen(svg));

    g_string_append_printf(page, "<img class=\"%s\" alt=\"", class);
    xml_append_text(page, description);
    g_string_append(page, "\" src=\"data:image/svg+xml;base64,");
    g_string_append(page, encoded);
    g_string_append(page, "\">\n");
}

bool html_figure(GString *page, const char *class, const char *description, const Figure *figure,
                 const char *scratch, GError **error)
{
    g_autofree char *stem = g_build_filename(scratch, "figure", NULL);
    g_autofree char *path = g_strconcat(stem, ".svg", NULL);
    g_autofree char *svg = NULL;

    if (!figure_write(figure, stem, "svg", error) || !figure_draw(stem, "svg", error) ||
        !g_file_get_contents(path, &svg, NULL, error)) {
        return false;
    }
    append_image(page, class, description, svg);
    return true;
}
