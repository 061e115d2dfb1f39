/* The table of the kinds of figure, and what they share. */
#include "plots/kinds/kinds.h"

#include <math.h>
#include <string.h>

const Kind kinds[] = {
    { "size", "Time against size, with the break-evens", draw_size, FOR_SWEEPS },
    { "size-first", "The first call's time against size", draw_size_first, FOR_SWEEPS },
    { "size-calls", "First calls, those after a change of size, and later ones", draw_size_calls,
      FOR_RUNS },
    { "normalised", "Time as a multiple of the baseline's", draw_normalised, FOR_RUNS },
    { "speedup", "Speedup over the baseline, with the geometric mean", draw_speedup, FOR_RUNS },
    { "overhead", "Time beyond that of the hand-written OpenCL", draw_overhead, FOR_RUNS },
    { "phases", "Where a call's time goes", draw_phases, FOR_BOTH },
    { "first", "The first call against later ones", draw_first, FOR_RUNS },
    { "bytes", "Bytes moved in a call", draw_bytes, FOR_RUNS },
    { "launches", "Kernels launched in a call", draw_launches, FOR_RUNS },
    { "share", "The part of each step that a split gave to devices", draw_share, FOR_RUNS },
    { "scaling", "Speedup against the number of threads", draw_scaling, FOR_RUNS },
    { "option", "Time against the value of a variant's option", draw_option, FOR_RUNS },
    { "roofline", "Arithmetic rate against the machine's measured limits", draw_roofline,
      FOR_RUNS },
    { "status", "The status of every cell", draw_status, FOR_RUNS },
    { NULL, NULL, NULL, FOR_BOTH },
};

GPtrArray *kind_names(void)
{
    GPtrArray *names = g_ptr_array_new();

    for (const Kind *kind = kinds; kind->name != NULL; kind++) {
        g_ptr_array_add(names, (char *)kind->name);
    }
    return names;
}

bool kind_suits(const Kind *kind, const Grid *grid)
{
    return kind->use != FOR_RUNS || grid_has_part(grid, PART_RUNS);
}

GPtrArray *kind_draw(const Kind *kind, const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(Grid) part = grid_prefer(grid, kind->use == FOR_SWEEPS ? PART_SWEEPS : PART_RUNS);

    return kind->draw(part, look, error);
}

const char *cell_mark(const Result *cell)
{
    if (cell == NULL) {
        return "not run";
    }
    return cell->status != STATUS_OK                ? status_name(cell->status)
           : isnan(result_time_ns(cell, MODE_WARM)) ? "not timed"
                                                    : NULL;
}

const char *caption_of_ratios(const Grid *grid)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);

    for (guint i = 0; i < cells->len; i++) {
        if (((const Result *)cells->pdata[i])->processes == 3) {
            return "Whiskers are intervals, at 90% or more.";
        }
    }
    return "Whiskers are 95% intervals.";
}

/* Conditions that differ only in their last word, the threads, share a line. */
void caption_append_conditions(GString *caption, const Grid *grid)
{
    g_autofree char *last = g_strdup("");

    for (guint i = 0; i < grid->conditions->len; i++) {
        char *conditions = grid_describe_conditions(grid, grid->conditions->pdata[i]);
        const char *threads = strrchr(conditions, ' ');

        if (strncmp(conditions, last, (size_t)(threads - conditions)) == 0) {
            g_string_append_printf(caption, ",%s", threads);
        } else {
            g_string_append_printf(caption, "%s%s", caption->len > 0 ? "\n" : "", conditions);
        }
        g_free(last);
        last = conditions;
    }
    grid_append_other_devices(grid, caption);
}

bool check_baseline(const Grid *grid, const char *baseline, GError **error)
{
    return grid_coverage(grid, baseline) > 0 ||
           plots_fail(
               error,
               "the baseline '%s' has no timing here; run it too, or name another with --baseline",
               baseline);
}
