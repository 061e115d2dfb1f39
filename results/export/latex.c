/*
 * Exports a table for a paper: the baseline's times and the others' speedups, or else times alone.
 * Only TeX knows how wide a text is, so this estimates it, and errs on the wide side.
 */
#include "results/base/markup.h"
#include "results/export/export.h"
#include "results/stats/ratio.h"
#include "results/text/summary.h"

#include <math.h>
#include <string.h>

/* Those of LaTeX's own two-column page, which is narrower than the publishers'. */
#define COLUMN_PT 229.0
#define PAGE_PT 469.0

#define DIGIT_PT 4.9 /* in bold */
#define SMALL_DIGIT_PT 3.7
#define LETTER_PT 4.7
#define CAPITAL_PT 7.0
#define GAP_PT 6.0

typedef struct {
    GPtrArray *entries; /* as LaTeX: the title, the unit, each row's, and the mean */
    double width_pt;
} Column;

typedef struct {
    const Export *export;
    const Grid *grid;
    const char *baseline; /* NULL if it has no timing */
    GPtrArray *columns;
} Table;

static void column_free(void *column)
{
    g_ptr_array_unref(((Column *)column)->entries);
    g_free(column);
}

static Column *add_column(const Table *table)
{
    Column *column = g_new0(Column, 1);

    column->entries = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(table->columns, column);
    return column;
}

static void add_latex(Column *column, char *latex, double width_pt)
{
    g_ptr_array_add(column->entries, latex);
    column->width_pt = fmax(column->width_pt, width_pt + GAP_PT);
}

static double estimate_width_pt(const char *text)
{
    double width_pt = 0;

    for (; *text != '\0'; text++) {
        width_pt +=
            g_ascii_isupper(*text) || strchr("mw=+%&#@<>", *text) != NULL ? CAPITAL_PT : LETTER_PT;
    }
    return width_pt;
}

static void add_text(Column *column, const char *text)
{
    GString *latex = g_string_new(NULL);

    latex_append_text(latex, text);
    add_latex(column, g_string_free(latex, FALSE), estimate_width_pt(text));
}

/* It takes a line for each of its words and options. */
static void add_title(Column *column, const char *title)
{
    g_auto(GStrv) lines = g_strsplit_set(title, ": ", -1);
    bool is_stacked = g_strv_length(lines) > 1 && estimate_width_pt(title) > 10 * LETTER_PT;
    GString *latex = g_string_new(is_stacked ? "\\begin{tabular}[b]{@{}r@{}}" : "");
    double width_pt = is_stacked ? 0 : estimate_width_pt(title);

    latex_append_text(latex, is_stacked ? "" : title);
    for (char **line = lines; is_stacked && *line != NULL; line++) {
        latex_append_text(latex, *line);
        g_string_append(latex, line[1] != NULL ? "\\\\" : "\\end{tabular}");
        width_pt = fmax(width_pt, estimate_width_pt(*line));
    }
    add_latex(column, g_string_free(latex, FALSE), width_pt);
}

/* It has three significant digits, and the interval's ends as distances from it. */
static void add_number(Column *column, Ratio number, bool is_best)
{
    int decimals = number.value > 0 ? CLAMP(2 - (int)floor(log10(number.value * 1.0005)), 0, 9) : 0;
    g_autofree char *digits = g_strdup_printf("%.*f", decimals, number.value);
    g_autofree char *up = g_strdup_printf("%.*f", decimals, fmax(number.high - number.value, 0));
    g_autofree char *down = g_strdup_printf("%.*f", decimals, fmax(number.value - number.low, 0));
    bool has_interval = isfinite(number.low) && isfinite(number.high);
    GString *latex = g_string_new(NULL);

    g_string_printf(latex, is_best ? "\\textbf{%s}" : "%s", digits);
    if (has_interval) {
        g_string_append_printf(latex, "$^{+%s}_{-%s}$", up, down);
    }
    add_latex(
        column, g_string_free(latex, FALSE),
        DIGIT_PT * (double)strlen(digits) +
            (has_interval ? SMALL_DIGIT_PT * (double)(1 + MAX(strlen(up), strlen(down))) : 0));
}

