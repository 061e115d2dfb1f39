/* Writes text and tables as Markdown, LaTeX, CSV and XML. */
#include "results/base/markup.h"

#include <math.h>
#include <string.h>

typedef void (*AppendText)(GString *out, const char *text);

void markdown_append_text(GString *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (*text == '@') {
            g_string_append(out, "&#64;"); /* a backslash would leave it a mention */
        } else if (strchr("\\`*_[]<>|&~$#", *text) != NULL) {
            g_string_append_printf(out, "\\%c", *text);
        } else {
            g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
        }
    }
}

/* Some of these would only turn into other signs, or join with a neighbour. */
void latex_append_text(GString *out, const char *text)
{
    static const char *const spelt[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['`'] = "\\textasciigrave{}",
        ['\''] = "\\textquotesingle{}",
        ['"'] = "\\texttt{\\char34}",
        ['['] = "{[}",
        ['*'] = "{*}",
    };

    for (; *text != '\0'; text++) {
        unsigned char letter = (unsigned char)*text;

        if (letter < G_N_ELEMENTS(spelt) && spelt[letter] != NULL) {
            g_string_append(out, spelt[letter]);
        } else {
            g_string_append_printf(out, "%s%c%s", strchr("#$%&_{}", letter) != NULL ? "\\" : "",
                                   g_ascii_iscntrl(letter) ? ' ' : letter,
                                   letter == '-' && text[1] == '-' ? "{}" : "");
        }
    }
}

void xml_append_text(GString *out, const char *text)
{
    static const char *const spelt[128] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"
    };
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_allowed =
            letter == '\n' || letter == '\t' || (letter >= ' ' && (letter | 1) != 0xffff);

        if (letter < G_N_ELEMENTS(spelt) && spelt[letter] != NULL) {
            g_string_append(out, spelt[letter]);
        } else {
            g_string_append_unichar(out, is_allowed ? letter : ' ');
        }
    }
}

static void append_row(GString *out, const Columns *columns, const GArray *shown, guint row,
                       const char *separator, AppendText append)
{
    for (guint i = 0; i < shown->len; i++) {
        g_string_append(out, i > 0 ? separator : "");
        append(out, columns_at(columns, row, g_array_index(shown, guint, i))->text);
    }
}

void markdown_append_table(GString *out, const Columns *columns)
{
    g_autoptr(GArray) shown = columns_shown(columns);

    for (guint row = 0; row < columns_rows(columns); row++) {
        g_string_append(out, "| ");
        append_row(out, columns, shown, row, " | ", markdown_append_text);
        g_string_append(out, " |\n");
        for (guint i = 0; row == 0 && i < shown->len; i++) {
            g_string_append(out, columns->alignments->str[g_array_index(shown, guint, i)] == 'r'
                                     ? "|--:"
                                     : "|---");
        }
        g_string_append(out, row == 0 ? "|\n" : "");
    }
}

void latex_append_table(GString *out, const Columns *columns, const char *note)
{
    g_autoptr(GArray) shown = columns_shown(columns);
    guint n_rows = columns_rows(columns);

    g_string_append(out, "\\begin{tabular}{");
    for (guint i = 0; i < shown->len; i++) {
        g_string_append_c(out, columns->alignments->str[g_array_index(shown, guint, i)]);
    }
    g_string_append(out, "}\n\\toprule\n");
    for (guint row = 0; row < n_rows; row++) {
        g_string_append(out, row == 1 ? "\\midrule\n" : "");
        append_row(out, columns, shown, row, " & ", latex_append_text);
        g_string_append(out, " \\\\\n");
    }
    g_string_append(out, "\\bottomrule\n\\end{tabular}\n\\par\\smallskip{\\footnotesize ");
    latex_append_text(out, note);
    g_string_append(out, "\\par}\n");
}

/* A spreadsheet would run text that starts like a formula, quoted or not, but for an apostrophe. */
static void csv_append_entry(GString *out, const Entry *entry)
{
    const char *start = entry->text + strspn(entry->text, " ");
    bool is_formula = isnan(entry->value) && *start != '\0' && strchr("=+-@", *start) != NULL;
    const char *quote = is_formula || strpbrk(entry->text, ",;\"") != NULL ? "\"" : "";
    g_autoptr(GString) text = g_string_new(entry->text);

    g_string_replace(text, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s%s%s%s", quote, is_formula ? "'" : "", text->str, quote);
}

void csv_append_table(GString *out, const Columns *columns)
{
    for (guint row = 0; row < columns_rows(columns); row++) {
        for (guint column = 0; column < columns->alignments->len; column++) {
            g_string_append(out, column > 0 ? "," : "");
            csv_append_entry(out, columns_at(columns, row, column));
        }
        g_string_append_c(out, '\n');
    }
}
