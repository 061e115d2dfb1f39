/* The figures that have a track for each cell: ratios, phases, first calls and counters. */
#include "plots/chart/tracks.h"
#include "plots/kinds/kinds.h"
#include "results/grid/grid.h"
#include "results/stats/ratio.h"
#include "results/text/table.h"

#include <math.h>

/* One slow cell must not flatten all the others on a linear axis. */
#define LONGEST_MULTIPLE 4

/* How one figure is made from the grid. */
typedef struct {
    const Grid *grid;
    const Look *look;
    const char *against; /* the variant that the values are relative to, or NULL */
    bool (*shows)(const Grid *grid, const char *variant); /* NULL for all */
    void (*fill)(Track *track, const Result *cell, const Result *against);
    void (*fill_mean)(Track *track, double speedup); /* NULL for no mean */
    bool needs_timing;
} Design;

/* Returns, as guints, the indices of the variants that get tracks. */
static GArray *list_shown(const Design *design)
{
    GArray *shown = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint v = 0; v < design->grid->variants->len; v++) {
        const char *variant = design->grid->variants->pdata[v];

        if (g_strcmp0(variant, design->against) != 0 &&
            (design->shows == NULL || design->shows(design->grid, variant))) {
            g_array_append_val(shown, v);
        }
    }
    return shown;
}

static void add_cell(TrackChart *chart, const Design *design, const GridRow *row,
                     const char *variant)
{
    const Result *cell = grid_cell(row, variant);
    const Result *against = design->against != NULL ? grid_cell(row, design->against) : NULL;
    Track track = track_new(look_series(design->look, variant), look_label(design->look, variant));

    track.is_failure = cell != NULL && status_is_failure(cell->status);
    if (cell == NULL || cell->status != STATUS_OK || design->needs_timing) {
        track.mark = cell_mark(cell);
    }
    if (track.mark == NULL && design->against != NULL && cell_mark(against) != NULL) {
        return; /* the baseline's own track says why */
    }
    track.needs_note = g_strcmp0(variant, design->against) == 0;
    if (cell != NULL && track.mark == NULL) {
        design->fill(&track, cell, against);
    }
    track_chart_add(chart, track);
}

static void add_row(TrackChart *chart, const Design *design, const GArray *shown,
                    const GridRow *row)
{
    const GPtrArray *variants = design->grid->variants;

    track_chart_group(chart, row->workload, row->qualifier, false);
    /* The baseline is the origin, so it gets a track only to say why it is missing. */
    if (design->against != NULL && cell_mark(grid_cell(row, design->against)) != NULL) {
        add_cell(chart, design, row, design->against);
    }
    for (guint i = 0; i < shown->len; i++) {
        guint v = g_array_index(shown, guint, i);

        add_cell(chart, design, row, variants->pdata[v]);
    }
}

static void add_means(TrackChart *chart, const Design *design, const GArray *shown,
                      const Grid *part, const char *qualifier)
{
    track_chart_group(chart, "geomean", qualifier, true);
    for (guint i = 0; i < shown->len; i++) {
        guint v = g_array_index(shown, guint, i);
        Track track = track_new(look_series(design->look, part->variants->pdata[v]),
                                look_label(design->look, part->variants->pdata[v]));
        double speedup = grid_mean_speedup(part, part->variants->pdata[v], design->against).mean;

        track.needs_note = true;
        if (isnan(speedup)) {
            track.mark = "none";
        } else {
            design->fill_mean(&track, speedup);
        }
        track_chart_add(chart, track);
    }
}

static void add_legend(TrackChart *chart, const Design *design, const GArray *shown)
{
    for (guint i = 0; i < shown->len && chart->style != TRACKS_STACKS; i++) {
        guint v = g_array_index(shown, guint, i);
        LegendEntry entry = { look_label(design->look, design->grid->variants->pdata[v]),
                              SWATCH_BOX,
                              look_series(design->look, design->grid->variants->pdata[v]), NULL };

        g_array_append_val(chart->legend, entry);
    }
}