static bool is_fastest(const Grid *grid, const GridRow *row, const char *variant)
{
    bool is = grid->variants->len > 1;

    for (guint v = 0; is && v < grid->variants->len; v++) {
        is = !(grid_time_ns(row, grid->variants->pdata[v]) < grid_time_ns(row, variant));
    }
    return is;
}

/* Returns the unit in which the column's geometric mean is from 1 to 1000. */
static double add_unit_of_time(Column *column, const Grid *grid, const char *variant)
{
    static const char *const units[] = { "(ns)", "($\\mu$s)", "(ms)", "(s)" };
    double sum = 0;

    for (guint r = 0; r < grid->rows->len; r++) {
        sum += log10(fmax(grid_time_ns(grid->rows->pdata[r], variant), 1));
    }
    int index =
        MIN((int)(sum / MAX(grid_coverage(grid, variant), 1) / 3), (int)G_N_ELEMENTS(units) - 1);

    add_latex(column, g_strdup(units[index]), estimate_width_pt("(ms)"));
    return pow(1000, index);
}

static void add_mean(const Table *table, Column *column, const char *variant)
{
    double mean = grid_mean_speedup(table->grid, variant, table->baseline).mean;
    bool is_best = true;

    for (guint v = 0; v < table->grid->variants->len; v++) {
        is_best &= !(
            grid_mean_speedup(table->grid, table->grid->variants->pdata[v], table->baseline).mean >
            mean);
    }
    if (isnan(mean) || g_str_equal(variant, table->baseline)) {
        add_text(column, "");
    } else {
        add_number(column, (Ratio){ mean, NAN, NAN }, is_best);
    }
}

static bool has_means(const Table *table)
{
    return table->baseline != NULL && summary_has_means(table->grid, table->baseline);
}

static void add_variant(const Table *table, const char *variant)
{
    const Grid *grid = table->grid;
    Column *column = add_column(table);
    bool is_of_times = table->baseline == NULL || g_str_equal(variant, table->baseline);
    double unit_ns = 1;

    add_title(column, export_name(table->export, variant));
    if (is_of_times) {
        unit_ns = add_unit_of_time(column, grid, variant);
    } else {
        add_latex(column, g_strdup("($\\times$)"), estimate_width_pt("(x)"));
    }
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *row = grid->rows->pdata[r];
        const Result *cell = grid_cell(row, variant);
        double time_ns = grid_time_ns(row, variant);

        if (isnan(time_ns)) {
            add_text(column, cell != NULL ? status_name(cell->status) : "not run");
        } else if (is_of_times) {
            add_number(
                column,
                (Ratio){ time_ns / unit_ns, cell->ci_low_ns / unit_ns, cell->ci_high_ns / unit_ns },
                is_fastest(grid, row, variant));
        } else if (isnan(grid_time_ns(row, table->baseline))) {
            add_text(column, "no baseline");
        } else {
            add_number(column, ratio_of(grid_cell(row, table->baseline), cell, MODE_WARM),
                       is_fastest(grid, row, variant));
        }
    }
    if (has_means(table)) {
        add_mean(table, column, variant);
    }
}

static void fill(const Table *table)
{
    Column *names = add_column(table);

    add_text(names, "workload");
    add_text(names, "");
    for (guint r = 0; r < table->grid->rows->len; r++) {
        const GridRow *row = table->grid->rows->pdata[r];
        g_autofree char *name = g_strjoin(" ", row->workload, row->qualifier, NULL);

        add_text(names, g_strchomp(name));
    }
    if (has_means(table)) {
        add_text(names, "geometric mean");
    }
    for (guint v = 0; v < table->grid->variants->len; v++) {
        add_variant(table, table->grid->variants->pdata[v]);
    }
}

