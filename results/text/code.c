/* Sets two variants' generated code in two columns of text. */
#include "results/text/code.h"

#include "results/base/columns.h"
#include "results/record/listing.h"

#include <math.h>
#include <string.h>

#define SIDE_WIDTH 78

char *code_describe_traffic(const Result *cell)
{
    const double *counters = cell->counters;

    if (cell->status != STATUS_OK || isnan(counters[COUNTER_LAUNCHES])) {
        return g_strdup(cell->status != STATUS_OK ? status_name(cell->status) : "not metered");
    }
    return g_strdup_printf(isnan(counters[COUNTER_UPLOAD_BYTES]) ? "%.0f launch%s%s%s"
                                                                 : "%.0f launch%s, %s up, %s down",
                           counters[COUNTER_LAUNCHES], counters[COUNTER_LAUNCHES] == 1 ? "" : "es",
                           quantity_bytes(counters[COUNTER_UPLOAD_BYTES]).text,
                           isnan(counters[COUNTER_UPLOAD_BYTES])
                               ? ""
                               : quantity_bytes(counters[COUNTER_DOWNLOAD_BYTES]).text);
}

char *code_generated(const char *folder, const Result *cell)
{
    GString *out = g_string_new(json_object_size(cell->code) > 1 ? "" : "(it generates no code)\n");
    const char *name = NULL;
    json_t *digest = NULL;
    guint count = 0;

    json_object_foreach (cell->code, name, digest) {
        g_autofree char *text = listing_load(folder, json_string_value(digest));

        if (count++ > 0) { /* the first is the source */
            g_string_append_printf(out, "--- %s\n%s\n", name,
                                   text != NULL ? text
                                                : "(this file is missing from the results folder)");
        }
    }
    return g_string_free(out, FALSE);
}

/* Appends as much of the next line as fits a side. Returns how many places that takes. */
static int append_piece(GString *out, const char **text)
{
    int width = 0;

    for (; **text != '\0' && **text != '\n' && width < SIDE_WIDTH;
         *text = g_utf8_next_char(*text)) {
        gunichar letter = g_utf8_get_char(*text);

        g_string_append_unichar(out, g_unichar_iscntrl(letter) ? ' ' : letter);
        width += g_unichar_iswide(letter) ? 2 : !g_unichar_iszerowidth(letter);
    }
    *text += **text == '\n';
    return width;
}

static char *make_side(const char *folder, const GridRow *row, const char *variant)
{
    const Result *cell = grid_cell(row, variant);
    g_autofree char *traffic = code_describe_traffic(cell);
    g_autofree char *code = code_generated(folder, cell);
    g_autofree char *side = g_strdup_printf("%s: %s\n%s", variant, traffic, code);

    return g_utf8_make_valid(side, -1);
}

static void append_sides(GString *out, const char *left, const char *right)
{
    while (*left != '\0' || *right != '\0') {
        int width = append_piece(out, &left);

        g_string_append_printf(out, "%*s | ", MAX(SIDE_WIDTH - width, 0), "");
        append_piece(out, &right);
        g_string_append_c(out, '\n');
    }
}

char *code_side_by_side(const char *folder, const Grid *grid, const char *left, const char *right)
{
    g_autoptr(Groups) paired = groups_new();
    GString *out = g_string_new(NULL);

    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];

        if (grid_cell(row, left) != NULL && grid_cell(row, right) != NULL) {
            groups_add(paired, row->workload, row);
        }
    }
    g_autoptr(GPtrArray) rows = groups_lasts(paired);

    for (guint r = 0; r < rows->len; r++) {
        const GridRow *row = rows->pdata[r];
        g_autofree char *left_side = make_side(folder, row, left);
        g_autofree char *right_side = make_side(folder, row, right);

        g_string_append_printf(out, "\n%s %s\n", row->workload, row->size);
        append_sides(out, left_side, right_side);
    }
    return g_string_free(out, FALSE);
}