static GPtrArray *draw(TrackChart *chart, const Design *design, GError **error)
{
    const Grid *grid = design->grid;
    g_autoptr(GPtrArray) parts = grid_split(grid);
    g_autoptr(GPtrArray) qualifiers = qualify_conditions(grid);
    g_autoptr(GArray) shown = list_shown(design);
    bool has_means = design->fill_mean != NULL && grid->rows->len > parts->len;
    guint n_averaged = 0;

    if (design->against != NULL && !check_baseline(grid, design->against, error)) {
        return NULL;
    }
    if (design->needs_timing && !grid_has_timings(grid)) {
        plots_fail(error, "no cell has a timing; 'run' makes them");
        return NULL;
    }
    if (shown->len == 0) {
        plots_fail(error, design->shows != NULL
                              ? "it needs a variant that uses the device, such as 'omp'"
                              : "it needs a variant other than the baseline");
        return NULL;
    }
    add_legend(chart, design, shown);
    for (guint r = 0; r < grid->rows->len; r++) {
        add_row(chart, design, shown, grid->rows->pdata[r]);
    }
    for (guint i = 0; has_means && i < parts->len; i++) {
        add_means(chart, design, shown, parts->pdata[i], qualifiers->pdata[i]);
        n_averaged += grid_mean_speedup(parts->pdata[i], design->against, design->against).count;
    }
    if (has_means && n_averaged < grid->rows->len) {
        g_string_append_printf(chart->caption,
                               " The mean covers the %u of %u cases that every variant ran.",
                               n_averaged, grid->rows->len);
    }
    caption_append_conditions(chart->caption, grid);
    return track_chart_draw(chart, design->look->width_pt);
}

static void set_ratio(Track *track, Ratio ratio, double shift, double scale, Quantity note)
{
    track->value = (ratio.value - shift) * scale;
    track->low = (ratio.low - shift) * scale;
    track->high = (ratio.high - shift) * scale;
    g_strlcpy(track->note, note.text, sizeof track->note);
}

static void fill_normalised(Track *track, const Result *cell, const Result *against)
{
    Ratio ratio = ratio_of(cell, against, MODE_WARM);

    set_ratio(track, ratio, 0, 1, quantity_ratio(ratio.value));
}

static void fill_mean_speedup(Track *track, double speedup)
{
    set_ratio(track, (Ratio){ speedup, NAN, NAN }, 0, 1, quantity_ratio(speedup));
}

static void fill_mean_normalised(Track *track, double speedup)
{
    fill_mean_speedup(track, 1 / speedup);
}

GPtrArray *draw_normalised(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart = track_chart_new(
        TRACKS_BARS, axis_new(UNIT_NONE, false),
        g_strdup_printf("time / time of %s (lower is faster)", look_label(look, look->baseline)));

    chart->cap = LONGEST_MULTIPLE;
    chart->rule = 1;
    g_string_assign(chart->caption, caption_of_ratios(grid));
    return draw(
        chart,
        &(Design){ grid, look, look->baseline, NULL, fill_normalised, fill_mean_normalised, true },
        error);
}

static void fill_speedup(Track *track, const Result *cell, const Result *against)
{
    Ratio ratio = ratio_of(against, cell, MODE_WARM);

    set_ratio(track, ratio, 0, 1, quantity_ratio(ratio.value));
}

GPtrArray *draw_speedup(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart = track_chart_new(
        TRACKS_BARS, axis_new(UNIT_NONE, true),
        g_strdup_printf("speedup over %s (\xc3\x97)", look_label(look, look->baseline)));

    chart->origin = chart->rule = 1;
    g_string_assign(chart->caption, caption_of_ratios(grid));
    return draw(
        chart, &(Design){ grid, look, look->baseline, NULL, fill_speedup, fill_mean_speedup, true },
        error);
}

static void fill_overhead(Track *track, const Result *cell, const Result *against)
{
    Ratio ratio = ratio_of(cell, against, MODE_WARM);

    set_ratio(track, ratio, 1, 100, quantity_change(ratio.value));
}

static void fill_mean_overhead(Track *track, double speedup)
{
    set_ratio(track, (Ratio){ 1 / speedup, NAN, NAN }, 1, 100, quantity_change(1 / speedup));
}

GPtrArray *draw_overhead(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart = track_chart_new(
        TRACKS_BARS, axis_new(UNIT_PERCENT, false),
        g_strdup_printf("time beyond that of %s", look_label(look, NATIVE_VARIANT)));

    if (grid_coverage(grid, NATIVE_VARIANT) == 0) {
        plots_fail(error, "it needs timings of the variant '" NATIVE_VARIANT "'");
        return NULL;
    }
    chart->cap = 100 * LONGEST_MULTIPLE;
    g_string_assign(chart->caption, caption_of_ratios(grid));
    return draw(chart,
                &(Design){ grid, look, NATIVE_VARIANT, table_has_overhead_anywhere, fill_overhead,
                           fill_mean_overhead, true },
                error);
}