/* Appends the names, and as many columns from `*next` on as fit a page. Returns their width. */
static double append_tabular(GString *out, const Table *table, guint *next)
{
    Column *const *columns = (Column *const *)table->columns->pdata;
    guint n_lines = columns[0]->entries->len;
    guint first = *next;
    double width_pt = columns[0]->width_pt;

    g_string_append(out, "\\begin{tabular}{@{}l");
    for (; *next < table->columns->len &&
           (*next == first || width_pt + columns[*next]->width_pt <= PAGE_PT);
         (*next)++) {
        width_pt += columns[*next]->width_pt;
        g_string_append_c(out, 'r');
    }
    g_string_append(out, "@{}}\n\\toprule\n");
    for (guint line = 0; line < n_lines; line++) {
        g_string_append(out, line == 2 || (has_means(table) && line + 1 == n_lines) ? "\\midrule\n"
                                                                                    : "");
        g_string_append(out, columns[0]->entries->pdata[line]);
        for (guint i = first; i < *next; i++) {
            g_string_append_printf(out, " & %s", (const char *)columns[i]->entries->pdata[line]);
        }
        g_string_append(out, " \\\\\n");
    }
    g_string_append(out, "\\bottomrule\n\\end{tabular}\\par\\smallskip\n");
    return width_pt;
}

static void append_note(GString *out, const Table *table)
{
    g_autofree char *conditions =
        grid_describe_conditions(table->grid, table->grid->conditions->pdata[0]);
    g_autoptr(GString) note = g_string_new("Median time of a call");

    if (table->baseline != NULL) {
        g_string_append_printf(note, ", and speedup over %s",
                               export_name(table->export, table->baseline));
    }
    g_string_append(
        note,
        ", with the distances to the ends of its confidence interval. The fastest is in bold. ");
    if (has_means(table)) {
        g_string_append_printf(note, "The means cover %u of %u cases. ",
                               grid_count_averaged(table->grid, table->baseline),
                               table->grid->rows->len);
    }
    g_string_append_printf(note, "Measured with %s", conditions);
    grid_append_other_devices(table->grid, note);
    latex_append_text(out, note->str);
    g_string_append(out, ".\\par\\medskip\n");
}

/* Returns the width of the widest. */
static double append_tables(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) parts = grid_split(export->grid);
    double width_pt = 0;

    g_string_append(out, "\\par{\\footnotesize\\setlength{\\tabcolsep}{3pt}\\renewcommand{"
                         "\\arraystretch}{1.2}\\centering\n");
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(column_free);
        Table table = { export, parts->pdata[i],
                        grid_coverage(parts->pdata[i], export->baseline) > 0 ? export->baseline
                                                                             : NULL,
                        columns };

        fill(&table);
        for (guint next = 1; next < columns->len;) {
            width_pt = fmax(width_pt, append_tabular(out, &table, &next));
        }
        append_note(out, &table);
    }
    g_string_append(out, "}\n");
    return width_pt;
}

void export_latex(GString *out, const Export *export)
{
    g_autoptr(GString) tables = g_string_new(NULL);
    const char *kind = append_tables(tables, export) > COLUMN_PT ? "table*" : "table";

    g_string_append(out, LATEX_NEEDS);
    if (export->caption == NULL && export->label == NULL) {
        g_string_append(out, tables->str);
        return;
    }
    g_string_append_printf(out, "\\begin{%s}\n\\caption{", kind);
    latex_append_text(out, export->caption != NULL ? export->caption : "Measured times.");
    g_string_append(out, "}");
    if (export->label != NULL) {
        g_string_append_printf(out, "\\label{%s}", export->label);
    }
    g_string_append_printf(out, "\\smallskip\n%s\\end{%s}\n", tables->str, kind);
}
