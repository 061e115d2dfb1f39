/* Writes the lines that sum a sweep up. */
#include "results/grid/breakeven.h"

#include "results/stats/fit.h"

#include <math.h>
#include <string.h>

#define MAX_POWER 4

static json_t *new_line(const char *type, const Curve *curve, const char *param)
{
    const CurvePoint *first = curve_point(curve, 0);
    json_t *line = json_pack("{ss}", "type", type);

    json_object_set_new(line, "workload", json_from_text(first->cell->workload));
    json_object_set_new(line, "variant", json_from_text(first->cell->variant));
    json_object_set_new(line, "baseline", json_from_text(first->base->variant));
    json_object_set_new(line, "param", json_from_text(param));
    json_object_set_new(line, "device", json_from_text(first->cell->device));
    json_object_set_new(line, "device_kind", json_from_text(first->cell->device_kind));
    json_object_set_new(line, "memory", json_from_text(first->cell->memory));
    json_object_set_new(line, "emulated_link", json_from_text(first->cell->emulated_link));
    json_object_set_new(line, "threads", json_from_number(first->cell->threads));
    json_object_set_new(line, "cold", json_boolean(first->cell->cold));
    return line;
}

static bool has_offloaded(const Curve *curve)
{
    for (guint i = 0; i < curve_reach(curve); i++) {
        const Result *cell = curve_point(curve, i)->cell;

        if (g_strcmp0(cell->target, "opencl") != 0 || cell->counters[COUNTER_LAUNCHES] != 0) {
            return true;
        }
    }
    return false;
}

/* Returns why the curve has no break-even, or NULL. */
static char *find_obstacle(const Curve *curve)
{
    const Result *cell = curve_obstacle(curve);

    if (cell == NULL) {
        return has_offloaded(curve) ? NULL
                                    : g_strdup_printf("it offloaded nothing: %s",
                                                      curve_point(curve, 0)->cell->reason);
    }
    g_autofree char *size = result_size_text(cell);
    return g_strdup_printf("'%s' has the status '%s' at %s: %.*s", cell->variant,
                           status_name(cell->status), size, (int)strcspn(cell->reason, "\n"),
                           cell->reason);
}

static json_t *range_of(const Curve *curve, guint from, guint to)
{
    return json_pack("[II]", (json_int_t)curve_point(curve, from)->n,
                     (json_int_t)curve_point(curve, to)->n);
}

static json_t *describe_crossings(const Curve *curve, const GArray *crossings)
{
    json_t *list = json_array();

    for (guint i = 0; i < crossings->len; i++) {
        const Crossing *crossing = &g_array_index(crossings, Crossing, i);

        json_array_append_new(list, json_pack("{sI so ss}", "n", (json_int_t)crossing->n, "n_range",
                                              range_of(curve, crossing->from, crossing->to), "then",
                                              crossing->is_ahead ? "ahead" : "behind"));
    }
    return list;
}

static void set_verdict(json_t *line, const char *verdict, json_t *n, json_t *range)
{
    json_object_set_new(line, "verdict", json_string(verdict));
    json_object_set_new(line, "n", n);
    json_object_set_new(line, "n_range", range);
}

static void add_verdict(json_t *line, const Curve *curve, Mode mode)
{
    g_autoptr(GArray) crossings = curve_crossings(curve, mode);
    Crossing last = crossings->len > 0 ? g_array_index(crossings, Crossing, crossings->len - 1)
                                       : (Crossing){ 0 };
    guint reach = curve_reach(curve);
    guint clear = 0;

    while (clear < reach && curve_side(curve, clear, mode) == 0) {
        clear++;
    }
    if (last.is_ahead) {
        set_verdict(line, "from", json_integer(last.n), range_of(curve, last.from, last.to));
    } else if (crossings->len == 0 && clear < reach && curve_side(curve, clear, mode) < 0) {
        set_verdict(line, "always", json_integer(curve_point(curve, 0)->n),
                    range_of(curve, 0, clear));
    } else {
        set_verdict(line, "never", json_null(), json_null());
    }
    json_object_set_new(line, "crossings", describe_crossings(curve, crossings));
    json_object_set_new(line, "swept", range_of(curve, 0, reach - 1));
}

/* The size from which, up to the largest, noise hides any difference; or null. */
static json_t *find_level_end(const Curve *curve, Mode mode)
{
    guint reach = curve_reach(curve);
    guint from = reach;

    while (from > 0 && curve_side(curve, from - 1, mode) == 0) {
        from--;
    }
    return from < reach ? json_integer(curve_point(curve, from)->n) : json_null();
}