static bool uses_device(const Grid *grid, const char *variant)
{
    return table_has_overhead_anywhere(grid, variant) || g_str_equal(variant, NATIVE_VARIANT);
}

static void fill_phases(Track *track, const Result *cell, const Result *against G_GNUC_UNUSED)
{
    double total_ns = 0;

    for (int i = 0; i < N_PHASES; i++) {
        total_ns += cell->phases_ns[i];
    }
    for (int i = 0; i < N_PHASES; i++) {
        track->parts[i] = 100 * cell->phases_ns[i] / total_ns;
    }
    track->mark = total_ns > 0 ? NULL : "not metered";
    track->value = total_ns > 0 ? 100 : NAN;
    g_strlcpy(track->note, quantity_time(cell->median_ns).text, sizeof track->note);
}

GPtrArray *draw_phases(const Grid *grid, const Look *look, GError **error)
{
    Axis axis = { .unit = UNIT_PERCENT, .low = 0, .high = 100, .is_exact = true };
    g_autoptr(TrackChart) chart =
        track_chart_new(TRACKS_STACKS, axis, g_strdup("share of a warm call, and its time"));

    for (Phase phase = 0; phase < N_PHASES; phase++) {
        LegendEntry entry = { phase_name(phase), SWATCH_BOX, phase, NULL };

        g_array_append_val(chart->legend, entry);
    }
    return draw(chart, &(Design){ grid, look, NULL, uses_device, fill_phases, NULL, true }, error);
}

static TrackChart *new_spans(AxisUnit unit, const char *title, const char *circle,
                             const char *diamond)
{
    TrackChart *chart = track_chart_new(TRACKS_SPANS, axis_new(unit, true), g_strdup(title));
    const LegendEntry ends[] = { { circle, SWATCH_CIRCLE, 0, NULL },
                                 { diamond, SWATCH_DIAMOND, 0, NULL } };

    g_array_append_vals(chart->legend, ends, G_N_ELEMENTS(ends));
    return chart;
}

static void fill_first(Track *track, const Result *cell, const Result *against G_GNUC_UNUSED)
{
    track->value = cell->median_ns;
    track->other = cell->first_ns;
    g_strlcpy(track->note, quantity_ratio(cell->first_ns / cell->median_ns).text,
              sizeof track->note);
}

GPtrArray *draw_first(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart = new_spans(UNIT_NS, "time of a call", "later calls", "first call");

    g_string_assign(chart->caption, grid_describe_caches(grid));
    return draw(chart, &(Design){ grid, look, NULL, NULL, fill_first, NULL, true }, error);
}

static void fill_bytes(Track *track, const Result *cell, const Result *against G_GNUC_UNUSED)
{
    track->value = cell->counters[COUNTER_UPLOAD_BYTES];
    track->other = cell->counters[COUNTER_DOWNLOAD_BYTES];
    track->mark = isnan(track->value + track->other) ? "not metered" : NULL;
    g_strlcpy(track->note, quantity_bytes(track->value + track->other).text, sizeof track->note);
}

GPtrArray *draw_bytes(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart =
        new_spans(UNIT_BYTES, "bytes moved in a warm call", "uploaded", "downloaded");

    return draw(chart, &(Design){ grid, look, NULL, uses_device, fill_bytes, NULL, false }, error);
}

static void fill_launches(Track *track, const Result *cell, const Result *against G_GNUC_UNUSED)
{
    track->value = cell->counters[COUNTER_LAUNCHES];
    track->mark = isnan(track->value) ? "not metered" : NULL;
    g_strlcpy(track->note, quantity_exact(track->value).text, sizeof track->note);
}

GPtrArray *draw_launches(const Grid *grid, const Look *look, GError **error)
{
    g_autoptr(TrackChart) chart = track_chart_new(TRACKS_BARS, axis_new(UNIT_COUNT, true),
                                                  g_strdup("kernels launched in a warm call"));

    return draw(chart, &(Design){ grid, look, NULL, uses_device, fill_launches, NULL, false },
                error);
}
