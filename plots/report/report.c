/* Writes a results folder as one HTML page: the verdicts first, and then what they rest on. */
#include "plots/report/report.h"

#include "plots/report/html.h"
#include "results/gate/verdict.h"
#include "results/record/unmeasured.h"
#include "results/text/table.h"
#include "results/text/table_sweep.h"

#include <math.h>

static bool has_failures(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++) {
        if (status_is_failure(((const Result *)cells->pdata[i])->status)) {
            return true;
        }
    }
    return false;
}

static void append_breakevens(GString *page, const Grid *grid)
{
    g_autoptr(GArray) breakevens = breakevens_find(grid);
    g_autoptr(Columns) table = table_of_breakevens(breakevens);
    g_autoptr(GPtrArray) notes = table_breakeven_notes(breakevens);

    if (breakevens->len == 0) {
        return;
    }
    html_element(page, "h3", "From what size does it pay?");
    html_element(page, "p class=\"faint\"", "%s. %s", (const char *)grid->conditions->pdata[0],
                 grid_describe_caches(grid));
    html_table(page, table);
    for (guint i = 0; i < notes->len; i++) {
        html_element(page, "p", "%s", (const char *)notes->pdata[i]);
    }
}

static void append_means(GString *page, const Grid *grid, const char *baseline)
{
    g_autoptr(Columns) table = table_of_means(grid, baseline);

    if (grid_has_timings(grid)) {
        html_element(page, "h3", "How fast is it?");
        html_element(
            page, "p class=\"faint\"",
            "%s. Geometric means of the speedup, over the %u of %u cases that every variant ran.",
            (const char *)grid->conditions->pdata[0], grid_count_averaged(grid, baseline),
            grid->rows->len);
        html_table(page, table);
    }
}

/* A slowdown is no cell's failure, so a gate speaks for itself. */
static void append_gates(GString *page, const Results *results)
{
    for (guint i = 0; i < results->findings->len; i++) {
        const json_t *line = ((const Finding *)results->findings->pdata[i])->line;
        const char *type = json_text_at(line, "type");
        const char *verdict = json_text_at(line, "verdict");

        if (g_str_equal(type, TYPE_GATE)) {
            html_element(page,
                         g_str_equal(verdict, gate_verdict_name(GATE_PASS))
                             ? "p class=\"lead\""
                             : "p class=\"lead bad\"",
                         "The gate's verdict: %s. %s", verdict, json_text_at(line, "problem"));
        } else if (g_str_equal(type, TYPE_GATE_CELL) && gate_verdict_of(line) >= GATE_UNDECIDED) {
            html_element(page, "p class=\"bad\"", "%s: %s. %s", json_text_at(line, "name"), verdict,
                         json_text_at(line, "reason"));
        }
    }
}

static void append_caveats(GString *page, const Grid *grid, const GPtrArray *cells)
{
    g_autoptr(GPtrArray) weak = table_weak_checks(cells);
    g_autoptr(GPtrArray) unmeasured = unmeasured_names(grid->results);
    g_autofree char *busy = table_busy_warning(grid);

    for (guint i = 0; i < weak->len; i++) {
        html_element(page, "p class=\"bad\"", "%s.", (const char *)weak->pdata[i]);
    }
    if (unmeasured->len > 0) {
        g_ptr_array_add(unmeasured, NULL);
        g_autofree char *list = g_strjoinv("; ", (char **)unmeasured->pdata);
        html_element(page, "p class=\"bad\"", "Interrupted, and not measured: %s.", list);
    }
    if (busy != NULL) {
        html_element(page, "p class=\"bad\"", "Warning: %s.", busy);
    }
}

static void append_verdicts(GString *page, const ReportSource *source)
{
    g_autoptr(GPtrArray) cells = grid_cells(source->grid);
    g_autofree char *tally = table_tally(cells);
    g_autoptr(Grid) sweeps = grid_prefer(source->grid, PART_SWEEPS);
    g_autoptr(Grid) runs = grid_prefer(source->grid, PART_RUNS);
    g_autoptr(GPtrArray) sweep_parts = grid_split(sweeps);
    g_autoptr(GPtrArray) run_parts = grid_split(runs);

    append_gates(page, source->grid->results);
    html_element(page, "h3", "Is it right?");
    if (has_failures(cells)) {
        html_element(page, "p class=\"lead bad\"", "Some cells failed: %s.", tally);
    } else {
        html_element(page, "p class=\"lead\"", "No cell failed: %s.", tally);
    }
    append_caveats(page, source->grid, cells);
    for (guint i = 0; i < sweep_parts->len; i++) {
        append_breakevens(page, sweep_parts->pdata[i]);
    }
    for (guint i = 0; i < run_parts->len && runs->selection.part == PART_RUNS; i++) {
        append_means(page, run_parts->pdata[i], source->look->baseline);
    }
}

static void append_failures(GString *page, const ReportSource *source)
{
    g_autoptr(GPtrArray) cells = grid_cells(source->grid);

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        if (status_is_failure(cell->status)) {
            g_autofree char *size = result_size_text(cell);

            html_element(page, "h3 class=\"bad\"", "%s%s%s%s, %s: %s", cell->workload,
                         *size != '\0' ? " (" : "", size, *size != '\0' ? ")" : "", cell->variant,
                         status_name(cell->status));
            html_element(page, "pre class=\"wrap\"", "%s", cell->reason);
        }
    }
}

