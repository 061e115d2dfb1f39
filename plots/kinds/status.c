/* Draws the status of every cell, as a grid of cases by variants. Each cell says it in letters too.
 */
#include "plots/kinds/kinds.h"

#include <math.h>

#define ROW_PT 9.0
#define WIDEST_CELL_PT 60.0

typedef struct {
    const char *word;
    const char *sign; /* where the word has no room */
    const char *fill;
    const char *ink;
} Shade;

enum { SHADE_PARTLY = N_STATUSES, SHADE_WEAK, SHADE_ABSENT, N_SHADES };

static const Shade shades[N_SHADES] = {
    [STATUS_OK] = { "ok", "ok", "#a5d6f7", INK },
    [STATUS_WRONG] = { "wrong", "W", "#8c2d04", "#ffffff" },
    [STATUS_CRASH] = { "crash", "C", "#31205c", "#ffffff" },
    [STATUS_TIMEOUT] = { "timeout", "T", "#0072b2", "#ffffff" },
    [STATUS_ERROR] = { "error", "E", "#e69f00", INK },
    [STATUS_UNSUPPORTED] = { "unsupported", "-", "#eeeeee", FAINT_INK },
    [STATUS_UNAVAILABLE] = { "unavailable", "?", "#eeeeee", FAINT_INK },
    [SHADE_PARTLY] = { "partly on host", "H", "#f9ef86", INK },
    [SHADE_WEAK] = { "weak check", "~", "#009e73", "#ffffff" },
    [SHADE_ABSENT] = { "not run", ".", "#ffffff", FAINT_INK },
};

typedef struct {
    const Grid *grid;
    const Look *look;
    double titles_pt;
    double cell_pt;
    double heads_pt;
    bool has_upright_heads;
} Layout;

static int shade_of(const Result *cell)
{
    return cell == NULL                                        ? SHADE_ABSENT
           : cell->weak                                        ? SHADE_WEAK
           : cell->status == STATUS_OK && cell->partly_on_host ? SHADE_PARTLY
                                                               : (int)cell->status;
}

static bool has_room(const Layout *layout, const Shade *shade)
{
    return text_width_pt(shade->word, SMALL_TEXT_PT) < layout->cell_pt - 2;
}

static char *row_title(const GridRow *row)
{
    return g_strchomp(g_strjoin(" ", row->workload, row->qualifier, NULL));
}

static Layout choose_layout(const Grid *grid, const Look *look)
{
    Layout layout = { .grid = grid, .look = look };
    double longest_pt = 0;

    for (guint r = 0; r < grid->rows->len; r++) {
        g_autofree char *title = row_title(grid->rows->pdata[r]);

        layout.titles_pt = fmax(layout.titles_pt, text_width_pt(title, TEXT_PT) + 2 * PADDING_PT);
    }
    for (guint v = 0; v < grid->variants->len; v++) {
        longest_pt =
            fmax(longest_pt, text_width_pt(look_label(look, grid->variants->pdata[v]), TEXT_PT));
    }
    layout.titles_pt = fmin(layout.titles_pt, look->width_pt / 2);
    layout.cell_pt = fmin((look->width_pt - layout.titles_pt - PADDING_PT) / grid->variants->len,
                          fmax(WIDEST_CELL_PT, longest_pt + 4));
    layout.has_upright_heads = longest_pt + 2 > layout.cell_pt;
    layout.heads_pt = layout.has_upright_heads ? fmin(longest_pt, 120) + PADDING_PT : ROW_PT + 1;
    return layout;
}

static void add_legend(Figure *figure, const Layout *layout, guint first, guint end)
{
    g_autoptr(GArray) legend = g_array_new(FALSE, FALSE, sizeof(LegendEntry));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    bool is_used[N_SHADES] = { false };

    for (guint r = first; r < end; r++) {
        for (guint v = 0; v < layout->grid->variants->len; v++) {
            is_used[shade_of(
                grid_cell(layout->grid->rows->pdata[r], layout->grid->variants->pdata[v]))] = true;
        }
    }
    for (int i = 0; i < N_SHADES; i++) {
        if (is_used[i] && i != STATUS_OK && !has_room(layout, &shades[i])) {
            g_ptr_array_add(texts, g_strdup_printf("%s %s", shades[i].sign, shades[i].word));
            g_array_append_vals(
                legend,
                &(LegendEntry){ texts->pdata[texts->len - 1], SWATCH_BOX, 0, shades[i].fill }, 1);
        }
    }
    figure_add_legend(figure, legend);
}