/* After how many calls, the first included, the variant has spent no more than the baseline. */
static double calls_to_repay(const Result *cell, const Result *base)
{
    double debt_ns = result_time_ns(cell, MODE_FIRST) - result_time_ns(base, MODE_FIRST);
    double gain_ns = result_time_ns(base, MODE_WARM) - result_time_ns(cell, MODE_WARM);

    return gain_ns > 0 && !isnan(debt_ns) ? 1 + ceil(fmax(debt_ns, 0) / gain_ns) : NAN;
}

static json_t *describe_points(const Curve *curve, Mode mode)
{
    json_t *list = json_array();

    for (guint i = 0; i < curve_reach(curve); i++) {
        const CurvePoint *point = curve_point(curve, i);
        Ratio speedup = ratio_of(point->base, point->cell, mode);
        json_t *facts = json_pack("{sI}", "n", (json_int_t)point->n);

        json_object_set_new(facts, "time_ns", json_from_number(result_time_ns(point->cell, mode)));
        json_object_set_new(facts, "baseline_ns",
                            json_from_number(result_time_ns(point->base, mode)));
        json_object_set_new(facts, "speedup", json_from_number(speedup.value));
        json_object_set_new(facts, "speedup_range", json_from_range(speedup.low, speedup.high));
        json_object_set_new(facts, "calls_to_repay",
                            json_from_number(calls_to_repay(point->cell, point->base)));
        json_array_append_new(list, facts);
    }
    return list;
}

static Fit fit_side(const Curve *curve, bool is_base, Mode mode, int power)
{
    guint count = curve_reach(curve);
    g_autofree FitPoint *points = g_new(FitPoint, count + 1);

    for (guint i = 0; i < count; i++) {
        const CurvePoint *point = curve_point(curve, i);

        points[i] = (FitPoint){ (double)point->n,
                                result_time_ns(is_base ? point->base : point->cell, mode) };
    }
    return fit_costs(points, count, power);
}

/* The work is the workload's, so the baseline's warm calls decide its power for all. */
static int best_power(const Curve *curve)
{
    int best = 1;

    for (int power = 2; power <= MAX_POWER && curve_reach(curve) > 2; power++) {
        if (fit_side(curve, true, MODE_WARM, power).error <
            0.9 * fit_side(curve, true, MODE_WARM, best).error) {
            best = power;
        }
    }
    return best;
}

static json_t *describe_fit(const Curve *curve, bool is_base, Mode mode)
{
    int power = best_power(curve);
    Fit fit = fit_side(curve, is_base, mode, power);

    if (isnan(fit.error)) {
        return json_null();
    }
    return json_pack("{so so si so}", "fixed_ns", json_from_number(fit.fixed_ns), "per_element_ns",
                     json_from_number(fit.per_element_ns), "power", power, "error",
                     json_from_number(fit.error));
}

static json_t *describe_limit(const Curve *curve, const char *limit)
{
    if (curve_reach(curve) == curve->points->len) {
        return json_from_text(limit);
    }
    const CurvePoint *point = curve_point(curve, curve_reach(curve));
    const Result *cell = point->base->status != STATUS_OK ? point->base : point->cell;
    g_autofree char *size = result_size_text(cell);
    g_autofree char *text = g_strdup_printf("at %s, '%s' ran out of %s", size, cell->variant,
                                            cell->status == STATUS_TIMEOUT ? "time" : "memory");
    return json_from_text(text);
}

json_t *breakeven_describe(const Curve *curve, const char *param, const char *limit)
{
    g_autofree char *obstacle = find_obstacle(curve);
    json_t *lines = json_array();

    if (obstacle != NULL) {
        json_t *line = new_line(TYPE_NO_BREAKEVEN, curve, param);

        json_object_set_new(line, "reason", json_from_text(obstacle));
        json_array_append_new(lines, line);
        return lines;
    }
    for (Mode mode = 0; mode < N_MODES; mode++) {
        json_t *line = new_line(TYPE_BREAKEVEN, curve, param);

        json_object_set_new(line, "mode", json_string(mode_name(mode)));
        add_verdict(line, curve, mode);
        json_object_set_new(line, "level_from", find_level_end(curve, mode));
        json_object_set_new(line, "limit", describe_limit(curve, limit));
        json_object_set_new(line, "fit", describe_fit(curve, false, mode));
        json_object_set_new(line, "baseline_fit", describe_fit(curve, true, mode));
        json_object_set_new(line, "points", describe_points(curve, mode));
        json_array_append_new(lines, line);
    }
    return lines;
}
