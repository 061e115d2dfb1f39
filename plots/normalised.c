/*
 * Draws each cell's time as a multiple of the baseline's. The axis is logarithmic and bars grow
 * from 1, so that twice as fast and twice as slow look alike.
 */
#include "plots/normalised.h"

#include <math.h>

#define GROUP_WIDTH 0.8

typedef struct {
    const Grid *grid;
    const char *baseline;
    Figure *figure;
    double low; /* of everything drawn */
    double high;
} Plot;

static double bar_position(const Grid *grid, guint row, guint variant)
{
    return row + GROUP_WIDTH * ((variant + 0.5) / grid->variants->len - 0.5);
}

/* A cell without a bar says why in the bar's place. */
static void mark_missing(Plot *plot, const Result *cell, double x)
{
    const char *why = cell == NULL                ? "not run"
                      : cell->status != STATUS_OK ? status_name(cell->status)
                      : isnan(cell->median_ns)    ? "not timed"
                                                  : "no baseline";

    g_string_append_printf(plot->figure->script,
                           "set label '%s' at %.4f, graph 0.02 left rotate by 90 front "
                           "textcolor rgb '%s'\n",
                           why, x, cell && status_is_failure(cell->status) ? "#c00000" : "#555555");
}

static void add_series(Plot *plot, guint index)
{
    const char *variant = plot->grid->variants->pdata[index];
    GString *data = plot->figure->data;

    g_string_append(data, "# ");
    gnuplot_append_string(data, variant);
    g_string_append(data, "\n# x ratio low high workload\n");
    for (guint r = 0; r < plot->grid->rows->len; r++) {
        const GridRow *row = plot->grid->rows->pdata[r];
        const Result *cell = grid_cell(row, variant);
        double base_ns = grid_time_ns(row, plot->baseline);
        double ratio = grid_time_ns(row, variant) / base_ns;
        double low = isnan(ratio) ? NAN : cell->ci_low_ns / base_ns;
        double high = isnan(ratio) ? NAN : cell->ci_high_ns / base_ns;
        double x = bar_position(plot->grid, r, index);

        if (isnan(ratio)) {
            mark_missing(plot, cell, x);
        }
        g_string_append_printf(data, "%.4f %.6g %.6g %.6g ", x, fabs(ratio), fabs(low), fabs(high));
        gnuplot_append_string(data, row->workload);
        g_string_append_c(data, '\n');
        plot->low = fmin(plot->low, fmin(ratio, low));
        plot->high = fmax(plot->high, fmax(ratio, high));
    }
    g_string_append(data, "\n\n");
}

static bool workload_recurs(const Grid *grid, const GridRow *row)
{
    for (guint r = 0; r < grid->rows->len; r++) {
        const GridRow *other = grid->rows->pdata[r];

        if (other != row && g_str_equal(other->workload, row->workload)) {
            return true;
        }
    }
    return false;
}

static void add_workload_tics(Plot *plot)
{
    GString *script = plot->figure->script;

    g_string_append(script, "set xtics scale 0 rotate by 35 right (");
    for (guint r = 0; r < plot->grid->rows->len; r++) {
        const GridRow *row = plot->grid->rows->pdata[r];
        g_autoptr(GString) label = g_string_new(row->workload);

        if (workload_recurs(plot->grid, row)) {
            g_string_append_printf(label, " %s", row->size);
        }
        g_string_replace(label, "%", "%%", 0); /* a tic's label is a format */
        g_string_append(script, r > 0 ? ", " : "");
        gnuplot_append_string(script, label->str);
        g_string_append_printf(script, " %u", r);
    }
    g_string_append(script, ")\n");
}

/* At 1, 2 and 5 in each decade, or only at 1 where there are many. */
static void add_ratio_tics(GString *script, double low, double high)
{
    static const int steps[] = { 1, 2, 5 };
    const char *separator = "";

    g_string_append(script, "set ytics nomirror (");
    for (int power = (int)floor(log10(low)); power <= (int)ceil(log10(high)); power++) {
        for (size_t i = 0; i < (high / low > 1e4 ? 1 : G_N_ELEMENTS(steps)); i++) {
            g_string_append_printf(script, "%s%g", separator, steps[i] * pow(10, power));
            separator = ", ";
        }
    }
    g_string_append(script, ")\n");
}

static void add_axes(Plot *plot)
{
    g_autofree char *title = g_strdup_printf("time / %s (lower is faster)", plot->baseline);
    GString *script = plot->figure->script;
    double low = fmin(plot->low / 1.3, 0.45);
    double high = fmax(plot->high * 1.3, 2.2);

    g_string_append(script, "set xlabel ");
    gnuplot_append_string(script, plot->grid->conditions);
    g_string_append(script, "\nset ylabel ");
    gnuplot_append_string(script, title);
    g_string_append_printf(script,
                           "\nset xrange [-0.5:%u.5]\nset logscale y\nset yrange [%.6g:%.6g]\n",
                           plot->grid->rows->len - 1, low, high);
    g_string_append(script, "set format y '%g'\nset border 3\n"
                            "set grid ytics linetype 1 linecolor rgb '#e4e4e4'\n"
                            "set arrow from graph 0, first 1 to graph 1, first 1 nohead back\n"
                            "set key above left Left reverse samplen 2 width 2\n"
                            "set style fill solid noborder\n");
    add_ratio_tics(script, low, high);
    add_workload_tics(plot);
}

static void add_plot_command(Plot *plot)
{
    GString *script = plot->figure->script;

    g_string_append_printf(script, "half = %.4f\nplot",
                           GROUP_WIDTH / plot->grid->variants->len / 2);
    for (guint v = 0; v < plot->grid->variants->len; v++) {
        /* The baseline's bars have no height, so they are drawn as thick lines. */
        const char *style = g_str_equal(plot->grid->variants->pdata[v], plot->baseline)
                                ? "($1-half):2:(2*half):(0) with vectors nohead linewidth 5"
                                : "1:2:($1-half):($1+half):(1):2 with boxxyerror";

        g_string_append_printf(script, "%s \\\n  data index %u using %s linecolor rgb '%s' title ",
                               v > 0 ? "," : "", v, style, gnuplot_colour(v));
        gnuplot_append_string(script, plot->grid->variants->pdata[v]);
    }
    g_string_append(
        script,
        ", \\\n  data using 1:3:(0):($4-$3) with vectors nohead linecolor rgb '#000000' notitle\n");
}

Figure *plot_normalised(const Grid *grid, const char *baseline, GError **error)
{
    if (grid_coverage(grid, baseline) == 0) {
        g_set_error(error, PLOTS_ERROR, 0,
                    "the baseline '%s' has no timing here; run it too, or name another with "
                    "--baseline",
                    baseline);
        return NULL;
    }
    Plot plot = { grid, baseline, figure_new("normalised"), .low = 1, .high = 1 };
    plot.figure->width_in = fmax(7, 1.2 + 0.15 * grid->rows->len * (grid->variants->len + 1));
    plot.figure->height_in = 4.2;
    for (guint v = 0; v < grid->variants->len; v++) {
        add_series(&plot, v);
    }
    add_axes(&plot);
    add_plot_command(&plot);
    return plot.figure;
}
