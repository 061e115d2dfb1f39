/* Sets a sweep out as tables, from the lines that sum it up. */
#include "results/text/table_sweep.h"

#include "results/text/table.h"

#include <math.h>

static void add_fit(Columns *columns, const Breakeven *breakeven)
{
    const json_t *fit = json_object_get(breakeven->lines[MODE_WARM], "fit");
    g_autofree char *power = g_strdup_printf("^%g", json_number_at(fit, "power"));

    if (!json_is_object(fit)) {
        columns_add(columns, "");
        return;
    }
    columns_addf(columns, "%s + %s * %s%s (within %.0f%%)",
                 quantity_time(json_number_at(fit, "fixed_ns")).text,
                 quantity_time(json_number_at(fit, "per_element_ns")).text, breakeven->param,
                 json_number_at(fit, "power") != 1 ? power : "",
                 ceil(100 * json_number_at(fit, "error")));
}

Columns *table_of_breakevens(const GArray *breakevens)
{
    Columns *columns = columns_new(
        "llllll",
        "workload|variant|beats|in warm calls|in the first call|fitted cost of a warm call");

    for (guint i = 0; i < breakevens->len; i++) {
        const Breakeven *breakeven = &g_array_index(breakevens, Breakeven, i);

        columns_add(columns, breakeven->workload);
        columns_add(columns, breakeven->variant);
        columns_add(columns, breakeven->baseline);
        for (Mode mode = 0; mode < N_MODES; mode++) {
            g_autofree char *text = breakeven_text(breakeven, mode);

            columns_add(columns, text);
        }
        add_fit(columns, breakeven);
    }
    return columns;
}

static const json_t *points_of(const Breakeven *breakeven, Mode mode)
{
    return json_object_get(breakeven->lines[mode], "points");
}

guint table_count_siblings(const GArray *breakevens, guint first)
{
    const Breakeven *start = &g_array_index(breakevens, Breakeven, first);
    guint count = 1;

    while (first + count < breakevens->len && start[count].origin->place == start->origin->place &&
           g_str_equal(start[count].workload, start->workload) &&
           g_str_equal(start[count].baseline, start->baseline) &&
           g_str_equal(start[count].param, start->param)) {
        count++;
    }
    return count;
}

static const json_t *point_with(const json_t *points, double n)
{
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (json_number_at(json_array_get(points, i), "n") == n) {
            return json_array_get(points, i);
        }
    }
    return NULL;
}

static void add_point(Columns *columns, const Breakeven *breakeven, double n)
{
    const json_t *warm = point_with(points_of(breakeven, MODE_WARM), n);
    Quantity calls = quantity_exact(json_number_at(warm, "calls_to_repay"));

    columns_add_quantity(columns, quantity_time(json_number_at(warm, "time_ns")));
    columns_add_quantity(columns, quantity_ratio(json_number_at(warm, "speedup")));
    columns_add_quantity(columns, quantity_time(json_number_at(
                                      point_with(points_of(breakeven, MODE_FIRST), n), "time_ns")));
    columns_add_quantity(
        columns, warm != NULL && isnan(calls.value) ? (Quantity){ "never", G_MAXDOUBLE } : calls);
}

Columns *table_of_sizes(const Breakeven *breakevens, guint count)
{
    Columns *columns = columns_new("", "");
    const json_t *longest = NULL;

    columns_widen(columns, 'r', "%s", breakevens->param);
    columns_widen(columns, 'r', "%s", breakevens->baseline);
    for (guint k = 0; k < count; k++) {
        const json_t *points = points_of(&breakevens[k], MODE_WARM);

        columns_widen(columns, 'r', "%s", breakevens[k].variant);
        columns_widen(columns, 'r', "speedup");
        columns_widen(columns, 'r', "first call");
        columns_widen(columns, 'r', "calls to repay");
        longest = json_array_size(points) > json_array_size(longest) ? points : longest;
    }
    for (size_t i = 0; i < json_array_size(longest); i++) {
        const json_t *point = json_array_get(longest, i);

        columns_add_quantity(columns, quantity_exact(json_number_at(point, "n")));
        columns_add_quantity(columns, quantity_time(json_number_at(point, "baseline_ns")));
        for (guint k = 0; k < count; k++) {
            add_point(columns, &breakevens[k], json_number_at(point, "n"));
        }
    }
    return columns;
}

