/*
 * Finds where a variant crosses its baseline. Points at which the two are level within noise decide
 * nothing: a crossing reaches from the last clear point on one side to the first on the other.
 */
#include "results/stats/curve.h"

#include <math.h>

/* Two sizes this near are not worth a third between them. */
#define NARROW_ENOUGH 1.05

const CurvePoint *curve_point(const Curve *curve, guint index)
{
    return &g_array_index(curve->points, CurvePoint, index);
}

static bool is_too_large(const Result *cell)
{
    static const char *const no_memory =
        "out of memory|no memory for|cannot allocate|"
        "CL_MEM_OBJECT_ALLOCATION_FAILURE|CL_INVALID_BUFFER_SIZE|CL_OUT_OF_HOST_MEMORY";

    return cell->status == STATUS_TIMEOUT ||
           ((cell->status == STATUS_CRASH || cell->status == STATUS_ERROR) &&
            g_regex_match_simple(no_memory, cell->reason, G_REGEX_RAW, 0));
}

guint curve_reach(const Curve *curve)
{
    guint count = 0;

    while (count < curve->points->len && !is_too_large(curve_point(curve, count)->cell) &&
           !is_too_large(curve_point(curve, count)->base)) {
        count++;
    }
    return count;
}

const Result *curve_obstacle(const Curve *curve)
{
    for (guint i = 0; i < curve->points->len; i++) {
        const Result *cells[] = { curve_point(curve, i)->base, curve_point(curve, i)->cell };

        for (size_t k = 0; k < G_N_ELEMENTS(cells); k++) {
            if (cells[k]->status != STATUS_OK && (i == 0 || !is_too_large(cells[k]))) {
                return cells[k];
            }
        }
    }
    return NULL;
}

static Ratio ratio_at(const Curve *curve, guint index, Mode mode)
{
    return ratio_of(curve_point(curve, index)->cell, curve_point(curve, index)->base, mode);
}

int curve_side(const Curve *curve, guint index, Mode mode)
{
    Ratio ratio = ratio_at(curve, index, mode);

    /* With too few processes for an interval, the medians are all that there is. */
    return ratio_side(isnan(ratio.low) ? (Ratio){ ratio.value, ratio.value, ratio.value } : ratio);
}

/* Fits a line to the log of the ratio against the log of the size, and returns its root. */
static double estimate(const Curve *curve, const Crossing *crossing, Mode mode)
{
    double count = crossing->to - crossing->from + 1;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;

    for (guint i = crossing->from; i <= crossing->to; i++) {
        double log_n = log((double)curve_point(curve, i)->n);
        double log_ratio = log(ratio_at(curve, i, mode).value);

        x += log_n / count;
        y += log_ratio / count;
        xx += log_n * log_n / count;
        xy += log_n * log_ratio / count;
    }
    double slope = (xy - x * y) / (xx - x * x);
    return exp((crossing->is_ahead ? slope < 0 : slope > 0) ? x - y / slope : x);
}

static void add_crossing(GArray *crossings, const Curve *curve, Mode mode, Crossing crossing)
{
    int64_t least = curve_point(curve, crossing.from)->n + 1;
    int64_t most = curve_point(curve, crossing.to)->n;

    crossing.n = curve->snap(curve->context, estimate(curve, &crossing, mode), least, most);
    crossing.n = crossing.n > 0 ? crossing.n : most;
    g_array_append_val(crossings, crossing);
}

GArray *curve_crossings(const Curve *curve, Mode mode)
{
    GArray *crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
    guint reach = curve_reach(curve);
    guint last = 0;

    /* A variant that starts level, but on the slow side, has yet to get ahead. */
    int last_side = reach > 0 && ratio_at(curve, 0, mode).value >= 1 ? 1 : 0;

    for (guint i = 0; i < reach; i++) {
        int side = curve_side(curve, i, mode);

        if (side == 0) {
            continue;
        }
        if (side == -last_side) {
            add_crossing(crossings, curve, mode,
                         (Crossing){ .from = last, .to = i, .is_ahead = side < 0 });
        }
        last = i;
        last_side = side;
    }
    return crossings;
}

static double log_width(const Curve *curve, guint from, guint to)
{
    return to > from ? log((double)curve_point(curve, to)->n / (double)curve_point(curve, from)->n)
                     : 0;
}

/* Considers the middle of the gap above point `index`. */
static void consider(Wish *wish, const Curve *curve, const Crossing *crossing, guint index,
                     double weight)
{
    int64_t below = curve_point(curve, index)->n;
    int64_t above = curve_point(curve, index + 1)->n;
    double width = log_width(curve, index, index + 1);

    /* Beside a wide range that noise leaves open, a narrow gap adds little to the range. */
    if (width <= log(NARROW_ENOUGH) ||
        width < log_width(curve, crossing->from + 1, crossing->to - 1) / 2 ||
        width * weight <= wish->urgency) {
        return;
    }
    int64_t n =
        curve->snap(curve->context, sqrt((double)below * (double)above), below + 1, above - 1);
    if (n > 0) {
        *wish = (Wish){ n, width * weight };
    }
}

Wish curve_wish(const Curve *curve)
{
    Wish wish = { 0, 0 };

    for (Mode mode = 0; mode < N_MODES && curve_obstacle(curve) == NULL; mode++) {
        g_autoptr(GArray) crossings = curve_crossings(curve, mode);

        for (guint i = 0; i < crossings->len; i++) {
            const Crossing *crossing = &g_array_index(crossings, Crossing, i);
            double weight = (mode == MODE_WARM ? 2 : 1) * (i + 1 == crossings->len ? 2 : 1);

            consider(&wish, curve, crossing, crossing->from, weight);
            consider(&wish, curve, crossing, crossing->to - 1, weight);
        }
    }
    return wish;
}