static void add_row(Figure *figure, const Layout *layout, const GridRow *row, guint place,
                    double y_pt)
{
    g_autofree char *title = row_title(row);

    figure_text(figure, layout->titles_pt - PADDING_PT, y_pt, title,
                (Pen){ TEXT_PT, INK, "right", layout->titles_pt - 2 * PADDING_PT });
    for (guint v = 0; v < layout->grid->variants->len; v++) {
        const char *variant = layout->grid->variants->pdata[v];
        const Shade *shade = &shades[shade_of(grid_cell(row, variant))];
        const char *texts[] = { has_room(layout, shade) ? shade->word : shade->sign, title,
                                look_label(layout->look, variant), shade->word };

        g_string_append_printf(figure->data, "%u %u 0x%s 0x%s", v, place, shade->fill + 1,
                               shade->ink + 1);
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            g_string_append_c(figure->data, ' ');
            gnuplot_append_string(figure->data, texts[i]);
        }
        g_string_append_c(figure->data, '\n');
    }
}

static Figure *draw_page(const Layout *layout, guint first, guint end)
{
    const Grid *grid = layout->grid;
    Figure *figure = figure_new(layout->look->width_pt);
    g_autoptr(GString) caption = g_string_new(NULL);

    g_string_assign(figure->data, "# column row fill ink text case variant status\n");
    add_legend(figure, layout, first, end);
    double top_pt = figure->height_pt + layout->heads_pt;
    for (guint v = 0; v < grid->variants->len; v++) {
        Pen pen = layout->has_upright_heads ? (Pen){ fmin(TEXT_PT, layout->cell_pt), INK,
                                                     "left rotate by 90", layout->heads_pt }
                                            : (Pen){ TEXT_PT, INK, "center", 0 };

        figure_text(figure, layout->titles_pt + (v + 0.5) * layout->cell_pt,
                    top_pt - (layout->has_upright_heads ? 2 : 5),
                    look_label(layout->look, grid->variants->pdata[v]), pen);
    }
    for (guint r = first; r < end; r++) {
        add_row(figure, layout, grid->rows->pdata[r], r - first,
                top_pt + (r - first + 0.5) * ROW_PT);
    }
    figure->height_pt = top_pt + (end - first) * ROW_PT + PADDING_PT;
    caption_append_conditions(caption, grid);
    figure_add_caption(figure, caption->str);
    figure_place_panel(figure, layout->titles_pt, top_pt, grid->variants->len * layout->cell_pt,
                       (end - first) * ROW_PT);
    g_string_append_printf(figure->script,
                           "unset border\nset xrange [-0.5:%u.5]\nset yrange [%u.5:-0.5]\n"
                           "plot data using 1:2:(0.5):(0.5):3 with boxxyerror fillcolor rgb "
                           "variable fillstyle solid border linecolor rgb '#ffffff', \\\n"
                           "  data using 1:2:5:4 with labels font ',%g' textcolor rgb variable\n",
                           grid->variants->len - 1, end - first - 1, SMALL_TEXT_PT);
    return figure;
}

GPtrArray *draw_status(const Grid *grid, const Look *look, GError **error G_GNUC_UNUSED)
{
    Layout layout = choose_layout(grid, look);
    guint count = grid->rows->len;
    guint n_pages = (guint)ceil(count * ROW_PT / MAX_PANEL_PT);
    GPtrArray *pages = pages_new();

    for (guint page = 0; page < n_pages; page++) {
        g_ptr_array_add(pages, draw_page(&layout, (guint)((guint64)count * page / n_pages),
                                         (guint)((guint64)count * (page + 1) / n_pages)));
    }
    return pages;
}
