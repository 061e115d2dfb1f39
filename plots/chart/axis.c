/* Chooses an axis' range and tics, and labels them in units that people read. */
#include "plots/chart/axis.h"

#include <math.h>

#define MARGIN 0.04
#define MAX_TICS 200
#define FARTHEST 1e30

Axis axis_new(AxisUnit unit, bool is_log)
{
    return (Axis){ .unit = unit,
                   .is_log = is_log,
                   .low = NAN,
                   .high = NAN,
                   .has_binary_tics = unit == UNIT_BYTES };
}

void axis_include(Axis *axis, double value)
{
    if (axis->is_log && value <= 0) {
        axis->has_zero = true;
    } else if (isfinite(value)) {
        /* No measurement is beyond these, and the margins of a wider range could overflow. */
        value = fmin(fmax(value, axis->is_log ? 1 / FARTHEST : -FARTHEST), FARTHEST);
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
    }
}

void axis_choose_tics(Axis *axis)
{
    if (isnan(axis->low)) {
        axis->low = axis->high = 1;
    }
    if (axis->is_log) {
        double factor = fmax(pow(axis->high / axis->low, MARGIN), 1.1);

        axis->low /= axis->has_zero ? 2 * pow(factor, 3) : factor;
        axis->high *= factor;
    } else if (!axis->is_exact) {
        double margin = axis->high > axis->low ? (axis->high - axis->low) * MARGIN : 1;

        axis->low -= axis->low != 0 || axis->names != NULL ? margin : 0;
        axis->high += margin;
    }
}

double axis_clamp(const Axis *axis, double value)
{
    /* The printed range is rounded, and gnuplot drops a point that lies just outside it. */
    double inset = axis->is_log ? axis->low * 1e-4 : 0;

    return isnan(value) ? NAN : fmin(fmax(value, axis->low + inset), axis->high);
}

double axis_fraction(const Axis *axis, double value)
{
    value = axis_clamp(axis, value);
    return axis->is_log ? log(value / axis->low) / log(axis->high / axis->low)
                        : (value - axis->low) / (axis->high - axis->low);
}

static char *with_prefix(double value, double step, const char *const *units)
{
    while (fabs(value) >= step * 0.9999 && units[1] != NULL) {
        value /= step;
        units++;
    }
    return g_strdup_printf("%g%s", value, *units);
}

static char *tic_label(const Axis *axis, double value)
{
    if (axis->names != NULL) {
        return g_strdup(axis->names->pdata[(guint)value]);
    }
    if (axis->has_zero && value == axis->low) {
        return g_strdup("0");
    }
    switch (axis->unit) {
    case UNIT_NS:
        return with_prefix(value, 1000,
                           (const char *const[]){ " ns", " \xc2\xb5s", " ms", " s", NULL });
    case UNIT_BYTES:
        return with_prefix(value, 1024,
                           (const char *const[]){ " B", " KiB", " MiB", " GiB", " TiB", NULL });
    case UNIT_COUNT:
        return with_prefix(value, value >= 1e4 ? 1000 : INFINITY,
                           (const char *const[]){ "", "k", "M", "G", NULL });
    default:
        return g_strdup_printf("%g%s", value, axis->unit == UNIT_PERCENT ? "%" : "");
    }
}

static void add_tic(GArray *tics, const Axis *axis, double value)
{
    if (value >= axis->low && value <= axis->high && tics->len < MAX_TICS) {
        g_array_append_val(tics, value);
    }
}

/* Each `level` is coarser than the last. */
static void add_linear_tics(GArray *tics, const Axis *axis, int level)
{
    static const double steps[] = { 1, 2, 5 };
    int decade = (int)floor(log10((axis->high - axis->low) / 12)) + level / 3;
    double step = steps[level % 3] * pow(10, axis->names != NULL ? level / 3 : decade);

    for (int i = 0; i < MAX_TICS && (step >= (axis->high - axis->low) / 12 || axis->names != NULL);
         i++) {
        double value = (ceil(axis->low / step) + i) * step + 0.0; /* no minus zero */

        if (axis->names == NULL || (value >= 0 && value < axis->names->len)) {
            add_tic(tics, axis, value);
        }
    }
}

static void add_log_tics(GArray *tics, const Axis *axis, int level)
{
    static const int binary_strides[] = { 1, 2, 5, 10, 20 };
    double base = axis->has_binary_tics ? 2 : 10;
    int stride = axis->has_binary_tics ? binary_strides[MIN(level, 4)] : MAX(level, 1);

    if (axis->has_zero) {
        add_tic(tics, axis, axis->low);
    }
    for (int power = (int)floor(log(axis->low) / log(base)); pow(base, power) <= axis->high;
         power++) {
        static const double multiples[] = { 1, 2, 5 };

        for (size_t i = 0; i < (level == 0 && !axis->has_binary_tics ? G_N_ELEMENTS(multiples) : 1);
             i++) {
            double value = multiples[i] * pow(base, power);

            if (power % stride == 0 &&
                (!axis->has_zero || (value >= 1 && axis_fraction(axis, value) > 0.09))) {
                add_tic(tics, axis, value);
            }
        }
    }
}

static bool tics_fit(const GArray *tics, const Axis *axis, char name, double length_pt)
{
    double end_pt = -INFINITY;

    for (guint i = 0; i < tics->len; i++) {
        g_autofree char *label = tic_label(axis, g_array_index(tics, double, i));
        double half_pt = (name == 'x' ? text_width_pt(label, SMALL_TEXT_PT) + 4 : 11) / 2;
        double middle_pt = axis_fraction(axis, g_array_index(tics, double, i)) * length_pt;

        if (middle_pt - half_pt < end_pt) {
            return false;
        }
        end_pt = middle_pt + half_pt;
    }
    return tics->len > 0;
}

static GArray *choose_tics(const Axis *axis, char name, double length_pt)
{
    GArray *tics = g_array_new(FALSE, FALSE, sizeof(double));
    bool is_narrow = axis->high / axis->low < 5 && !axis->has_zero && !axis->has_binary_tics;

    for (int level = 0; level < 12 && !tics_fit(tics, axis, name, length_pt); level++) {
        g_array_set_size(tics, 0);
        (axis->is_log && !is_narrow ? add_log_tics : add_linear_tics)(tics, axis, level);
    }
    if (tics->len == 0) {
        add_tic(tics, axis, round(sqrt(fabs(axis->low * axis->high))));
    }
    return tics;
}

void axis_append(GString *script, char name, const Axis *axis, double length_pt)
{
    g_autoptr(GArray) tics = choose_tics(axis, name, length_pt);

    g_string_append_printf(script, "set %crange [%.8g:%.8g]\n", name, axis->low, axis->high);
    if (axis->is_log) {
        g_string_append_printf(script, "set logscale %c\n", name);
    }
    g_string_append_printf(script, "set %ctics out nomirror scale 0.4,0 font ',%g' offset %s (",
                           name, SMALL_TEXT_PT, name == 'x' ? "0,0.4" : "0.6,0");
    for (guint i = 0; i < tics->len; i++) {
        g_autofree char *text = tic_label(axis, g_array_index(tics, double, i));
        g_autoptr(GString) label = g_string_new(text);

        g_string_replace(label, "%", "%%", 0); /* a tic's label is a format */
        g_string_append(script, i > 0 ? ", " : "");
        gnuplot_append_string(script, label->str);
        g_string_append_printf(script, " %.8g", g_array_index(tics, double, i));
    }
    g_string_append_printf(
        script, ")\nset grid %ctics back linetype 1 linewidth 0.6 linecolor rgb '#dddddd'\n", name);
}