static void add_cell(Columns *columns, const GridRow *row, const Result *cell, const char *baseline)
{
    const double *counters = cell->counters;
    Ratio speedup = ratio_of(grid_cell(row, baseline), cell, MODE_WARM);
    g_autofree char *note = status_is_failure(cell->status) ? g_strdup("") : table_note(cell);
    bool uses_device = g_strcmp0(cell->target, "cpu") != 0;

    columns_add(columns, row->workload);
    columns_add(columns, row->size);
    columns_add(columns, row->where);
    columns_add(columns, cell->variant);
    columns_add(columns, result_status_text(cell));
    columns_add_quantity(columns, quantity_time(result_time_ns(cell, MODE_WARM)));
    columns_add_quantity(columns, quantity_range(quantity_time, cell->ci_low_ns, cell->ci_high_ns));
    columns_add_quantity(columns, quantity_ratio(speedup.value));
    columns_add_quantity(columns, quantity_time(result_time_ns(cell, MODE_FIRST)));
    columns_add_quantity(columns, quantity_exact(uses_device ? counters[COUNTER_LAUNCHES] : NAN));
    columns_add_quantity(columns, quantity_bytes(uses_device ? counters[COUNTER_UPLOAD_BYTES] +
                                                                   counters[COUNTER_DOWNLOAD_BYTES]
                                                             : NAN));
    columns_add_quantity(columns, quantity_time(cell->translate_ns));
    columns_add(columns, note);
}

static void append_cells(GString *page, const Grid *grid, const char *baseline)
{
    g_autoptr(Columns) columns =
        columns_new("lllllrr", "workload|size|where|variant|status|median|interval");

    columns_widen(columns, 'r', "vs %s", baseline);
    columns_widen(columns, 'r', "first call");
    columns_widen(columns, 'r', "launches");
    columns_widen(columns, 'r', "moved");
    columns_widen(columns, 'r', "translation");
    columns_widen(columns, 'l', "note");
    for (guint r = 0; r < grid->rows->len; r++) {
        for (guint v = 0; v < grid->variants->len; v++) {
            const Result *cell = grid_cell(grid->rows->pdata[r], grid->variants->pdata[v]);

            if (cell != NULL) {
                add_cell(columns, grid->rows->pdata[r], cell, baseline);
            }
        }
    }
    html_element(page, "h3", "Every cell");
    for (guint i = 0; i < grid->conditions->len; i++) {
        html_element(page, "p class=\"faint\"", "%s", (const char *)grid->conditions->pdata[i]);
    }
    for (guint i = 0; i < grid->other_devices->len; i++) {
        html_element(page, "p class=\"faint\"", "%s", (const char *)grid->other_devices->pdata[i]);
    }
    html_table(page, columns);
}

static void append_tables(GString *page, const ReportSource *source)
{
    g_autoptr(GArray) breakevens = breakevens_find(source->grid);

    html_element(page, "p class=\"faint\"", "Click a title to sort by it.");
    append_cells(page, source->grid, source->look->baseline);
    for (guint first = 0; first < breakevens->len;
         first += table_count_siblings(breakevens, first)) {
        const Breakeven *start = &g_array_index(breakevens, Breakeven, first);
        g_autoptr(Columns) columns = table_of_sizes(start, table_count_siblings(breakevens, first));

        if (columns_rows(columns) > 1) {
            g_autofree char *axis = breakeven_axis(start);

            html_element(page, "h3", "%s, by %s", start->workload, axis);
            html_element(page, "p class=\"faint\"", "%s", start->origin->conditions);
            html_table(page, columns);
        }
    }
}

static const struct {
    const char *id;
    const char *title;
    void (*append)(GString *page, const ReportSource *source);
} sections[] = {
    { "verdicts", "Verdicts", append_verdicts },
    { "failures", "Failures", append_failures },
    { "figures", "Figures", report_append_figures },
    { "tables", "Tables", append_tables },
    { "kernels", "Kernels", report_append_code },
    { "method", "Machine and method", report_append_method },
};

GString *report_write(const ReportSource *source)
{
    const Results *results = source->grid->results;
    g_autoptr(GString) links = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    GString *page = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        size_t start = body->len;

        g_string_append_printf(body, "<section id=\"%s\">\n<h2>%s</h2>\n", sections[i].id,
                               sections[i].title);
        size_t bare = body->len;
        sections[i].append(body, source);
        if (body->len == bare) {
            g_string_truncate(body, start);
        } else {
            g_string_append(body, "</section>\n");
            g_string_append_printf(links, "<a href=\"#%s\">%s</a>\n", sections[i].id,
                                   sections[i].title);
        }
    }
    html_open(page, "Breakeven report");
    html_element(page, "h1", "Breakeven report");
    html_element(page, "p class=\"faint\"", "%s",
                 json_text_at(json_array_get(results->runs, 0), "date"));
    if (results->warning != NULL) {
        html_element(page, "p class=\"bad\"", "%s", results->warning);
    }
    g_string_append_printf(page, "<nav>\n%s</nav>\n<main>\n", links->str);
    g_string_append_len(page, body->str, (gssize)body->len);
    g_string_append(page, "</main>\n");
    html_close(page);
    return page;
}