G_GNUC_PRINTF(3, 4)
static void add_note(GPtrArray *notes, const Breakeven *breakeven, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(notes, g_strdup_printf("%s, %s: %s", breakeven->workload, breakeven->variant,
                                           g_strdelimit(text, "\n", ' ')));
}

static void add_mode_notes(GPtrArray *notes, const Breakeven *breakeven, Mode mode)
{
    const json_t *line = breakeven->lines[mode];
    const json_t *crossings = json_object_get(line, "crossings");
    const char *calls = mode == MODE_WARM ? "warm calls are" : "the first call is";
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(crossings); i++) {
        const json_t *crossing = json_array_get(crossings, i);

        g_string_append_printf(
            list, "%s%s from %s=%.0f (%.0f to %.0f)", i > 0 ? ", " : "",
            json_text_at(crossing, "then"), breakeven->param, json_number_at(crossing, "n"),
            json_number_in(crossing, "n_range", 0), json_number_in(crossing, "n_range", 1));
    }
    /* A single crossing is the verdict itself, unless it is for the worse. */
    if (json_array_size(crossings) > (isnan(json_number_at(line, "n")) ? 0 : 1)) {
        add_note(notes, breakeven, "%s %s", calls, list->str);
    }
    if (!isnan(json_number_at(line, "level_from"))) {
        add_note(notes, breakeven, "from %s=%.0f on, %s level with '%s' within noise",
                 breakeven->param, json_number_at(line, "level_from"), calls, breakeven->baseline);
    }
}

GPtrArray *table_breakeven_notes(const GArray *breakevens)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < breakevens->len; i++) {
        const Breakeven *breakeven = &g_array_index(breakevens, Breakeven, i);
        const char *limit = json_text_at(breakeven->lines[MODE_WARM], "limit");

        if (breakeven->obstacle != NULL) {
            add_note(notes, breakeven, "no break-even, since %s", breakeven->obstacle);
        }
        if (*limit != '\0') {
            add_note(notes, breakeven, "the range ends early: %s", limit);
        }
        add_mode_notes(notes, breakeven, MODE_WARM);
        add_mode_notes(notes, breakeven, MODE_FIRST);
    }
    return notes;
}

static void append_sizes(GString *out, const GArray *breakevens)
{
    for (guint first = 0; first < breakevens->len;
         first += table_count_siblings(breakevens, first)) {
        const Breakeven *start = &g_array_index(breakevens, Breakeven, first);
        g_autoptr(Columns) columns = table_of_sizes(start, table_count_siblings(breakevens, first));

        if (columns_rows(columns) > 1) {
            g_autofree char *axis = breakeven_axis(start);

            g_string_append_printf(out, "%s%s, by %s\n", out->len > 0 ? "\n" : "", start->workload,
                                   axis);
            columns_render(columns, out);
        }
    }
}

static void append_sweep(GString *out, const Grid *grid)
{
    g_autoptr(GArray) breakevens = breakevens_find(grid);
    g_autoptr(Columns) verdicts = table_of_breakevens(breakevens);
    g_autoptr(GPtrArray) notes = table_breakeven_notes(breakevens);
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    g_autoptr(GPtrArray) weak = table_weak_checks(cells);

    append_sizes(out, breakevens);
    table_append_notes(out, grid, status_is_failure);
    g_string_append_printf(out, "\n%s, program caches: %s",
                           (const char *)grid->conditions->pdata[0],
                           ((const Result *)cells->pdata[0])->cold ? "empty" : "filled");
    grid_append_other_devices(grid, out);
    g_string_append(out, "\n\n");
    columns_render(verdicts, out);
    for (guint i = 0; i < notes->len; i++) {
        g_string_append_printf(out, "%s%s\n", i == 0 ? "\n" : "", (const char *)notes->pdata[i]);
    }
    for (guint i = 0; i < weak->len; i++) {
        g_string_append_printf(out, "%s%s\n", i == 0 ? "\n" : "", (const char *)weak->pdata[i]);
    }
    table_append_busy_warning(out, grid);
}

char *table_of_sweep(const Grid *grid)
{
    g_autoptr(GPtrArray) parts = grid_split(grid);
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < parts->len; i++) {
        append_sweep(out, parts->pdata[i]);
    }
    return g_string_free(out, FALSE);
}
